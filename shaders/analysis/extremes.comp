// Each region's ends as sort keys: the complement of the least, then the greatest. Both start as 0.
uvec2 found;

void begin() {
    found = uvec2(0u);
}

void take(int i, int row, int column) {
    uint key = kw_sort_key(floatBitsToUint(load_x(i)));
    found = max(found, uvec2(~key, key));
}

void finish(int region) {
    if (ends[2 * region] < found.x) atomicMax(ends[2 * region], found.x);
    if (ends[2 * region + 1] < found.y) atomicMax(ends[2 * region + 1], found.y);
}

{% include "analysis/columns.glsl" %}
