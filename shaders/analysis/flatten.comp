// Points every piece straight at its root, and tells each root the first element in its tree.
#include "analysis/runs.glsl"

void main() {
    KW_EACH(word) {
        uint start_bits = starts[word];
        EACH_BIT(i, word, pieces(filled[word], start_bits)) {
            int root = i, above = parents[i];
            for (; above >= 0; above = parents[root]) root = above;
            if (root == i) continue;
            parents[i] = root;
            if (~i > above && (start_bits >> (i & 31) & 1u) != 0u) atomicMax(parents[root], ~i);
        }
    }
}
