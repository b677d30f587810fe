// A thread's line, which has `count` elements `inner` apart, and its place among every
// `stride`th element of it.
#include "lib/math/bits.glsl"

struct Spot {
    int outer, across, number, start;
};

Spot spot_of(int i, int stride) {
    int samples = (count + stride - 1) / stride, row = i / inner;
    int outer = row / samples, across = i - row * inner;
    return Spot(outer, across, row - outer * samples, outer * count * inner + across);
}

{% if bounded %}
// Between which places the least lies for elements from the `number`th of `coarser` to its next.
ivec2 bounds(Spot spot, int number, int stride) {
    int samples = (count + stride - 1) / stride;
    int at = (spot.outer * samples + number) * inner + spot.across;
    int low = coarser[at], high = number + 1 < samples ? coarser[at + inner] : count - 1;
    // Rounding may swap two places that nearly tie.
    return ivec2(min(low, high), max(low, high));
}
{% endif %}
