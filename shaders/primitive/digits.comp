// How many keys of each line have each digit, for all passes of a radix sort at once.
#define DIGITS {{ 2 ** bits }}
#define COUNTERS (DIGITS * {{ passes }})

// Unsigned: on an H100, signed counters took 0.34 ms in place of 0.14 where many digits are equal.
shared uint tally[COUNTERS];

void count(uint key) {
{% if floats %}
    key = kw_tied_key(key);
{% endif %}
{% for pass in range(passes) %}
    atomicAdd(tally[{{ pass }} * DIGITS + int(key >> {{ pass * bits }} & uint(DIGITS - 1))], 1u);
{% endfor %}
}

void main() {
    for (int at = int(kw_local); at < COUNTERS; at += KW_THREADS) tally[at] = 0u;
    barrier();
    int line = int(kw_group / uint(tiles)), done = int(kw_group % uint(tiles)) * KW_THREADS * KW_ITEMS;
    int index = line * line_length + done;
    int end = index + min(KW_THREADS * KW_ITEMS, line_length - done);
    // Up to three keys come before the first whole four.
    int head = min(-index & 3, end - index);
    if (int(kw_local) < head) count(load_keys(index + int(kw_local)));
    index += head;
    for (; end - index >= 16 * KW_THREADS; index += 16 * KW_THREADS) {
{% for k in range(4) %}
        uvec4 four{{ k }} = load4_keys(index + 4 * (int(kw_local) + {{ k }} * KW_THREADS));
{% endfor %}
{% for k in range(4) %}
        for (int lane = 0; lane < 4; lane++) count(four{{ k }}[lane]);
{% endfor %}
    }
    for (index += 4 * int(kw_local); index < end; index += 4 * KW_THREADS) {
        uvec4 four = load4_keys(index);
        for (int lane = 0; lane < 4; lane++) {
            if (index + lane < end) count(four[lane]);
        }
    }
    barrier();
    for (int at = int(kw_local); at < COUNTERS; at += KW_THREADS) {
        if (tally[at] != 0u) atomicAdd(totals[line * COUNTERS + at], int(tally[at]));
    }
}
