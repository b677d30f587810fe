// Bitonic sort of (key, position) pairs; the position breaks ties, which makes it stable.
//
// Each line counts as padded to a power of two. A merge starts by comparing one half with the other
// reversed, so every comparison puts the lesser pair first. The padding then never moves, and needs
// no memory. A launch does either all steps that stay within a tile, or one that reaches further.

// Where a padded position lies in memory, or -1 for padding.
int located(uint padded) {
    uint line = padded >> line_bits;
    int index = int(padded - (line << line_bits));
    return line < uint(lines) && index < line_length ? int(line) * line_length + index : -1;
}

// The two positions of a comparison, in a step of this reach within a merge of this half-length.
uvec2 compared(uint number, uint reach, uint half_length) {
    uint first = 2u * number - (number & (reach - 1u));
    return uvec2(first, first ^ (reach == half_length ? 2u * reach - 1u : reach));
}

bool before(uvec2 a, uvec2 b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

{% if not tile %}
void main() {
    uvec2 two = compared(kw_thread, uint(reach), uint(half_length));
    int first = located(two.x);
    int second = located(two.y);
    if (second < 0) return;
    uvec2 a = uvec2(keys[first], order[first]);
    uvec2 b = uvec2(keys[second], order[second]);
    if (!before(b, a)) return;
    keys[first] = b.x;
    order[first] = int(b.y);
    keys[second] = a.x;
    order[second] = int(a.y);
}
{% else %}
#define TILE {{ tile }}

shared uvec2 pairs[TILE];

void main() {
    if (kw_group >= uint(tiles)) return;
    uint start = kw_group * uint(TILE);
    for (uint slot = kw_local; slot < uint(TILE); slot += uint(KW_THREADS)) {
        int at = located(start + slot);
        pairs[slot] = uvec2(0xffffffffu);
        if (at >= 0) pairs[slot] = {{ "uvec2(load_x(at), at)" if first_pass else "uvec2(keys[at], order[at])" }};
    }
    for (uint merge = uint(first_half); merge <= uint(half_length); merge *= 2u) {
        for (uint reach = min(merge, uint(TILE / 2)); reach > 0u; reach /= 2u) {
            barrier();
            for (uint number = kw_local; number < uint(TILE / 2); number += uint(KW_THREADS)) {
                uvec2 two = compared(number, reach, merge);
                uvec2 a = pairs[two.x];
                uvec2 b = pairs[two.y];
                if (before(b, a)) {
                    pairs[two.x] = b;
                    pairs[two.y] = a;
                }
            }
        }
    }
    barrier();
    for (uint slot = kw_local; slot < uint(TILE); slot += uint(KW_THREADS)) {
        int at = located(start + slot);
        if (at < 0) continue;
        keys[at] = pairs[slot].x;
        order[at] = int(pairs[slot].y);
    }
}
{% endif %}
