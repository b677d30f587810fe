// Mesa 26 turns `a < b || isnan(a) ? a : b` into a minimum that drops a NaN in b, even when it is
// precise. A test of the bits is out of its algebra's reach.
bool kw_is_nan(float x) { return floatBitsToUint(x) << 1 > 0xff000000u; }
bvec2 kw_is_nan(vec2 x) { return greaterThan(floatBitsToUint(x) << 1, uvec2(0xff000000u)); }
bvec3 kw_is_nan(vec3 x) { return greaterThan(floatBitsToUint(x) << 1, uvec3(0xff000000u)); }
bvec4 kw_is_nan(vec4 x) { return greaterThan(floatBitsToUint(x) << 1, uvec4(0xff000000u)); }

bool kw_is_nan(double x) {
    uvec2 words = unpackDouble2x32(x);
    return (words.y << 1 | uint(words.x != 0u)) > 0xffe00000u;
}

#define isnan kw_is_nan
