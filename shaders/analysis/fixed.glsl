// A region's values are summed in fixed point, as finely as 63 bits allow for its area and peak.
#include "lib/math/bits.glsl"

const double WORD = 4294967296.0lf;

bool is_finite(uint peak) {
    return peak < 0x7f800000u;
}

// The power of two that values are multiplied by.
int fixed_exponent(uint peak, int area) {
    return 61 - findMSB(area) - (int(peak >> 23) - 126);
}
