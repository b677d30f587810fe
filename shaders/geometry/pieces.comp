// One thread for each piece, which knows its cell and its number there.
{% include "geometry/cell.glsl" %}

void main() {
    KW_EACH(i) {
        enter(source[i]);
        Point vertices[AXES];
        int left = load_copy(i) + 1;
        for (int at = row; left > 0 && cases[at] != 0; at++) {
            left -= int(place(cases[at], vertices));
        }
        for (int k = 0; k < AXES * AXES; k++) {
            pieces[i * AXES * AXES + k] = vertices[k / AXES][k % AXES];
        }
    }
}
