#version 310 es
#extension GL_OES_shader_image_atomic : require
precision highp float;
precision highp image2D;
layout(local_size_x = 4, local_size_y = 4) in;
layout(r32f, binding = 0) readonly uniform highp image2D x;
layout(r32f, binding = 1) writeonly uniform highp image2D y;

void main() {
    mediump ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(y, at, 2.0 * imageLoad(x, at));
}
