#version 430
layout(local_size_x = 256) in;

layout(std430) readonly buffer X { float x[]; };
layout(std430) writeonly buffer Y { float y[]; };
uniform float gain = 2.0;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= y.length()) return;

    y[i] = gain * x[i];
}
