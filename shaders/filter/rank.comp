// The value of a given rank in any window, with no memory to sort in. Each pass over the window
// halves a range of keys that holds the answer, and shrinks it to the keys that really occur.
// A chord is the number of a line, a first tap, and the tap after its last.
{% include "filter/lines.glsl" %}

// Unsigned keys that order as the values do. NaN lies above them all.
{% set long = type in ("double", "int64_t", "uint64_t") %}
#define KEY {{ "uint64_t" if long else "uint" }}
const KEY TOP = KEY(1) << {{ 63 if long else 31 }};
{% if type == "double" %}
KEY key_of(VALUE value) { return isnan(value) ? ~KEY(0) : kw_rank_of_double(value); }
VALUE value_of(KEY key) { return kw_double_of_rank(key); }
{% elif type == "float" %}
KEY key_of(VALUE value) { return kw_sort_key(floatBitsToUint(value)); }
VALUE value_of(KEY key) { return uintBitsToFloat(kw_sorted_bits(key)); }
{% else %}
KEY key_of(VALUE value) { return KEY(value){{ " ^ TOP" if type.startswith("int") }}; }
VALUE value_of(KEY key) { return VALUE(key{{ " ^ TOP" if type.startswith("int") }}); }
{% endif %}

// What a pass has found: the extreme keys, those next to the middle, and how many are not above it.
KEY least, greatest, below, above;
int smaller;

void tally(VALUE value, KEY middle) {
    KEY key = key_of(value);
    least = kw_min(least, key);
    greatest = kw_max(greatest, key);
    smaller += int(key <= middle);
    if (key <= middle) below = kw_max(below, key);
    else above = kw_min(above, key);
}

void tally_chord(Line line, int first, int end, KEY middle) {
{% if not limits.software %}
    // Most chords need no folding. llvmpipe would go through both loops.
    if (line.first + first >= 0 && line.first + end <= LENGTH(LAST)) {
        int at = line.origin + (line.first + first) * STRIDE(LAST);
        for (int tap = first; tap < end; tap++, at += STRIDE(LAST)) {
            tally(fetch(at, line.inside), middle);
        }
        return;
    }
{% endif %}
    for (int tap = first; tap < end; tap++) tally(tap_of(line, tap), middle);
}

void filter_run(int i, int count) {
    KEY low = {{ "earlier[2 * i]" if resumed else "KEY(0)" }};
    KEY high = {{ "earlier[2 * i + 1]" if resumed else "~KEY(0)" }};
    for (int pass = 0; pass < passes && low < high; pass++) {
        KEY middle = low + ((high - low) >> 1);
        least = above = high;
        greatest = below = low;
        smaller = 0;
        for (int at = 0; at < 3 * chord_count; at += 3) {
            tally_chord(line_of(i, chords[at]), chords[at + 1], chords[at + 2], middle);
        }
        low = smaller > rank ? kw_max(low, least) : above;
        high = smaller > rank ? below : kw_min(high, greatest);
{% if type in ("float", "double") and not resumed %}
        if (pass == 0 && isnan(value_of(greatest))) low = high = greatest;
{% endif %}
    }
{% if last %}
    store_result(i, value_of(low));
{% else %}
    result[2 * i] = low;
    result[2 * i + 1] = high;
{% endif %}
}
