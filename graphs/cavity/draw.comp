#version 430
// Smears noise along the flow (line integral convolution), and colours it by speed.
layout(local_size_x = 16, local_size_y = 16) in;

uniform sampler2D u;
uniform sampler2D v;
layout(rgba32f) writeonly uniform image2D picture;
uniform int frame = 0;

const int STRIDES = 12;
const float STRIDE_PIXELS = 1.6;

// Places run from 0 to 1. Each component lies half a cell on from its texel's centre.
vec2 velocity(vec2 place) {
    vec2 half_cell = 0.5 / vec2(textureSize(u, 0));
    vec2 sampled = vec2(textureLod(u, place - vec2(half_cell.x, 0.0), 0.0).r,
                        textureLod(v, place - vec2(0.0, half_cell.y), 0.0).r);
    // The left wall and the lid have no texels, and nothing flows through them.
    return sampled * clamp(place / (2.0 * half_cell), 0.0, 1.0);
}

float noise(vec2 pixel) {
    uvec2 cell = uvec2(ivec2(pixel / 1.5));
    uint bits = cell.x * 0x9e3779b9u + cell.y * 0x85ebca6bu;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 13) * 0x297a2d39u;
    return float(bits >> 8) / 16777216.0 - 0.5;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec2 size = vec2(imageSize(picture));
    if (any(greaterThanEqual(vec2(pixel), size))) return;

    vec2 start = vec2(pixel) + 0.5;
    float streak = 0.0;
    for (int way = -1; way <= 1; way += 2) {
        vec2 at = start;
        for (int stride = 0; stride < STRIDES; stride++) {
            // A ripple in the weights travels downstream from frame to frame.
            float ripple = cos(0.25 * float(way * stride) + 0.5 * float(frame % 88));
            streak += noise(at) * (1.0 + 0.6 * ripple);
            vec2 flow = velocity(at / size);
            at += float(way) * STRIDE_PIXELS * flow / max(length(flow), 1e-12);
        }
    }
    float speed = sqrt(length(velocity(start / size)));
    vec3 color = mix(vec3(0.04, 0.07, 0.22), vec3(0.08, 0.55, 0.68), smoothstep(0.0, 0.42, speed));
    color = mix(color, vec3(1.0, 0.78, 0.35), smoothstep(0.38, 0.8, speed));
    color = mix(color, vec3(1.0, 0.35, 0.2), smoothstep(0.7, 1.0, speed));
    color *= 0.9 + 2.6 * streak / float(2 * STRIDES);
    imageStore(picture, pixel, vec4(clamp(color, 0.0, 1.0), 1.0));
}
