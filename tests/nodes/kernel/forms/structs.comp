#version 430
layout(local_size_x = 4) in;
struct Spin { mat2x3 frame; bool active_; };
struct Body { vec3 position; float mass; vec3 velocity; Spin spin; uint tags[2]; };
layout(std140) buffer Bodies { Body bodies[]; };
uniform float step_ = 0.5;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= bodies.length()) return;
    bodies[i].position += step_ * bodies[i].velocity;
    bodies[i].mass = bodies[i].spin.frame[1][2];
    bodies[i].spin.active_ = !bodies[i].spin.active_;
    bodies[i].tags[1] += 1u;
}
