#version 430
// The path tracer with no queues: one thread follows each path to its end.
#include "transport.glsl"
layout(local_size_x = 64) in;

writeonly buffer Radiance { vec3 radiance[]; };
uniform ivec2 size;
uniform int seed;

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= radiance.length()) return;
    Path path = from_camera(id, size, uint(seed));
    for (bool onward = true; onward;) {
        int material = intersect(path);
        if (material == DIFFUSE) {
            onward = shade_diffuse(path);
            cast_shadow_ray(path);
        } else {
            onward = material == METAL ? shade_metal(path) : material == GLASS && shade_glass(path);
        }
    }
    radiance[id] = path.radiance;
}
