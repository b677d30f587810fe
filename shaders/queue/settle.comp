// Follows every launch that changes queues. It moves their new drops to where the host will see
// them, and resets each queue that has nothing left but gaps.
#include "queue/frame.glsl"

uint saturated_sum(uint a, uint b) {
    return a + min(b, 0x7fffffffu - a);
}

void main() {
    KW_EACH(number) {
        uint drops = uint(queue[KW_QUEUE_NEWLY_DROPPED(number)]);
        uint before = uint(queue[KW_QUEUE_DROPPED(number)]);
        queue[KW_QUEUE_NEWLY_DROPPED(number)] = 0;
        queue[KW_QUEUE_DROPPED(number)] = int(saturated_sum(before, drops));
        status[1 + number] = saturated_sum(status[1 + number], drops);
        if (queue[KW_QUEUE_EMPTIED(number)] >= queue[KW_QUEUE_LENGTH(number)]) {
            queue[KW_QUEUE_EMPTIED(number)] = 0;
            queue[KW_QUEUE_LENGTH(number)] = 0;
        }
        if (number == 0) {
            status[0] |= uint(queue[KW_QUEUE_STRAYS]);
            queue[KW_QUEUE_STRAYS] = 0;
        }
    }
}
