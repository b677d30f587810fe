{% from "user/extent.glsl" import extent with context %}
#version 430
// Copies a buffer's 32-bit numbers into a texture, or back. The image unit converts the format.
layout(local_size_x = 32, local_size_y = 8) in;
layout({{ texture.format }}, binding = {{ unit }}) uniform {{ prefix }}image{{ texture.suffix }} texels;
layout(std430, binding = 0) buffer Numbers { {{ number }} numbers[]; };

void main() {
    ivec3 at = ivec3(gl_GlobalInvocationID);
    ivec3 size = {{ extent("texels") }};
    if (any(greaterThanEqual(at, size))) return;
    int first = ((at.z * size.y + at.y) * size.x + at.x) * {{ channels }};
{% set place = "at." ~ "xyz"[: texture.dimensions] %}
{% if fills %}
    {{ prefix }}vec4 texel = {{ prefix }}vec4(0);
{% for channel in range(channels) %}
    texel[{{ channel }}] = numbers[first + {{ channel }}];
{% endfor %}
    imageStore(texels, {{ place }}, texel);
{% else %}
    {{ prefix }}vec4 texel = imageLoad(texels, {{ place }});
{% for channel in range(channels) %}
    numbers[first + {{ channel }}] = texel[{{ channel }}];
{% endfor %}
{% endif %}
}
