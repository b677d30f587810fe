// scan.comp for thin arrays, where threads that walk their own runs would each touch a few bytes
// of many cache lines. The runs of a workgroup lie together, so all its threads move them through
// shared memory in order, and the first `walkers` of them scan a run each there.
{% include "primitive/operation.glsl" %}
{% set rounds = range(geometry.items) %}

// A gap after every 32 words keeps the walkers in different banks.
shared {{ element }} staged[KW_THREADS * KW_ITEMS / 32 * 33];
#define STAGED(at) staged[(at) + ((at) >> 5)]

// Where the tile with this number starts in its line, and in memory.
int index_of(uint number) {
    return int(number / uint(inner) % uint(tiles)) * tile_length;
}

int start_of(uint number) {
    int row = int(number / uint(inner) / uint(tiles));
    return (row * line_length + index_of(number)) * inner + int(number % uint(inner));
}

void main() {
    uint first = kw_group * uint(walkers);
    if (first >= uint(results)) return;
    uint end = min(first + uint(walkers), uint(results));
    int start = start_of(first);
    int count = start_of(end) - start;
    int own = int(kw_local);
{% for k in rounds %}
    {{ element }} value{{ k }} = load_x(start + min(own + {{ k }} * KW_THREADS, count - 1));
{% endfor %}
{% for k in rounds %}
    STAGED(own + {{ k }} * KW_THREADS) = value{{ k }};
{% endfor %}
    barrier();
    for (uint number = first + kw_local; number < end; number += uint(KW_THREADS)) {
        State state = {{ "carry[number]" if carried else "IDENTITY" }};
        int at = start_of(number) - start;
        for (int left = min(tile_length, line_length - index_of(number)); left > 0; left--) {
            State before = state;
            state = combine(state, State(STAGED(at)));
{% if not totals %}
            STAGED(at) = {{ element }}({{ "before" if exclusive else "state" }});
{% endif %}
            at += inner;
        }
{% if totals %}
        store_result(int(number), state);
{% endif %}
    }
{% if not totals %}
    barrier();
    for (; own < count; own += KW_THREADS) store_result(start + own, STAGED(own));
{% endif %}
}
