#version 430
// Starts a path for each sample of each pixel, and queues them all.
#include "camera.glsl"
#include "lib/queue.glsl"
layout(local_size_x = 128) in;

writeonly buffer Paths { Path paths[]; };
uniform int width = 1;
uniform int height = 1;
uniform int seed = 0;

void main() {
    int id = int(gl_GlobalInvocationID.x);
    bool exists = id < paths.length();
    if (exists) paths[id] = from_camera(uint(id), ivec2(width, height), uint(seed));
    kw_queue_push_group(ACTIVE, exists, id);
}
