// Walks down a piece of a column, and gathers in registers for as long as the label stays the same,
// so that a region takes few atomic operations. The including file defines `begin()`,
// `take(i, row, column)`, and `finish(region)` for the region's row of the result.

void walk(int first, int end, int column) {
    int region = -1;
    for (int row = first; row < end; row++) {
        int i = row * pitch + column;
        int found = load_labels(i / {{ cell }}) - 1;
        if (found < 0) continue;
        if (found != region) {
            if (region >= 0) finish(region * {{ cell }} + i % {{ cell }});
            region = found;
            begin();
        }
        take(i, row, column);
    }
    if (region >= 0) finish(region * {{ cell }} + column % {{ cell }});
}

void main() {
{% if room %}
    for (int word = int(kw_local); word < {{ room }}; word += KW_THREADS) tally[word] = 0u;
    barrier();
{% endif %}
{% if each %}
    KW_EACH(i) walk(i / pitch, i / pitch + 1, i % pitch);
{% else %}
    if (kw_thread < uint(kw_extent.x)) {
        int first = int(kw_thread / uint(pitch)) * run;
        walk(first, min(first + run, rows), int(kw_thread % uint(pitch)));
    }
{% endif %}
{% if room %}
    barrier();
    for (int region = int(kw_local); region < places; region += KW_THREADS) hand_on(region);
{% endif %}
}
