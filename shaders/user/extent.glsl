{# What the kernels that fill textures share. A cube's faces count as layers. #}
{% macro extent(name) -%}
{% if texture.form == "Cube" -%}
{{ "imageSize(%s) * ivec3(1, 1, 6)" % name if texture.layered else "ivec3(imageSize(%s), 6)" % name }}
{%- else -%}
ivec3(imageSize({{ name }}){{ ", 1" * (3 - texture.dimensions) }})
{%- endif %}
{%- endmacro %}
