{# What the generator puts around every template's body. #}
#version {{ 450 if limits.subgroup else 430 }}
{% if int64 %}
#extension GL_ARB_gpu_shader_int64 : require
{% endif %}
{% for extension in extensions %}
{{ extension }}
{% endfor %}
// Kernel: {{ name }}

{% if int64 %}
#define KW_INT64 1
{% endif %}
{% if limits.software %}
#define KW_SOFTWARE 1
{% endif %}
#define KW_SUBGROUP {{ limits.subgroup }}
#define KW_THREADS {{ geometry.group_threads }}
#define KW_PER_THREAD {{ geometry.per_thread }}
#define KW_CELL {{ geometry.cell }}
#define KW_FLAT {{ geometry.flat | int }}
#define KW_INDIRECT {{ 1 if geometry.indirect else 0 }}

{% set x, y, z = geometry.local %}
layout(local_size_x = {{ x }}, local_size_y = {{ y }}, local_size_z = {{ z }}) in;

layout(std140, binding = 0) uniform Uniforms {
    uvec4 kw_first_group;
    uvec4 kw_launch_groups;
{% for member in uniforms.members %}
    {{ member }};
{% endfor %}
};
{% for array in uniforms.arrays %}
#define {{ array }}(i) {{ array }}_quads[(i) >> 2][(i) & 3]
{% endfor %}

{% for block in blocks %}
{% if block.name in fetched %}
layout(binding = {{ block.binding }}) uniform usamplerBuffer kw_texels_{{ block.name }};
#define kw_fetch_{{ block.name }}(i) {{ "uintBitsToFloat" if block.type in ("float", "vec4") else block.type }}(texelFetch(kw_texels_{{ block.name }}, int(i)){{ "" if block.type.endswith("4") else ".x" }})
{% else %}
layout(std430, binding = {{ block.binding }}) {{ (block.qualifiers ~ " buffer") | trim }} Block{{ loop.index0 }} { {{ block.type }} {{ block.name }}[]; };
{% endif %}
{% endfor %}
{% for image in images %}
layout({{ image.qualifiers }}, binding = {{ image.binding }}) {{ image.type }} {{ image.name }};
{% endfor %}

{{ library | trim }}
{% for function in functions %}

{{ function.signature }} {
{% for line in function.lines %}
    {{ line }}
{% endfor %}
}
{% endfor %}

{{ body | trim }}
