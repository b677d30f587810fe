// Draws points, segments or triangles. A pixel holds its nearness above a byte of shade, so that
// one atomic maximum is the depth test. Threads along y share a shape's pixels between them.
#include "editor/number.glsl"

// The corner in pixels, with z towards the eye.
vec3 corner(int shape, int number) {
    vec3 place = vec3(camera(0), camera(1), camera(2));
    for (int axis = 0; axis < axes; axis++) {
        double value = number_at(offset + shape * steps.x + number * steps.y + axis * steps.z);
        int row = 3 * axis + 3;
        place += float(value) * vec3(camera(row), camera(row + 1), camera(row + 2));
    }
    return place;
}

float nearness(float z) {
    return clamp(0.5 + z / depth, 0.0, 1.0);
}

void put(vec2 pixel, float z, float shade) {
    if (!all(greaterThanEqual(pixel, vec2(0))) || !all(lessThan(pixel, vec2(size)))) return;
    uint packed_pixel = uint(nearness(z) * 16777215.0) << 8 | uint(1.0 + 254.0 * shade);
    atomicMax(picture[int(pixel.y) * size.x + int(pixel.x)], packed_pixel);
}

float area(vec2 a, vec2 b, vec2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

void triangle(vec3 a, vec3 b, vec3 c, int part, int parts) {
    float whole = area(a.xy, b.xy, c.xy);
    if (!(abs(whole) > 0.0)) return;
    float shade = 0.15 + 0.85 * abs(dot(normalize(cross(b - a, c - a)), vec3(-0.3, -0.45, 0.84)));
    ivec2 from = ivec2(clamp(min(a.xy, min(b.xy, c.xy)), vec2(0), vec2(size)));
    ivec2 to = ivec2(clamp(max(a.xy, max(b.xy, c.xy)), vec2(-1), vec2(size - 1)));
    for (int y = from.y + part; y <= to.y; y += parts) {
        for (int x = from.x; x <= to.x; x++) {
            vec2 p = vec2(x, y) + 0.5;
            vec3 share = vec3(area(p, b.xy, c.xy), area(a.xy, p, c.xy), area(a.xy, b.xy, p)) / whole;
            if (all(greaterThan(share, vec3(-1e-4)))) put(p, dot(share, vec3(a.z, b.z, c.z)), shade);
        }
    }
}

void main() {
    ivec2 at = ivec2(kw_global_id.xy);
    if (any(greaterThanEqual(at, kw_extent.xy))) return;
    vec3 a = corner(at.x, 0);
    if (corners == 3) {
        triangle(a, corner(at.x, 1), corner(at.x, 2), at.y, kw_extent.y);
    } else if (corners == 2) {
        vec3 b = corner(at.x, 1);
        int pixels = int(clamp(distance(a.xy, b.xy) + 1.0, 1.0, 8192.0));
        for (int step = at.y; step <= pixels; step += kw_extent.y) {
            vec3 p = mix(a, b, float(step) / float(pixels));
            put(p.xy, p.z, 0.5 + 0.5 * nearness(p.z));
        }
    } else {
        for (int pixel = at.y; pixel < dot_size * dot_size; pixel += kw_extent.y) {
            vec2 within = vec2(pixel % dot_size, pixel / dot_size) - 0.5 * float(dot_size - 1);
            put(a.xy + within, a.z, 0.3 + 0.7 * nearness(a.z));
        }
    }
}
