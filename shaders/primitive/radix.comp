// One pass of the portable radix sort. Each thread takes a run of keys, with a counter of its own
// for each digit. It either counts them into a table by digit and run, or moves them to the places
// that a scan of that table gives.
#define DIGITS {{ 2 ** bits }}

shared int counters[DIGITS * KW_THREADS];
#define COUNTER(digit) counters[(digit) * uint(KW_THREADS) + kw_local]

void visit(uint key, int at) {
    uint digit = ({{ "kw_tied_key(key)" if floats else "key" }} >> shift) & uint(DIGITS - 1);
    // No other thread has this counter, but on llvmpipe one atomic is quicker than a load and a store.
    int place = atomicAdd(COUNTER(digit), 1);
{% if not counting %}
    store_sorted(place, key);
{% if ordered %}
    store_moved(place, load_order(at));
{% endif %}
{% endif %}
}

void main() {
    int run = int(kw_thread);
    if (run >= runs) return;
    for (int digit = 0; digit < DIGITS; digit++) {
        COUNTER(uint(digit)) = {{ "0" if counting else "starts[digit * runs + run]" }};
    }
    int at = run * KW_ITEMS;
    int left = min(KW_ITEMS, size - at);
    for (; left >= 4; left -= 4, at += 4) {
        uvec4 four = load4_keys(at);
{% for lane in "xyzw" %}
        visit(four.{{ lane }}, at + {{ loop.index0 }});
{% endfor %}
    }
    for (; left > 0; left--, at++) visit(load_keys(at), at);
{% if counting %}
    for (int digit = 0; digit < DIGITS; digit++) counts[digit * runs + run] = COUNTER(uint(digit));
{% endif %}
}
