// Writes the items of an ordered push to the slots that were claimed for them.
#include "queue/frame.glsl"
KW_QUEUE_FUNCTIONS(kw_queue, queue)

void main() {
    KW_EACH(i) {
        int item = load_items(i);
        if (item != -1) kw_queue_write(load_numbers(i), load_slots(i), item);
    }
}
