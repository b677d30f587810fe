#version 430
// Points for `splat`: each body as a streak that fades behind it, seen from above.
#include "body.glsl"
layout(local_size_x = 64) in;

readonly buffer Bodies { Body bodies[]; };
writeonly buffer Points { vec2 points[]; };
writeonly buffer Light { vec3 light[]; };

void main() {
    int i = int(gl_GlobalInvocationID.x), each = points.length() / bodies.length();
    if (i >= points.length()) return;
    Body body = bodies[i / each];
    float age = float(i % each) / float(each);
    points[i] = (body.position - 0.08 * age * body.velocity).xy;
    vec3 color = mix(vec3(1.0, 0.5, 0.2), vec3(0.3, 0.55, 1.0), body.home);
    light[i] = color * (1.0 - age) * (1.0 - age) / float(each);
}
