// Adds each crowded position's sum to its total, with one rounding.
#include "analysis/fixed.glsl"
#include "array/crowds.glsl"

void main() {
    KW_EACH(slot) {
        int row = FIRST_ROW + ROW_WORDS * slot;
        if (crowds[row + SAMPLES] < CROWDED) continue;
        double sum = double(int(crowds[row + SUM + 1])) * WORD + double(crowds[row + SUM]);
        double unit = kw_power_of_two(-fixed_exponent(crowds[row + PEAK], count));
        uint at = crowds[row + POSITION] - 1u;
        totals[at] = float(double(totals[at]) + sum * unit);
    }
}
