#version 430
// One leapfrog step: drift for half the time, feel the pull of every body there, and drift again.
#include "body.glsl"
layout(local_size_x = 64) in;

readonly buffer Bodies { Body bodies[]; };
writeonly buffer Moved { Body moved[]; };
uniform float dt = 0.05;

void main() {
    int i = int(gl_GlobalInvocationID.x);
    if (i >= bodies.length()) return;
    Body body = bodies[i];
    body.position += 0.5 * dt * body.velocity;
    vec3 pull = vec3(0.0);
    for (int j = 0; j < bodies.length(); j++) {
        Body other = bodies[j];
        if (other.mass == 0.0) break;
        vec3 offset = other.position + 0.5 * dt * other.velocity - body.position;
        float inverse = inversesqrt(dot(offset, offset) + SOFTENING * SOFTENING);
        pull += other.mass * inverse * inverse * inverse * offset;
    }
    body.velocity += dt * pull;
    body.position += 0.5 * dt * body.velocity;
    moved[i] = body;
}
