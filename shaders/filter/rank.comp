// The value of a given rank in any window, with no memory to sort in. Each pass over the window
// halves a range of keys that holds the answer, and shrinks it to the keys that really occur.
// A chord is the number of a line, a first tap, and the tap after its last.
{% include "filter/lines.glsl" %}

// Unsigned keys that order as the values do. NaN has the greatest.
{% set long = type in ("double", "int64_t", "uint64_t") %}
#define KEY {{ "uint64_t" if long else "uint" }}
const KEY TOP = KEY(1) << {{ 63 if long else 31 }};
{% if type == "double" %}
KEY key_of(VALUE value) { return isnan(value) ? ~KEY(0) : kw_rank_of_double(value); }
VALUE value_of(KEY key) { return kw_double_of_rank(key); }
{% elif type == "float" %}
KEY key_of(VALUE value) {
    KEY bits = floatBitsToUint(value);
    return isnan(value) ? ~KEY(0) : bits >= TOP ? ~bits : bits | TOP;
}

VALUE value_of(KEY key) { return uintBitsToFloat(key >= TOP ? key ^ TOP : ~key); }
{% else %}
KEY key_of(VALUE value) { return KEY(value){{ " ^ TOP" if type.startswith("int") }}; }
VALUE value_of(KEY key) { return VALUE(key{{ " ^ TOP" if type.startswith("int") }}); }
{% endif %}

void filter_run(int i, int count) {
    KEY low = {{ "earlier[2 * i]" if resumed else "KEY(0)" }};
    KEY high = {{ "earlier[2 * i + 1]" if resumed else "~KEY(0)" }};
    for (int pass = 0; pass < passes && low < high; pass++) {
        KEY middle = low + ((high - low) >> 1);
        KEY least = high, below = low, above = high, greatest = low;
        int smaller = 0;
        for (int chord = 0; chord < chord_count; chord++) {
            Line line = line_of(i, chords[3 * chord]);
            for (int tap = chords[3 * chord + 1], end = chords[3 * chord + 2]; tap < end; tap++) {
                KEY key = key_of(tap_of(line, tap));
                least = kw_min(least, key);
                greatest = kw_max(greatest, key);
                smaller += int(key <= middle);
                if (key <= middle) below = kw_max(below, key);
                else above = kw_min(above, key);
            }
        }
        low = smaller > rank ? kw_max(low, least) : above;
        high = smaller > rank ? below : kw_min(high, greatest);
{% if type in ("float", "double") %}
        if (greatest == ~KEY(0)) low = high = greatest;
{% endif %}
    }
{% if last %}
    store_result(i, value_of(low));
{% else %}
    result[2 * i] = low;
    result[2 * i + 1] = high;
{% endif %}
}
