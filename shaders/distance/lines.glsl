// Lines of `count` elements that lie `inner` apart. A round has a place for every `stride`th element
// of a line, and one more for its last.
#include "lib/math/bits.glsl"

struct Spot {
    int outer, across, number, start;
};

int spans(int stride) {
    return (count + stride - 1) / stride;
}

// The line of a thread, and its number among that line's threads.
Spot spot_of(int i, int threads) {
    int row = i / inner, outer = row / threads, across = i - row * inner;
    return Spot(outer, across, row - outer * threads, outer * count * inner + across);
}

{% if bounded %}
// Between which places the least lies for elements from the `number`th of `coarser` to its next.
ivec2 bounds(Spot spot, int number, int stride) {
    int first = spot.outer * (spans(stride) + 1) * inner + spot.across;
    int low = coarser[first + number * inner];
    int high = coarser[first + min(number + 1, spans(stride)) * inner];
    // Rounding may swap two places that nearly tie.
    return ivec2(min(low, high), max(low, high));
}
{% endif %}
