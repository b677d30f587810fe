#version 430
layout(local_size_x = 4) in;
layout(binding = 0) uniform sampler1D line;
layout(binding = 0) uniform sampler2D sheet;
uniform isampler3D block;
uniform sampler2DArray pages;
writeonly buffer Y { vec4 y[]; };

void main() {
    int i = int(gl_GlobalInvocationID.x);
    if (i >= y.length()) return;
    y[i] = vec4(texture(line, 0.5 + float(i)).g,
                texelFetch(sheet, ivec2(i, 1), 0).b,
                texelFetch(block, ivec3(i, 0, 1), 0).r,
                texture(pages, vec3(0.0, 0.0, i)).r);
}
