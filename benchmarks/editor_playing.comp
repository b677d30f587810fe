// Moving rings: a light shader, so that a frame's time is the editor's own.
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba32f) writeonly uniform image2D picture;
uniform float time;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(picture);
    if (any(greaterThanEqual(at, size))) return;
    float radius = length(vec2(at - size / 2)) / float(size.y);
    imageStore(picture, at, vec4(0.5 + 0.5 * cos(20.0 * radius - 3.0 * time + vec3(0, 2, 4)), 1));
}
