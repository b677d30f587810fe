#version 430
layout(local_size_x = 4, local_size_y = 4) in;
layout(r8ui) uniform uimage2D cells;
layout(rgba8) uniform image2D shown;
writeonly uniform image2D plain;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    uint cell = imageLoad(cells, at).x;
    imageStore(cells, at, uvec4(cell + 1u));
    imageStore(shown, at, vec4(float(cell) / 255.0, 2.0, -1.0, 1.0));
    imageStore(plain, at, vec4(at, cell, 0.5));
}
