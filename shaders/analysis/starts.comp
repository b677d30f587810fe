// Finds where runs start, and makes each piece a tree of its own.
#include "analysis/runs.glsl"

void main() {
    KW_EACH(word) {
        uint here = filled[word];
        uint follows = here << 1 | (word > 0 ? filled[word - 1] >> 31 : 0u);
        uint breaks = changes[word] | ~follows;
        int into_row = int(uint(32 * word) % uint(width));
        for (int bit = into_row == 0 ? 0 : width - into_row; bit < 32; bit += width) {
            breaks |= 1u << bit;
        }
        starts[word] = here & breaks;
        EACH_BIT(i, word, pieces(here, here & breaks)) parents[i] = ~i;
    }
}
