#version 430
layout(local_size_x = 16, local_size_y = 16) in;

layout(rgba32f) readonly uniform image2D source;
layout(rgba32f) writeonly uniform image2D result;
uniform float gain = 1.5;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(result)))) return;

    vec4 color = imageLoad(source, pixel);
    imageStore(result, pixel, vec4(gain * color.rgb, color.a));
}
