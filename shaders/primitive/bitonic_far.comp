// A step of the bitonic sort that reaches further than a tile, on keys and their positions.

// Where a slot lies in memory, or -1 for padding.
int located(uint slot) {
    uint line = slot >> line_bits;
    int index = int(slot - (line << line_bits));
    return line < uint(lines) && index < line_length ? int(line) * line_length + index : -1;
}

void main() {
    uint reach = 1u << bit, slot = 2u * kw_thread - (kw_thread & (reach - 1u));
    // The step that opens a merge compares one half with the other reversed.
    int first = located(slot), second = located(slot ^ (bit + 1 == merge ? 2u * reach - 1u : reach));
    if (second < 0) return;
    uint low = keys[first], high = keys[second];
    int low_origin = order[first], high_origin = order[second];
    if (low < high || (low == high && low_origin < high_origin)) return;
    keys[first] = high;
    order[first] = high_origin;
    keys[second] = low;
    order[second] = low_origin;
}
