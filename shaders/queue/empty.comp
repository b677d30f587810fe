// The words of new queues.
#include "queue/frame.glsl"

void main() {
    KW_EACH(i) {
        int record = i == KW_QUEUE_CAPACITY ? capacity : i == KW_QUEUE_COUNT ? count : 0;
        queue[i] = i < KW_QUEUE_LENGTH(count) ? record : -1;
    }
}
