// The nearest float16. Drivers' packHalf2x16 differ in how they round.
float kw_half(float x) {
    if (abs(x) >= 65520.0) return uintBitsToFloat(floatBitsToUint(x) & 0x80000000u | 0x7f800000u);
    int last_place = max(int(bitfieldExtract(floatBitsToUint(x), 23, 8)) - 127, -14) - 10;
    return last_place > 5 ? x : ldexp(roundEven(ldexp(x, -last_place)), last_place);
}
