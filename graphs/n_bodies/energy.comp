#version 430
// Each body's kinetic energy, and its half of the potential energy of every pair that it is in.
#include "body.glsl"
layout(local_size_x = 64) in;

readonly buffer Bodies { Body bodies[]; };
writeonly buffer Energy { float energy[]; };

void main() {
    int i = int(gl_GlobalInvocationID.x);
    if (i >= bodies.length()) return;
    float well = 0.0;
    for (int j = 0; j < bodies.length() && bodies[j].mass > 0.0; j++) {
        vec3 offset = bodies[j].position - bodies[i].position;
        float inverse = inversesqrt(dot(offset, offset) + SOFTENING * SOFTENING);
        if (j != i) well += bodies[j].mass * inverse;
    }
    energy[i] = 0.5 * bodies[i].mass * (dot(bodies[i].velocity, bodies[i].velocity) - well);
}
