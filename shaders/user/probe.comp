#version 430
#extension GL_ARB_enhanced_layouts : enable
#extension GL_ARB_gpu_shader_int64 : enable
// Never launched. It uses every member of a block, so that the driver reports where each one lies.
layout(local_size_x = 1) in;

{% for struct in structs %}
{{ struct }}
{% endfor %}

layout({{ layout }}, binding = 0) {{ "buffer" if storage else "uniform" }} Probed {
{% for member in members %}
    {{ member }}
{% endfor %}
};

layout(std430, binding = 1) buffer Sink { float sink; };

void main() {
{% for read in reads %}
    sink += float({{ read }});
{% endfor %}
}
