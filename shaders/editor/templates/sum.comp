#version 430
layout(local_size_x = 256) in;

layout(std430) readonly buffer X { float x[]; };
layout(std430) writeonly buffer Total { float total[]; };

shared float sums[gl_WorkGroupSize.x];

// One workgroup adds up all of x. Its size must be a power of two.
void main() {
    uint own = gl_LocalInvocationIndex;
    sums[own] = 0.0;
    for (uint i = own; i < x.length(); i += gl_WorkGroupSize.x) sums[own] += x[i];

    for (uint apart = gl_WorkGroupSize.x / 2u; apart > 0u; apart /= 2u) {
        barrier();
        if (own < apart) sums[own] += sums[own + apart];
    }
    if (own == 0u) total[0] = sums[0];
}
