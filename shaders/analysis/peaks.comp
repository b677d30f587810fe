// The bits of each region's greatest magnitude. As integers they put infinity and NaN on top.
uint peak;

void begin() {
    peak = 0u;
}

void take(int i, int row, int column) {
    peak = max(peak, floatBitsToUint(load_x(i)) & 0x7fffffffu);
}

void finish(int region) {
    if (peaks[region] < peak) atomicMax(peaks[region], peak);
}

{% include "analysis/columns.glsl" %}
