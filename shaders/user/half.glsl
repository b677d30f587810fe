// The nearest float16. Drivers' packHalf2x16 differ in how they round.
float kw_half(float x) {
    uint bits = floatBitsToUint(x);
    // The biased exponent of the last of its 11 bits.
    uint last = clamp(bits >> 23 & 0xffu, 113u, 142u) - 10u;
    float rounded = roundEven(x * uintBitsToFloat(254u - last << 23)) * uintBitsToFloat(last << 23);
    return abs(x) >= 65520.0 ? uintBitsToFloat(bits & 0x80000000u | 0x7f800000u) : rounded;
}
