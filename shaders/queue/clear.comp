// Makes one queue as new. A thread for each slot, or for each word of its record if those are more.
#include "queue/frame.glsl"
KW_QUEUE_READING(kw_queue, queue)

void main() {
    int number = load_number(0);
    if (uint(number) >= uint(kw_queue_count())) return;
    KW_EACH(i) {
        if (i < KW_QUEUE_RECORD) queue[KW_QUEUE_LENGTH(number) + i] = 0;
        if (kw_queue_has(number, i)) queue[KW_QUEUE_SLOT(queue, number, i)] = -1;
    }
}
