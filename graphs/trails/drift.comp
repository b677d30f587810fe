#version 430
// What was bright lingers: it rises, curls, shifts in hue and fades, under the new frame.
layout(local_size_x = 16, local_size_y = 16) in;

uniform sampler2D frame;
uniform sampler2D trail;
layout(rgba32f) writeonly uniform image2D drifted;

uniform float linger = 0.95;
uniform float wind = 1.0;
uniform float time = 0.0;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, imageSize(drifted)))) return;
    vec2 place = (vec2(at) + 0.5) / vec2(imageSize(drifted));
    vec2 eddy = vec2(sin(17.0 * place.y + 2.0 * time) + 0.5 * sin(41.0 * place.y + 23.0 * place.x),
                     sin(23.0 * place.x - 1.5 * time));
    vec3 old = textureLod(trail, place + wind * (vec2(0.0, 0.008) + 0.002 * eddy), 0.0).rgb;
    old = linger * mix(old, old.gbr, 0.025);
    vec3 now = textureLod(frame, place, 0.0).rgb;
    imageStore(drifted, at, vec4(max(old, now), 1.0));
}
