// Appends every item but -1, in whatever order the threads arrive.
#include "queue/frame.glsl"
KW_QUEUE_FUNCTIONS(kw_queue, queue)

void main() {
{% if pooled %}
    // Threads past the end stay, because of the barriers.
    ivec2 span = kw_span();
    for (int done = 0; done < KW_ITEMS; done++) {
        int i = span.x + done;
        bool inside = i < span.y;
        kw_queue_push_group(inside ? load_numbers(i) : 0, inside, inside ? load_items(i) : -1);
    }
{% else %}
    KW_EACH(i) kw_queue_push(load_numbers(i), load_items(i));
{% endif %}
}
