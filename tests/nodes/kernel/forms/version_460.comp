#version 460 core
layout(local_size_x = 8) in;
readonly buffer X { float x[]; };
layout(binding = 3, offset = 8) uniform atomic_uint total;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (anyInvocation(true) && i < x.length()) atomicCounterAdd(total, uint(x[i]));
}
