#version 430
layout(local_size_x = 16, local_size_y = 16) in;

layout(rgba32f) writeonly uniform image2D picture;
uniform float rings = 6.0;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(picture);
    if (any(greaterThanEqual(pixel, size))) return;

    vec2 place = (vec2(pixel) - 0.5 * vec2(size)) / float(size.y);
    vec3 color = 0.5 + 0.5 * cos(6.2832 * rings * length(place) + vec3(0, 0.7, 1.4));
    imageStore(picture, pixel, vec4(color, 1));
}
