// The number of elements in each region.
{% include "analysis/tally.glsl" %}
uint area;

void begin() {
    area = 0u;
}

void take(int i, int row, int column) {
    area++;
}

void finish(int region) {
    atomicAdd(TARGET[region], area);
}
{% if room %}

void hand_on(int region) {
    if (tally[region] != 0u) atomicAdd(totals[region], tally[region]);
}
{% endif %}

{% include "analysis/columns.glsl" %}
