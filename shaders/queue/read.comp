// The slots of one queue, from the first on or from the last in use back.
#include "queue/frame.glsl"
KW_QUEUE_READING(kw_queue, queue)

void main() {
    int number = load_number(0), last = kw_queue_length(number) - 1;
    KW_EACH(i) store_items(i, kw_queue_read(number, backwards ? last - i : i));
}
