// Turns the sums of sums.comp into floats, and into means.
#include "analysis/fixed.glsl"

void main() {
    KW_EACH(i) {
        int area = areas[i / cell];
        uint low = totals[2 * i];
        double sum = double(int(totals[2 * i + 1])) * WORD + double(low);
        sum *= kw_power_of_two(-fixed_exponent(peaks[i], area));
        precise float mean = float(sum / double(area));
        if (!is_finite(peaks[i])) {
            mean = low == 3u ? KW_NAN : low == 1u ? KW_INFINITY : -KW_INFINITY;
        }
        store_means(i, area == 0 ? KW_NAN : mean);
        sums[i] = is_finite(peaks[i]) ? float(sum) : mean;
    }
}
