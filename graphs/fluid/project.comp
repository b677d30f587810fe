#version 430
// The pressure pushes back, so that the fluid neither piles up nor thins out.
layout(local_size_x = 16, local_size_y = 16) in;

uniform sampler2D flow;
uniform sampler2D pressure;
layout(rgba32f) writeonly uniform image2D projected;

float pressure_at(ivec2 at) {
    return texelFetch(pressure, clamp(at, ivec2(0), textureSize(pressure, 0) - 1), 0).r;
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, imageSize(projected)))) return;
    vec2 slope = 0.5 * vec2(pressure_at(at + ivec2(1, 0)) - pressure_at(at - ivec2(1, 0)),
                            pressure_at(at + ivec2(0, 1)) - pressure_at(at - ivec2(0, 1)));
    imageStore(projected, at, vec4(texelFetch(flow, at, 0).xy - slope, pressure_at(at), 0.0));
}
