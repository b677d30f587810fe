#version 430
// The flow carries itself along, its whirls are sharpened, and the jets and the mouse push it.
layout(local_size_x = 16, local_size_y = 16) in;

#include "stirring.glsl"

layout(rgba32f) writeonly uniform image2D pushed;
uniform float swirl = 0.2;

float curl(vec2 place, vec2 cell) {
    vec2 across = vec2(cell.x, 0.0), along = vec2(0.0, cell.y);
    return 0.5 * (textureLod(flow, place + across, 0.0).y - textureLod(flow, place - across, 0.0).y
                - textureLod(flow, place + along, 0.0).x + textureLod(flow, place - along, 0.0).x);
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, imageSize(pushed)))) return;
    vec2 cell = 1.0 / vec2(imageSize(pushed)), place = (vec2(at) + 0.5) * cell;
    vec2 from = upstream(place);
    vec2 velocity = 0.996 * textureLod(flow, from, 0.0).xy;

    // Vorticity confinement gives back the small whirls that sampling blurs away.
    vec2 across = vec2(cell.x, 0.0), along = vec2(0.0, cell.y);
    vec2 inward = vec2(abs(curl(from + across, cell)) - abs(curl(from - across, cell)),
                       abs(curl(from + along, cell)) - abs(curl(from - along, cell)));
    velocity += swirl * curl(from, cell) * vec2(inward.y, -inward.x) / (length(inward) + 1e-5);

    for (int jet = 0; jet < JETS; jet++) {
        vec2 aim = -heading(jet_angle(jet) + 0.25 + 0.4 * sin(1.3 * time + 2.0 * float(jet)));
        velocity = mix(velocity, 0.012 * aim, 0.5 * jets * blob(place, jet_place(jet), 0.03));
    }
    velocity = mix(velocity, vec2(mouse_dx, mouse_dy) * shape(), 0.8 * stirred(place));
    imageStore(pushed, at, vec4(velocity, texelFetch(flow, at, 0).z, 0.0));
}
