// Sorts `count` rows of `width` numbers by their first. Each finds its rank; there are only a few.

// NaN goes last, so that no two rows get the same rank.
float position_of(int row) {
    float position = load_given(row * width);
    return isnan(position) ? uintBitsToFloat(0x7f800000u) : position;
}

void main() {
    KW_EACH(row) {
        float own = position_of(row);
        int rank = 0;
        for (int other = 0; other < count; other++) {
            float position = position_of(other);
            rank += int(position < own || (position == own && other < row));
        }
        for (int column = 0; column < width; column++) {
            knots[rank * width + column] = load_given(row * width + column);
        }
    }
}
