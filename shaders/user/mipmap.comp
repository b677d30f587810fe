{% from "user/extent.glsl" import extent with context %}
#version 430
// Makes one mip level from the one before. A texel is the mean of the area that it covers, which
// along an odd side takes in three. Drivers' own mipmaps differ there, and they make none of
// integers. Those cannot be averaged, so the first one stands for the area.
layout(local_size_x = 32, local_size_y = 8) in;
layout({{ texture.format }}, binding = 0) uniform {{ prefix }}image{{ texture.suffix }} finer;
layout({{ texture.format }}, binding = 1) uniform {{ prefix }}image{{ texture.suffix }} coarser;

// The shares of the texels 2 * at, 2 * at + 1 and 2 * at + 2 of a side that shrinks to `size`.
vec3 shares(int at, int size, int before) {
    if (before == size) return vec3(1.0, 0.0, 0.0);
    if (before == 2 * size) return vec3(0.5, 0.5, 0.0);
    return vec3(size - at, size, at + 1) / float(before);
}

void main() {
    ivec3 at = ivec3(gl_GlobalInvocationID);
    ivec3 size = {{ extent("coarser") }}, before = {{ extent("finer") }};
    if (any(greaterThanEqual(at, size))) return;
    ivec3 first = at + at * ivec3(notEqual(size, before));
{% set axes = "xyz"[: texture.dimensions] %}
{% if prefix %}
    imageStore(coarser, at.{{ axes }}, imageLoad(finer, first.{{ axes }}));
{% else %}
    vec3 across = shares(at.x, size.x, before.x);
    vec3 down = shares(at.y, size.y, before.y);
    vec3 deep = shares(at.z, size.z, before.z);
    vec4 mean = vec4(0.0);
    for (int z = 0; z < 3 && deep[z] > 0.0; z++) {
        for (int y = 0; y < 3 && down[y] > 0.0; y++) {
            for (int x = 0; x < 3 && across[x] > 0.0; x++) {
                ivec3 from = first + ivec3(x, y, z);
                mean += across[x] * down[y] * deep[z] * imageLoad(finer, from.{{ axes }});
            }
        }
    }
    imageStore(coarser, at.{{ axes }}, mean);
{% endif %}
}
