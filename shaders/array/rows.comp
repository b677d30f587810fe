// Counts negative indices from the end, and reports the farthest beyond either end, with the
// rows. They are brought into range, so that what runs before the report is read stays in bounds.

int row_of(int index, int i) {
    if (i < count && index >= rows) atomicMax(worst[0], uint(index));
    if (i < count && index < -rows) atomicMax(worst[1], 0u - uint(index));
    if (i < count && (index >= rows || index < -rows)) atomicMax(worst[2], uint(rows));
    return clamp(index < 0 ? index + rows : index, 0, rows - 1);
}

void main() {
    KW_EVERY(i, 4) {
        ivec4 given = load4_indices(i);
        store4_picked(i, ivec4(row_of(given.x, i), row_of(given.y, i + 1),
                               row_of(given.z, i + 2), row_of(given.w, i + 3)));
    }
}
