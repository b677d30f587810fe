// A number of any buffer type from its words. The type is a uniform, so that looking at a new kind
// of value compiles nothing. The order is that of KINDS in the editor's strided.py.
double number_at(int at) {
    uint low = words[at];
    if (kind == 0) return double(uintBitsToFloat(low));
    if (kind == 1) return double(int(low));
    if (kind == 2) return double(low);
    uint high = words[at + 1];
    if (kind == 3) return packDouble2x32(uvec2(low, high));
    if (kind == 4) return double(int(high)) * 4294967296.0lf + double(low);
    if (kind == 5) return double(high) * 4294967296.0lf + double(low);
    return double(length(uintBitsToFloat(uvec2(low, high))));
}

// By its bits, since a compiler may assume that no number is infinite or NaN.
bool is_finite(double value) {
    return (unpackDouble2x32(value).y & 0x7ff00000u) != 0x7ff00000u;
}
