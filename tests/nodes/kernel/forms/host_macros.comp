#version 430
layout(local_size_x = $X, local_size_y = ${Y}) in;
readonly buffer X { NUMBER x[]; };
writeonly buffer Y { NUMBER y[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < x.length()) y[i] = SCALE * x[i];
}
