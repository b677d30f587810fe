// The number of elements in each region.
int area;

void begin() {
    area = 0;
}

void take(int i, int row, int column) {
    area++;
}

void finish(int region) {
    atomicAdd(areas[region], area);
}

{% include "analysis/columns.glsl" %}
