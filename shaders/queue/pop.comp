// Pops once for each thread. read.comp has the items, in an order that does not depend on a race.
#include "queue/frame.glsl"
KW_QUEUE_FUNCTIONS(kw_queue, queue)

void main() {
    KW_EACH(i) kw_queue_pop(load_number(0));
}
