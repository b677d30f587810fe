#version 430
// Two discs of stars on circular orbits around heavy cores, on their way to a close pass.
#include "body.glsl"
layout(local_size_x = 64) in;

readonly buffer Chance { vec3 chance[]; };
writeonly buffer Bodies { Body bodies[]; };
// How many have mass. The others only feel gravity, which costs far less.
uniform int heavy = 64;

const float CORE_MASS = 1.0, DISC_MASS = 0.05;

void main() {
    int i = int(gl_GlobalInvocationID.x);
    if (i >= bodies.length()) return;
    float home = float(i % 2), side = 2.0 * home - 1.0;
    Body body = Body(side * vec3(0.9, 2.0, 0.0), CORE_MASS, side * vec3(0.14, -0.3, 0.0), home);
    if (i >= 2) {
        float radius = 0.01 + 1.05 * chance[i].x, turn = 6.2831853 * chance[i].y;
        float height = 0.04 * (chance[i].z - 0.5);
        float tilt = 0.15 + 0.6 * home, inside = CORE_MASS + DISC_MASS * chance[i].x;
        float speed = radius * sqrt(inside / pow(radius * radius + SOFTENING * SOFTENING, 1.5));
        mat3 disc = mat3(1.0, 0.0, 0.0, 0.0, cos(tilt), sin(tilt), 0.0, -sin(tilt), cos(tilt));
        body.position += disc * vec3(radius * cos(turn), radius * sin(turn), height);
        body.velocity += disc * vec3(sin(turn), -cos(turn), 0.0) * speed;
        body.mass = i < heavy ? 2.0 * DISC_MASS / float(heavy) : 0.0;
    }
    bodies[i] = body;
}
