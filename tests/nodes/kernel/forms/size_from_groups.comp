#version 430
layout(local_size_x = 1, local_size_y = 1) in;
readonly buffer X { float x[]; };
writeonly buffer Y { float y[]; };

void main() {
    uvec2 at = gl_WorkGroupID.xy, size = gl_NumWorkGroups.xy;
    y[at.y * size.x + at.x] = x[at.y * size.x + size.x - 1u - at.x];
}
