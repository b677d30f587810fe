// A smaller picture, each of whose pixels is the mean of a few samples of the area that it covers.
#include "editor/number.glsl"

void main() {
    ivec3 at = ivec3(kw_global_id);
    if (any(greaterThanEqual(at, kw_extent.xyz))) return;
    vec2 stretch = vec2(size) / vec2(kw_extent.xy);
    float sum = 0.0;
    for (int tap = 0; tap < taps * taps; tap++) {
        vec2 within = (vec2(tap % taps, tap / taps) + 0.5) / float(taps);
        ivec2 pixel = min(ivec2((vec2(at.xy) + within) * stretch), size - 1);
        sum += float(number_at(offset + pixel.y * steps.x + pixel.x * steps.y + at.z * steps.z));
    }
    small[(at.y * kw_extent.x + at.x) * kw_extent.z + at.z] = sum / float(taps * taps);
}
