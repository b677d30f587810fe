// One pass of the portable radix sort. Each thread takes a run of keys, with a counter of its own
// for each digit. It either counts them into a table by line, digit and run, or moves them to the
// places that a scan of that table gives.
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
    int line = int(kw_thread / uint(runs)), run = int(kw_thread % uint(runs));
    if (line >= lines) return;
    int entry = line * DIGITS * runs + run;
    for (int digit = 0; digit < DIGITS; digit++) {
        COUNTER(uint(digit)) = {{ "0" if counting else "starts[entry + digit * runs]" }};
    }
    int at = line * line_length + run * KW_ITEMS;
    int left = min(KW_ITEMS, line_length - run * KW_ITEMS);
    for (; left > 0 && (at & 3) != 0; left--, at++) visit(load_keys(at), at);
    for (; left >= 4; left -= 4, at += 4) {
        uvec4 four = load4_keys(at);
{% for lane in "xyzw" %}
        visit(four.{{ lane }}, at + {{ loop.index0 }});
{% endfor %}
    }
    for (; left > 0; left--, at++) visit(load_keys(at), at);
{% if counting %}
    for (int digit = 0; digit < DIGITS; digit++) counts[entry + digit * runs] = COUNTER(uint(digit));
{% endif %}
}
