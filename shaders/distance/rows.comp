// The squared distance to the nearest zero in the same row, from the words of zeros.comp.
#include "lib/math/bits.glsl"

void main() {
    KW_EVERY(first, 4) {
        int word = first >> 5, column = first % width;
        uint found = bits[word];
        int earlier = max(ends[word], -1), later = -max(ends[2 * words - 1 - word], -size);
        vec4 values;
        for (int lane = 0; lane < 4; lane++) {
            int i = first + lane;
            uint before = found << (31 - (i & 31)), after = found >> (i & 31);
            int left = before != 0u ? 31 - findMSB(before) : i - earlier;
            int right = after != 0u ? findLSB(after) : later - i;
            int nearest = min(left <= column ? left : size, right < width - column ? right : size);
            float way = float(nearest) * spacing;
            values[lane] = nearest == size ? KW_INFINITY : way * way;
            column = column + 1 == width ? 0 : column + 1;
        }
        squares4[first >> 2] = values;
    }
}
