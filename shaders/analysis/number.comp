// Replaces each root's first element with its label: the number of marks up to that element.
#include "analysis/runs.glsl"

void main() {
    KW_EACH(word) {
        EACH_BIT(i, word, firsts[word]) {
            int later = bitCount(firsts[word] >> (i & 31) >> 1);
            int above = parents[i];
            parents[above >= 0 ? above : i] = ~(totals[word] - later);
        }
    }
}
