// Claims the slots for all the items of an ordered push, with one thread for each queue.
#include "queue/frame.glsl"
KW_QUEUE_FUNCTIONS(kw_queue, queue)

void main() {
    KW_EACH(i) offsets[i] = kw_queue_claim(load_numbers(i), load_amounts(i));
}
