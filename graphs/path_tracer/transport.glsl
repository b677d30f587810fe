// How light travels: one function for each stage. Those that give a bool say if the path goes on.
#include "camera.glsl"

readonly buffer Scene { Sphere spheres[]; };

const float NEAR = 1e-3, FAR = 1e9, PI = 3.14159265, GLASS_INDEX = 1.5;
const int SURE_BOUNCES = 4, MOST_BOUNCES = 60;

float distance_to(Sphere sphere, vec3 origin, vec3 direction) {
    vec3 offset = sphere.center - origin;
    float along = dot(offset, direction);
    vec3 across = offset - along * direction;
    float inside = sphere.radius * sphere.radius - dot(across, across);
    if (inside < 0.0) return FAR;
    float near = along - sqrt(inside), far = along + sqrt(inside);
    return near > 0.0 ? near : far > 0.0 ? far : FAR;
}

vec3 outward(Path path) {
    return normalize(path.origin - spheres[path.sphere].center);
}

// Moves the path to the nearest surface, and gives its material.
int intersect(inout Path path) {
    float nearest = FAR;
    for (int i = 0; i < spheres.length(); i++) {
        float away = distance_to(spheres[i], path.origin, path.direction);
        if (away < nearest) {
            nearest = away;
            path.sphere = i;
        }
    }
    path.origin += nearest * path.direction;
    path.bounces++;
    Sphere hit = spheres[path.sphere];
    if (hit.material == SKY || (hit.material == LAMP && path.lamp_sampled == 0)) {
        float height = sqrt(max(path.direction.y, 0.0));
        path.radiance += path.throughput * mix(hit.color, hit.second, height);
    }
    return hit.material;
}

// The direction at this cosine to an axis, and this fraction of a turn around it.
vec3 around(vec3 axis, float cosine, float turn) {
    vec3 side = normalize(cross(axis, abs(axis.x) < 0.5 ? vec3(1, 0, 0) : vec3(0, 1, 0)));
    vec3 across = cos(2.0 * PI * turn) * side + sin(2.0 * PI * turn) * cross(axis, side);
    return cosine * axis + sqrt(max(1.0 - cosine * cosine, 0.0)) * across;
}

// Sends the path on from just off the surface. Russian roulette ends dim paths early, and makes up
// for them by brightening those that survive.
bool leave(inout Path path, vec3 direction, vec3 color, float chance) {
    vec3 normal = outward(path);
    path.origin += (dot(direction, normal) < 0.0 ? -NEAR : NEAR) * normal;
    path.direction = normalize(direction);
    path.throughput *= color;
    if (path.bounces <= SURE_BOUNCES) return true;
    float survival = min(max(path.throughput.r, max(path.throughput.g, path.throughput.b)), 1.0);
    if (chance >= survival || path.bounces >= MOST_BOUNCES) return false;
    path.throughput /= survival;
    return true;
}

// Also aims a shadow ray at a point in the cone that the lamp fills.
bool shade_diffuse(inout Path path) {
    Sphere sphere = spheres[path.sphere], lamp = spheres[0];
    ivec2 square = ivec2(floor(path.origin.xz));
    vec3 color = ((square.x ^ square.y) & 1) == 0 ? sphere.color : sphere.second;
    vec3 normal = outward(path), offset = lamp.center - path.origin;
    vec4 chance = dice(path);

    float cone = 1.0 - sqrt(max(1.0 - lamp.radius * lamp.radius / dot(offset, offset), 0.0));
    path.to_lamp = around(normalize(offset), 1.0 - cone * chance.x, chance.y);
    path.lamp_distance = dot(offset, path.to_lamp);
    float share = 2.0 * cone * max(dot(normal, path.to_lamp), 0.0);
    path.from_lamp = path.throughput * color * lamp.color * share;
    path.lamp_sampled = 1;

    // The low bits of one number are as good as a fifth.
    float roulette = fract(4096.0 * chance.x);
    return leave(path, around(normal, sqrt(1.0 - chance.z), chance.w), color, roulette);
}

bool shade_metal(inout Path path) {
    Sphere sphere = spheres[path.sphere];
    vec3 normal = outward(path);
    vec4 chance = dice(path);
    vec3 blur = sphere.roughness * around(normal, 2.0 * chance.x - 1.0, chance.y);
    vec3 direction = reflect(path.direction, normal) + blur;
    // Turning a ray back out, rather than ending it, loses no light.
    if (dot(direction, normal) < 0.0) direction = reflect(direction, normal);
    path.lamp_sampled = 0;
    return leave(path, direction, sphere.color, chance.z);
}

bool shade_glass(inout Path path) {
    bool entering = dot(path.direction, outward(path)) < 0.0;
    vec3 normal = entering ? outward(path) : -outward(path);
    float ratio = entering ? 1.0 / GLASS_INDEX : GLASS_INDEX;
    vec3 bent = refract(path.direction, normal, ratio);
    vec4 chance = dice(path);
    // Fresnel's equations. Where all light is reflected, `bent` is zero and they give 1.
    float before = max(-dot(path.direction, normal), 1e-6), after = -dot(bent, normal);
    vec2 first = vec2(ratio * before, before), second = vec2(after, ratio * after);
    vec2 waves = (first - second) / (first + second);
    path.lamp_sampled = 0;
    if (chance.x < 0.5 * dot(waves, waves)) {
        return leave(path, reflect(path.direction, normal), vec3(1.0), chance.y);
    }
    return leave(path, bent, spheres[path.sphere].color, chance.y);
}

bool has_shadow_ray(Path path) {
    return path.from_lamp != vec3(0.0);
}

void cast_shadow_ray(inout Path path) {
    for (int i = 1; i < spheres.length(); i++) {
        if (distance_to(spheres[i], path.origin, path.to_lamp) < path.lamp_distance) return;
    }
    path.radiance += path.from_lamp;
}
