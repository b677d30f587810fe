#version 430
// Copies or clears a range. On NVIDIA the driver's own calls go to another engine, and changing
// over took 0.03 ms longer than this launch.
layout(local_size_x = 256) in;
layout(std430, binding = 0) writeonly restrict buffer Target { uvec4 target[]; };
{% if copies %}
layout(std430, binding = 1) readonly restrict buffer Source { uvec4 source[]; };
{% endif %}
{% if proves %}
// As receipt.comp, which spares a download that launch.
layout(location = 0) uniform uint number;
layout(std430, binding = 2) writeonly buffer Receipts { uint receipts[]; };
{% endif %}

void main() {
{% if proves %}
    if (gl_GlobalInvocationID.x == 0u) receipts[number % uint(receipts.length())] = number;
{% endif %}
    uint threads = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    for (uint i = gl_GlobalInvocationID.x; i < uint(target.length()); i += threads) {
        target[i] = {{ "source[i]" if copies else "uvec4(0u)" }};
    }
}
