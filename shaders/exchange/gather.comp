#version 430
// Another library's array, with any strides, becomes a buffer: in C order, and in 32 or 64 bits.
layout(local_size_x = 256) in;
{% set element = "uvec2" if size == 8 else "uint" %}
layout(std430, binding = 0) writeonly restrict buffer Target {
    {{ "float" if kind == "narrowed" else element }} target[];
};
layout(std430, binding = 1) readonly restrict buffer Source { {{ element }} source[]; };

uniform uint count;
uniform int first;
// The size and the stride of each axis.
uniform ivec2 axes[{{ rank }}];

{% if kind == "narrowed" %}
// For each column: its least and greatest value, as integers in the same order, and whether any
// value was rounded.
layout(std430, binding = 2) restrict buffer Status { int status[]; };
uniform uint columns;

float narrowed(uvec2 bits, uint column) {
    precise double wide = packDouble2x32(bits);
    precise float value = float(wide);
    if (isnan(value)) return value;
    int key = floatBitsToInt(value);
    if (key < 0) key ^= 0x7FFFFFFF;
    // A stale read costs only a needless atomic.
    uint at = 3u * column;
    if (key < status[at]) atomicMin(status[at], key);
    if (key > status[at + 1u]) atomicMax(status[at + 1u], key);
    if (status[at + 2u] == 0 && unpackDouble2x32(double(value)) != bits) status[at + 2u] = 1;
    return value;
}
{% elif size < 4 %}
#include "packing/elements.glsl"

uint widened(int at) {
    uint word = source[at / {{ 4 // size }}];
    {% if kind == "bfloat16" %}
    return kw_unpack_uint16(word, at) << 16;
    {% else %}
    return kw_unpack_{{ kind }}(word, at);
    {% endif %}
}
{% endif %}

void main() {
    uint threads = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    for (uint i = gl_GlobalInvocationID.x; i < count; i += threads) {
        uint rest = i;
        int at = first;
        for (int axis = {{ rank - 1 }}; axis > 0; axis--) {
            at += int(rest % uint(axes[axis].x)) * axes[axis].y;
            rest /= uint(axes[axis].x);
        }
        at += int(rest) * axes[0].y;
        {% if kind == "narrowed" %}
        target[i] = narrowed(source[at], i % columns);
        {% else %}
        target[i] = {{ "widened(at)" if size < 4 else "source[at]" }};
        {% endif %}
    }
}
