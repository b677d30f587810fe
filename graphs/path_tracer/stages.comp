#version 430
// The stages of a bounce, each the `entry` of one node. A thread takes one path from its stage's
// queue. Threads past the end of the queue get -1, and stay for the workgroup's pushes.
#include "transport.glsl"
#include "lib/queue.glsl"
layout(local_size_x = 128) in;

buffer Paths { Path paths[]; };

int take(int number) {
    return kw_queue_take(number, int(gl_GlobalInvocationID.x));
}

// Sorts the paths by what they hit, so that a workgroup of the next stages shades one material.
void intersect_stage() {
    int id = take(ACTIVE), material = SKY;
    if (id != -1) material = intersect(paths[id]);
    kw_queue_push_group(material, material != SKY && material != LAMP, id);
}

// A path may join two queues here, so the push is made in its steps, with one reservation for both.
void diffuse_stage() {
    int id = take(DIFFUSE), onward = -1, shadow = -1;
    kw_queue_begin();
    if (id != -1) {
        if (shade_diffuse(paths[id])) onward = kw_queue_ticket(ACTIVE);
        if (has_shadow_ray(paths[id])) shadow = kw_queue_ticket(SHADOW);
    }
    kw_queue_reserve();
    kw_queue_write(ACTIVE, kw_queue_slot(ACTIVE, onward), id);
    kw_queue_write(SHADOW, kw_queue_slot(SHADOW, shadow), id);
}

void metal_stage() {
    int id = take(METAL);
    kw_queue_push_group(ACTIVE, id != -1 && shade_metal(paths[id]), id);
}

void glass_stage() {
    int id = take(GLASS);
    kw_queue_push_group(ACTIVE, id != -1 && shade_glass(paths[id]), id);
}

void shadow_stage() {
    int id = take(SHADOW);
    if (id != -1) cast_shadow_ray(paths[id]);
}
