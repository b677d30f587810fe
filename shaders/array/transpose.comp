// A group turns one square tile of one plane in shared memory, so that neighbouring threads touch
// neighbouring elements both when they read and when they write.
#define SIDE {{ side }}
{% set rounds = range(0, side, geometry.group_threads // side) %}

// The extra column puts the elements of a column into different banks.
shared {{ type }} tile[{{ side * (side + 1) }}];

void main() {
    uint across = uint(tiles.x), down = uint(tiles.y);
    int plane = int(kw_group / (across * down));
    ivec2 corner = ivec2(kw_group % across, kw_group / across % down) * SIDE;
    ivec2 left = size - corner;
    int near = int(kw_local % SIDE), far = int(kw_local / SIDE);

    // Past an edge the last value is read again, because a branch would make each load wait in turn.
    int from = load_plane_start(plane) + min(corner.y + near, size.y - 1);
{% for done in rounds %}
    {{ type }} value{{ done }} = load_source(from + load_column_start(min(corner.x + far + {{ done }}, size.x - 1)));
{% endfor %}
{% for done in rounds %}
    tile[(far + {{ done }}) * (SIDE + 1) + near] = value{{ done }};
{% endfor %}
    barrier();

    if (near >= left.x) return;
    int to = (plane * size.y + corner.y + far) * size.x + corner.x + near;
{% for done in rounds %}
    if (far + {{ done }} < left.y) {
        store_target(to + {{ done }} * size.x, tile[near * (SIDE + 1) + far + {{ done }}]);
    }
{% endfor %}
}
