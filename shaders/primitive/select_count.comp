// For each search, counts the next digit of the keys that begin with the digits found so far.
// A workgroup takes a tile of the search's line.
shared uint tally[256];

uint prefix;
// Equal digits in a row are counted together, since atomics on one word wait for each other.
uint last_digit = 0u, repeats = 0u;

void count(uint key) {
    if ((key ^ prefix) >> shift > 255u) return;
    uint digit = key >> shift & 255u;
    if (digit != last_digit) {
        atomicAdd(tally[last_digit], repeats);
        last_digit = digit;
        repeats = 0u;
    }
    repeats++;
}

void main() {
    int search = int(kw_group / uint(tiles));
    if (search >= searches) return;
    for (uint digit = kw_local; digit < 256u; digit += uint(KW_THREADS)) tally[digit] = 0u;
    barrier();
    prefix = load_prefixes(search);
    int start = int(kw_group % uint(tiles)) * KW_THREADS * KW_ITEMS;
    int first = int(uint(search) % uint(lines)) * line_length + start;
    int end = first + min(KW_THREADS * KW_ITEMS, line_length - start);
    int own = first + int(kw_local);
    // Drivers move no load above an atomic, so a batch of loads comes first.
    for (; end - own > 7 * KW_THREADS; own += 8 * KW_THREADS) {
{% for k in range(8) %}
        uint key{{ k }} = load_keys(own + {{ k }} * KW_THREADS);
{% endfor %}
{% for k in range(8) %}
        count(key{{ k }});
{% endfor %}
    }
    for (; own < end; own += KW_THREADS) count(load_keys(own));
    if (repeats != 0u) atomicAdd(tally[last_digit], repeats);
    barrier();
    for (int digit = int(kw_local); digit < 256; digit += KW_THREADS) {
        if (tally[digit] != 0u) atomicAdd(counts[256 * search + digit], tally[digit]);
    }
}
