// The position of one element in each region: the last at which a walk down a column enters it.
int entered;

void begin() {
    entered = -1;
}

void take(int i, int row, int column) {
    if (entered < 0) entered = i;
}

void finish(int region) {
    if (members[region] < entered) atomicMax(members[region], entered);
}

{% include "analysis/columns.glsl" %}
