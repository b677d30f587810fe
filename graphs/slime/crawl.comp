#version 430
// Each cell of the mould smells three places ahead, turns to the strongest, and takes a step.
// After Jeff Jones, "Characteristics of pattern formation and evolution in approximations of
// Physarum transport networks" (2010).
layout(local_size_x = 256) in;

buffer Cells { vec4 cells[]; };  // x and y from 0 to 1, and the heading in turns.
uniform sampler2D scent;
buffer Visits { uint visits[]; };  // Whole numbers add up alike in any order.

uniform float reach = 9.0;
uniform float turn = 0.07;
uniform float mouse_x = 0.5, mouse_y = 0.5;
uniform bool down = false;

vec2 heading(float turns) { return vec2(cos(6.2831853 * turns), sin(6.2831853 * turns)); }

float smell(vec2 place, float turns, vec2 size) {
    place += reach * heading(turns) / size;
    float food = down ? 600.0 * exp(-4.0 * distance(place, vec2(mouse_x, mouse_y))) : 0.0;
    return texelFetch(scent, min(ivec2(fract(place) * size), ivec2(size) - 1), 0).r + food;
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= cells.length()) return;
    vec2 size = vec2(textureSize(scent, 0)), place = cells[i].xy;
    float way = cells[i].z, pace = 0.6 + cells[i].w;

    float left = smell(place, way - 0.08, size), right = smell(place, way + 0.08, size);
    if (smell(place, way, size) < max(left, right)) way += left > right ? -turn : turn;
    // A wobble, taken from the low digits of its place, keeps it exploring.
    way += 0.05 * (fract(977.0 * (place.x + place.y)) - 0.5);

    place = fract(place + pace * heading(way) / size);
    cells[i].xyz = vec3(place, fract(way));
    ivec2 pixel = min(ivec2(place * size), ivec2(size) - 1);
    atomicAdd(visits[pixel.y * int(size.x) + pixel.x], 1u);
}
