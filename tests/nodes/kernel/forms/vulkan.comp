#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint GROUP = 4;
layout(constant_id = 1) const float GAIN = 1.0;
layout(set = 0, binding = 0) readonly buffer X { float x[]; };
layout(set = 1, binding = 0) writeonly buffer Y { float y[]; };
layout(push_constant, std430) uniform Push {
    float taps[2];
    layout(offset = 8) uint count;
} push;

void main() {
    uint i = gl_WorkGroupID.x * GROUP + gl_LocalInvocationID.x;
    if (i < push.count) y[i] = GAIN * x[i] * push.taps[1] + push.taps[0];
}
