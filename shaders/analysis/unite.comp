// Joins the trees of runs that touch, with no locks and no waiting.
//
// Roots are linked in a scrambled order of their names (Jayanti and Tarjan, "A randomized
// concurrent algorithm for disjoint set union"). That keeps trees about log n deep whatever the
// picture, where linking by position lets a spiral or a comb make chains as long as itself.
//
// A stale read of `parents` does no harm: an old parent is still an ancestor, and a swap on what
// is no longer a root fails and tells its parent.
#include "analysis/runs.glsl"

// No two names have one priority, since each step can be undone.
uint priority(int piece) {
    uint bits = uint(piece) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca77u;
    return bits ^ bits >> 13;
}

// Also points each piece on the way at its grandparent.
int root_of(int piece) {
    for (int parent = parents[piece]; parent >= 0;) {
        int next = parents[parent];
        if (next >= 0) parents[piece] = next;
        piece = parent;
        parent = next;
    }
    return piece;
}

void unite(int i, int j) {
    int a = piece_at(i, starts[i >> 5]), b = piece_at(j, starts[j >> 5]);
    // Each turn ends with a link, or higher up a tree.
    while (true) {
        a = root_of(a);
        b = root_of(b);
        if (a == b) return;
        bool rising = priority(a) < priority(b);
        int low = rising ? a : b;
        b = rising ? b : a;
        a = atomicCompSwap(parents[low], ~low, b);
        if (a < 0) return;
    }
}

uvec2 word_at(int word) {
    return uint(word) < uint(words) ? uvec2(filled[word], starts[word]) : uvec2(0u);
}

// The bits of `filled` and `starts` for 32 elements from any position on.
uvec2 bits_from(int i) {
    int shift = i & 31;
    return word_at(i >> 5) >> shift | word_at((i >> 5) + 1) << 1 << (31 - shift);
}

uint continuing(uvec2 bits) {
    return bits.x & ~bits.y;
}

// Joins these elements with their neighbours one step away, where that is inside and equal.
void join(int word, uint bits, ivec3 step) {
    EACH_BIT(i, word, bits) {
        uint row = uint(i) / uint(grid.x);
        ivec3 at = ivec3(i - int(row) * grid.x, row % uint(grid.y), row / uint(grid.y)) + step;
        if (any(greaterThanEqual(uvec3(at), uvec3(grid)))) continue;
        int j = (at.z * grid.y + at.y) * grid.x + at.x;
        if ({{ "true" if mask else "load_x(i) == load_x(j)" }}) unite(i, j);
    }
}

void main() {
    KW_EACH(word) {
        uvec2 here = word_at(word);
        if (here.x == 0u) continue;
        uint ends = here.x & ~continuing(bits_from(32 * word + 1));
        // Contacts are numbered so that `join` is compiled once: three for each neighbouring row,
        // and last the word before. Two runs are joined only where their contact begins.
        for (int contact = 0; contact <= 3 * row_count; contact++) {
            ivec3 step = ivec3(-1, 0, 0);
            uint bits = continuing(here) & 1u;
            if (contact < 3 * row_count) {
                int row = contact / 3;
                step = ivec3(contact % 3 - 1, rows(3 * row), rows(3 * row + 1));
                if (step.x != 0 && rows(3 * row + 2) == 0) continue;
                int over = 32 * word + (step.z * grid.y + step.y) * grid.x;
                uvec2 there = bits_from(over + step.x);
                if (step.x == 0) bits = here.x & there.x & (here.y | there.y);
                else if (step.x > 0) bits = ends & there.y;
                else bits = here.y & there.x & ~continuing(bits_from(over));
            }
            join(word, bits, step);
        }
    }
}
