{# What stands before a shader that codegen/emulation.py has rewritten. #}
#version {{ version }}
{% for extension in extensions %}
#extension {{ extension }} : require
{% endfor %}
{{ title | join }}

{% include "emulation/types.glsl" %}

{{ body }}
