// A view of rows × columns × lanes as RGBA bytes, as `colored` in coloring.py makes them on the host.
#include "editor/number.glsl"

uint byte_of(float share) {
    return uint(clamp(share * 255.0 + 0.5, 0.0, 255.0));
}

float srgb(float light) {
    return light > 0.0031308 ? 1.055 * pow(light, 1.0 / 2.4) - 0.055 : 12.92 * light;
}

// How far a number lies above `base`. False if it is not finite.
bool above(int at, float base, double exact_base, out float distance) {
    if (kind == 0) {
        distance = uintBitsToFloat(words[at]) - base;
        return (words[at] & 0x7f800000u) != 0x7f800000u;
    }
    double value = number_at(at);
    distance = float(value - exact_base);
    return is_finite(value);
}

void main() {
    ivec2 at = ivec2(kw_global_id.xy);
    if (any(greaterThanEqual(at, kw_extent.xy))) return;
    int from = offset + at.y * steps.x + at.x * steps.y;
    bool finite = true;
    uint pixel = 0u, opacity = 255u;
    float distance;
    for (int lane = 0; lane < min(lanes, 3); lane++) {
        finite = above(from + lane * steps.z, low, exact_low, distance) && finite;
        pixel |= byte_of(linear != 0 ? srgb(distance * gain) : distance * gain) << (8 * lane);
    }
    if (opaque > 0.0) {
        finite = above(from + 3 * steps.z, 0.0, 0.0lf, distance) && finite;
        opacity = byte_of(distance / opaque);
    }
    pixel = lanes == 1 ? table[pixel] : pixel | opacity << 24;
    pixels[at.y * kw_extent.x + at.x] = finite ? pixel : not_finite;
}
