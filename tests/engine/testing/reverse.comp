#version 430
// Gives each element its own value back, by way of another thread's cell of shared memory.
layout(local_size_x = 4) in;
readonly buffer X { float x[]; };
writeonly buffer Y { float y[]; };
uniform float gain = 2.0;
shared float cells[gl_WorkGroupSize.x];

void main() {
    uint i = gl_GlobalInvocationID.x, own = gl_LocalInvocationID.x;
    uint mirrored = gl_WorkGroupSize.x - 1u - own, other = i - own + mirrored;
    if (other < x.length()) cells[mirrored] = x[other];
#ifndef NO_BARRIER
    barrier();
#endif
#ifndef NO_GUARD
    if (i >= y.length()) return;
#endif
    y[i] = gain * cells[own];
}
