#version 430
// The flow carries the ink, which slowly fades. The jets and the mouse add more.
layout(local_size_x = 16, local_size_y = 16) in;

#include "stirring.glsl"

uniform sampler2D ink;
layout(rgba32f) writeonly uniform image2D carried;

const vec3 COLORS[JETS] = vec3[](vec3(1.6, 0.07, 0.2), vec3(0.03, 0.45, 1.6), vec3(1.6, 0.6, 0.03));

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, imageSize(carried)))) return;
    vec2 place = (vec2(at) + 0.5) / vec2(imageSize(carried));
    vec3 color = 0.99 * textureLod(ink, upstream(place), 0.0).rgb;
    for (int jet = 0; jet < JETS; jet++) {
        color = mix(color, COLORS[jet], jets * blob(place, jet_place(jet), 0.02));
    }
    vec3 hue = 0.5 + 0.5 * cos(0.8 * time + vec3(0.0, 2.1, 4.2));
    color = mix(color, 2.0 * hue * hue, 0.5 * stirred(place) * stirred(place));
    imageStore(carried, at, vec4(color, 1.0));
}
