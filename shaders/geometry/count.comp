// How many pieces each cell gives.
{% include "geometry/cell.glsl" %}

void main() {
    KW_EACH(cell) {
        enter(cell);
        Point vertices[AXES];
        int count = 0;
        for (int at = row; cases[at] != 0; at++) count += int(place(cases[at], vertices));
        counts[cell] = count;
    }
}
