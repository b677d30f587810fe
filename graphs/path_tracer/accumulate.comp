#version 430
// Adds each pixel's paths to its running sum. The fourth channel counts them.
#include "types.glsl"
layout(local_size_x = 128) in;

buffer Film { vec4 film[]; };
readonly buffer Paths { Path paths[]; };

void main() {
    int pixel = int(gl_GlobalInvocationID.x);
    if (pixel >= film.length()) return;
    for (int id = pixel; id < paths.length(); id += film.length()) {
        film[pixel] += vec4(paths[id].radiance, 1.0);
    }
}
