#version 430
// Builds the scene from the sliders. With color 0 and lamp 1 it is a white furnace: nothing
// absorbs and light of 1 comes from all sides, so every pixel must come to 1.
#include "types.glsl"
layout(local_size_x = 1) in;

writeonly buffer Scene { Sphere spheres[10]; };
uniform float color = 1.0;
uniform float lamp = 12.0;
uniform float lamp_angle = 0.0;

vec3 paint(float red, float green, float blue) {
    return mix(vec3(1.0), vec3(red, green, blue), color);
}

// A ball on the ground, which is itself a sphere.
const float GROUND = 200.0;
Sphere ball(float x, float z, float radius, int material, vec3 tint, float roughness) {
    vec3 center = normalize(vec3(x, GROUND, z)) * (GROUND + radius) - vec3(0.0, GROUND, 0.0);
    return Sphere(center, radius, tint, material, tint, roughness);
}

void main() {
    vec3 above = vec3(-6.0 * cos(lamp_angle), 6.0, 6.0 * sin(lamp_angle));
    vec3 glow = lamp * paint(1.0, 0.84, 0.62);
    spheres[0] = Sphere(above, 2.6, glow, LAMP, glow, 0.0);
    spheres[1] = Sphere(vec3(0.0), 1000.0, paint(0.55, 0.42, 0.36), SKY,
                        paint(0.0, 0.07, 0.36), 0.0);
    spheres[2] = Sphere(vec3(0.0, -GROUND, 0.0), GROUND, paint(0.7, 0.68, 0.64), DIFFUSE,
                        paint(0.12, 0.13, 0.16), 0.0);
    spheres[3] = ball(0.0, 0.0, 1.0, GLASS, vec3(1.0), 0.0);
    spheres[4] = ball(-2.15, -0.7, 1.0, DIFFUSE, paint(0.7, 0.04, 0.03), 0.0);
    spheres[5] = ball(2.15, -0.7, 1.0, METAL, paint(0.92, 0.92, 0.95), 0.0);
    spheres[6] = ball(-1.25, 1.6, 0.42, METAL, paint(0.95, 0.68, 0.25), 0.25);
    spheres[7] = ball(1.5, 1.7, 0.42, DIFFUSE, paint(0.05, 0.4, 0.55), 0.0);
    spheres[8] = ball(0.45, 2.3, 0.26, DIFFUSE, paint(0.85, 0.6, 0.08), 0.0);
    spheres[9] = ball(-2.5, 1.3, 0.3, GLASS, paint(0.6, 0.95, 0.7), 0.0);
}
