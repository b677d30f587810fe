// Marks the first element of each region. Counting the marks numbers the regions in raster order.
#include "analysis/runs.glsl"

void main() {
    KW_EACH(word) {
        uint marks = 0u;
        EACH_BIT(i, word, starts[word]) {
            int above = parents[i];
            if (above >= 0) above = parents[above];
            marks |= uint(~above == i) << (i & 31);
        }
        firsts[word] = marks;
    }
}
