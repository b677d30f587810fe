#version 430
// A buffer's 32-bit values become elements of 8 or 16 bits. Each thread writes one word of them.
layout(local_size_x = 256) in;
layout(std430, binding = 0) writeonly restrict buffer Target { uint target[]; };
layout(std430, binding = 1) readonly restrict buffer Source {
    {{ "uvec4" if size == 1 else "uvec2" }} source[];
};

uniform uint count;

void main() {
    uint threads = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    for (uint i = gl_GlobalInvocationID.x; i < count; i += threads) {
        {% if half %}
        target[i] = packHalf2x16(uintBitsToFloat(source[i]));
        {% elif size == 2 %}
        target[i] = (source[i].x & 0xFFFFu) | source[i].y << 16;
        {% else %}
        uvec4 bytes = source[i] & 0xFFu;
        target[i] = bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
        {% endif %}
    }
}
