// A group turns one square tile of one plane in shared memory, so that neighbouring threads touch
// neighbouring elements both when they read and when they write.
#define SIDE {{ side }}
#define ROWS_AT_ONCE (KW_THREADS / SIDE)

// The extra column puts the elements of a column into different banks.
shared {{ type }} tile[{{ side * (side + 1) }}];

void main() {
    uint across = uint(tiles.x), down = uint(tiles.y);
    int plane = int(kw_group / (across * down));
    ivec2 corner = ivec2(kw_group % across, kw_group / across % down) * SIDE;
    ivec2 left = size - corner;
    int near = int(kw_local % SIDE), far = int(kw_local / SIDE);

    int from = load_source_start(plane) + (corner.x + far) * source_step + corner.y + near;
    for (int done = 0; done < SIDE; done += ROWS_AT_ONCE) {
        if (far + done < left.x && near < left.y) {
            tile[(far + done) * (SIDE + 1) + near] = load_source(from + done * source_step);
        }
    }
    barrier();

    int to = load_target_start(plane) + (corner.y + far) * target_step + corner.x + near;
    for (int done = 0; done < SIDE; done += ROWS_AT_ONCE) {
        if (near < left.x && far + done < left.y) {
            store_target(to + done * target_step, tile[near * (SIDE + 1) + far + done]);
        }
    }
}
