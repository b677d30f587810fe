// Counts by bin. Arithmetic narrows a value down to the bins that rounding leaves open, which is
// nearly always one, and the edges decide among those. So the counts agree exactly with the edges.
#include "lib/math/bits.glsl"
#define Real {{ real }}
{% if room %}

shared uint tally[{{ room }}];
{% endif %}

Real lowest, highest;
// A value's bin is `value * scale + shift`, give or take `doubt`.
float scale, shift, doubt;

void prepare() {
    lowest = edges[0];
    highest = edges[bins];
    scale = float(bins) / float(highest - lowest);
    shift = -float(lowest) * scale;
    // A few roundings of the edges, of the value and of this arithmetic.
    doubt = 1e-6 * (max(abs(shift), abs(float(highest) * scale)) + float(bins));
    if (!equal_bins || !(scale > 1e-30 && scale < 1e30 && doubt < float(bins))) {
        scale = shift = 0.0;
        doubt = 2.0 * float(bins);
    }
}

// The bin by the edges, or -1 for a value outside them.
int searched(Real value) {
    if (!(value >= lowest && value <= highest)) return -1;
    float guess = scale == 0.0 ? 0.0 : float(value) * scale + shift;
    int bin = clamp(int(guess - doubt), 0, bins - 1);
    int last = min(int(guess + doubt), bins - 1);
    while (bin < last) {
        int middle = (bin + last + 1) >> 1;
        if (value >= edges[middle]) bin = middle;
        else last = middle - 1;
    }
    return bin;
}

{% if numbers %}
// Each value's bin is stored, and nothing is counted.
void main() {
    prepare();
    KW_EACH(i) store_numbers(i, searched(Real(load_x(i))));
}
{% else %}
// A count is the low word of an int64.
void count(Real value) {
    precise float guess = fma(float(value), scale, shift - 0.5);
    precise float rounded = guess + KW_ROUNDER;
    precise float rest = guess - (rounded - KW_ROUNDER);
    int bin = floatBitsToInt(rounded) - floatBitsToInt(KW_ROUNDER);
    if (!(abs(rest) < 0.5 - doubt)) bin = searched(value);
    if (uint(bin) >= uint(bins)) return;
{% if cached %}
    // The bins do not all fit. A word serves the first of its bins to come, as a rule a common one,
    // and holds that bin's high bits above its count. They also spread evenly spaced bins apart.
    uint tag = uint(bin) / {{ room }}u;
    uint slot = (uint(bin) ^ tag) % {{ room }}u;
    uint held = tally[slot];
    if (held == 0u) held = atomicCompSwap(tally[slot], 0u, tag << {{ cached }} | 1u);
    if (held == 0u) return;
    if (held >> {{ cached }} == tag) atomicAdd(tally[slot], 1u);
    else atomicAdd(counts[2 * bin], 1u);
{% elif room %}
    atomicAdd(tally[bin], 1u);
{% else %}
    atomicAdd(counts[2 * bin], 1u);
{% endif %}
}

void main() {
    if (kw_group >= uint(tiles)) return;
    prepare();
{% if room %}
    for (int at = int(kw_local); at < {{ room }}; at += KW_THREADS) tally[at] = 0u;
    barrier();
{% endif %}
    int index = int(kw_group) * tile_length;
    int end = index + min(tile_length, line_length - index);
{% if wide %}
    for (; end - index >= 4 * KW_THREADS; index += 4 * KW_THREADS) {
        {{ wide }} four = load4_x(index + 4 * int(kw_local));
{% for lane in "xyzw" %}
        count(Real(four.{{ lane }}));
{% endfor %}
    }
{% endif %}
    for (index += int(kw_local); end - index > 0; index += KW_THREADS) count(Real(load_x(index)));
{% if cached %}
    barrier();
    for (uint slot = kw_local; slot < {{ room }}u; slot += uint(KW_THREADS)) {
        uint held = tally[slot];
        uint tag = held >> {{ cached }};
        uint bin = tag * {{ room }}u + (slot ^ tag) % {{ room }}u;
        if (held != 0u) atomicAdd(counts[2u * bin], held & {{ 2 ** cached - 1 }}u);
    }
{% elif room %}
    barrier();
    for (int bin = int(kw_local); bin < bins; bin += KW_THREADS) {
        uint total = tally[bin];
        if (total != 0u) atomicAdd(counts[2 * bin], total);
    }
{% endif %}
}
{% endif %}
