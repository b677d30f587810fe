#version 430
layout(local_size_x = 8) in;
readonly buffer Samples { vec2 line; float data[]; } x;
writeonly buffer Kept { uint count; vec3 rows[]; } y;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= x.data.length()) return;
    y.rows[i] = vec3(x.line.x * x.data[i] + x.line.y, i, 0.0);
    atomicAdd(y.count, 1u);
}
