{# The frame around a user's shader. #}
#version {{ version }}
{% for extension in extensions %}
#extension {{ extension }} : enable
{% endfor %}
layout(local_size_x = {{ local[0] }}, local_size_y = {{ local[1] }}, local_size_z = {{ local[2] }}) in;

layout(std140, binding = {{ launch_block }}) uniform KwLaunch {
    uvec4 kw_first_group;
    uvec4 kw_launch_groups;
    uvec3 kw_print_thread;
    uint kw_two;
{% for binding in lengths %}
    ivec4 kw_length{{ binding }};
{% endfor %}
{% if checks and checks.sites %}
    uvec4 kw_bits[{{ checks.covered | length + 1 }}];
{% endif %}
};

// A launch past the device's limit runs in parts, and each part sees the ids of the whole.
#define kw_WorkGroupID (gl_WorkGroupID + kw_first_group.xyz)
#define kw_GlobalInvocationID (gl_GlobalInvocationID + kw_first_group.xyz * gl_WorkGroupSize)
#define kw_NumWorkGroups {{ "gl_NumWorkGroups" if indirect else "kw_launch_groups.xyz" }}
{% if narrow %}

{% include "user/narrow.glsl" %}
{% endif %}
{% if is_marked %}
// What a front end left for the debugger does nothing by itself.
#define kw_see(number)
#define kw_point(number)
{% endif %}
{% if checks %}

{% include "user/checks.glsl" %}
{% endif %}

{{ framing.before }}{{ loose_block }}
{{ body }}{{ framing.after }}

void main() {
{% if framing.is_hooked %}
    kw_start();
    {{ entry }}();
    kw_finish();
{% else %}
    {{ entry }}();
{% endif %}
{% if checks and checks.watch_loops %}

    // Once llvmpipe's budget of iterations is spent, every loop ends after one pass.
    uint kw_passes = 0u;
    for (uint kw_pass = 0u; kw_pass < kw_two; kw_pass++) {
        kw_passes = kw_passes * kw_two + 1u;
    }
    if (kw_passes != 3u) kw_report[0] = 1u;
{% endif %}
}
