// The sum of each region's values. Where that is not finite, the low word has a bit for each sign.
#include "analysis/fixed.glsl"
{% include "analysis/tally.glsl" %}
double sum;

void begin() {
    sum = 0.0lf;
}

void take(int i, int row, int column) {
    sum += double(load_x(i));
}

void finish(int region) {
    uint peak = peaks[region];
    if (is_finite(peak)) {
        int exponent = fixed_exponent(peak, areas[region / {{ cell }}]);
        precise double whole = trunc(sum * kw_power_of_two(exponent));
        precise double high = floor(whole / WORD);
        precise double low = whole - high * WORD;
        gather(2 * region, uvec2(uint(low), uint(int(high))));
    } else if (isnan(sum) || isinf(sum)) {
        atomicOr(TARGET[2 * region], isnan(sum) ? 3u : sum > 0.0lf ? 1u : 2u);
    }
}
{% if room %}

void hand_on(int region) {
    uvec2 words = uvec2(tally[2 * region], tally[2 * region + 1]);
    if (words == uvec2(0u)) return;
    if (is_finite(peaks[region])) add_to_total(2 * region, words);
    else atomicOr(totals[2 * region], words.x);
}
{% endif %}

{% include "analysis/columns.glsl" %}
