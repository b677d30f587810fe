// The knots before and after x, among `count` sorted rows of `width`. Beyond an end, both are it.
ivec2 segment_of(float x, int width) {
    int passed = 0;
    for (int stride = 1 << findMSB(count); stride > 0; stride >>= 1) {
        int next = passed + stride;
        if (next <= count && knots[(next - 1) * width] <= x) passed = next;
    }
    return ivec2(max(passed - 1, 0), min(passed, count - 1));
}
