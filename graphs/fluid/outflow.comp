#version 430
// How much flows out of each cell, and the last pressure as a first guess at the next.
layout(local_size_x = 16, local_size_y = 16) in;

uniform sampler2D flow;
layout(r32f) writeonly uniform image2D outflow;
layout(r32f) writeonly uniform image2D guess;

// Beyond a wall the flow is mirrored, so that nothing passes through.
vec2 velocity(ivec2 at) {
    ivec2 inside = clamp(at, ivec2(0), textureSize(flow, 0) - 1);
    return texelFetch(flow, inside, 0).xy * (at == inside ? 1.0 : -1.0);
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, imageSize(outflow)))) return;
    float net = velocity(at + ivec2(1, 0)).x - velocity(at - ivec2(1, 0)).x
              + velocity(at + ivec2(0, 1)).y - velocity(at - ivec2(0, 1)).y;
    imageStore(outflow, at, vec4(0.5 * net));
    imageStore(guess, at, vec4(0.9 * texelFetch(flow, at, 0).z));
}
