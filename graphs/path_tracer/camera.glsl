#include "lib/random.glsl"
#include "types.glsl"

// Four uniform numbers, the same for one bounce of one path whichever kernel asks, and when.
vec4 dice(Path path) {
    return kw_uniform(kw_philox(uvec4(path.number, path.bounces, 0u, 0u), uvec2(path.seed, 0u)));
}

// Paths are numbered by sample, row and column.
Path from_camera(uint number, ivec2 size, uint seed) {
    const vec3 eye = vec3(0.0, 2.1, 7.6), zero = vec3(0.0);
    Path path = Path(eye, 0, zero, 0, vec3(1.0), 0, zero, seed, zero, 0.0, zero, number);
    vec2 pixel = vec2(int(number) % size.x, int(number) / size.x % size.y) + dice(path).xy;
    vec2 screen = (pixel - 0.5 * vec2(size)) / float(size.y);
    vec3 ahead = normalize(vec3(0.0, 0.7, 0.0) - eye), right = vec3(1.0, 0.0, 0.0);
    path.direction = normalize(1.6 * ahead + screen.x * right + screen.y * cross(ahead, right));
    return path;
}
