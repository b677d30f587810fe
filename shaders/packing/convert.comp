#version 430
// Packs words into elements of 8 or 16 bits, or unpacks those. A thread takes four at a time.
{% set four = "uint" if dtype.itemsize == 1 else "uvec2" %}
layout(local_size_x = 256) in;
layout(std430, binding = 0) restrict buffer Wide { uvec4 wide[]; };
layout(std430, binding = 1) restrict buffer Narrow { {{ four }} narrow[]; };

#include "packing/elements.glsl"

void main() {
    uint threads = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    for (uint i = gl_GlobalInvocationID.x; i < uint(wide.length()); i += threads) {
{% if packs %}
        narrow[i] = kw_pack_{{ dtype.name }}(wide[i]);
{% else %}
        wide[i] = kw_unpack4_{{ dtype.name }}(narrow[i]);
{% endif %}
    }
}
