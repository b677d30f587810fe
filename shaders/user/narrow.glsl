{# What 8-bit and 16-bit numbers need when they are held in 32 bits. See user/text/narrow.py. #}
{% include "user/half.glsl" %}
int kw_signed(uint x) { return int(x); }
int kw_signed(int x) { return x; }
float kw_float16BitsToFloat(uint bits) { return unpackHalf2x16(bits & 0xffffu).x; }
uint kw_float16BitsToUint(float x) { return packHalf2x16(vec2(kw_half(x), 0.0)); }
{# Mesa 22 crashes on a subscript of a vector parameter, if a uniform's swizzle is passed for it. #}
{% macro each(function, size, parts=(".x", ".y", ".z", ".w")) -%}
{% for part in parts[:size] %}{{ function }}(x{{ part }}){{ "" if loop.last else ", " }}{% endfor %}
{%- endmacro %}
{% for n in (2, 3, 4) %}
ivec{{ n }} kw_signed(uvec{{ n }} x) { return ivec{{ n }}(x); }
ivec{{ n }} kw_signed(ivec{{ n }} x) { return x; }
vec{{ n }} kw_half(vec{{ n }} x) { return vec{{ n }}({{ each("kw_half", n) }}); }
vec{{ n }} kw_float16BitsToFloat(uvec{{ n }} x) { return vec{{ n }}({{ each("kw_float16BitsToFloat", n) }}); }
uvec{{ n }} kw_float16BitsToUint(vec{{ n }} x) { return uvec{{ n }}({{ each("kw_float16BitsToUint", n) }}); }
{% for columns in (2, 3, 4) %}
{% set matrix = "mat%dx%d" % (columns, n) %}
{{ matrix }} kw_half({{ matrix }} x) { return {{ matrix }}({{ each("kw_half", columns, ("[0]", "[1]", "[2]", "[3]")) }}); }
{% endfor %}
{% endfor %}
uint kw_packFloat2x16(vec2 x) { return packHalf2x16(kw_half(x)); }
vec2 kw_unpackFloat2x16(uint x) { return unpackHalf2x16(x); }
{% for scalar, vector in (("int", "ivec"), ("uint", "uvec")) %}
{{ scalar }} kw_pack16({{ vector }}2 x) { return bitfieldInsert(x.x, x.y, 8, 24); }
{{ scalar }} kw_pack32({{ vector }}2 x) { return bitfieldInsert(x.x, x.y, 16, 16); }
{{ scalar }} kw_pack32({{ vector }}4 x) { return kw_pack32({{ vector }}2(kw_pack16(x.xy), kw_pack16(x.zw))); }
{{ vector }}2 kw_unpack16({{ scalar }} x) { return {{ vector }}2(bitfieldExtract(x, 0, 16), x >> 16); }
{{ vector }}2 kw_unpack8_of_16({{ scalar }} x) { return {{ vector }}2(bitfieldExtract(x, 0, 8), bitfieldExtract(x, 8, 8)); }
{{ vector }}4 kw_unpack8({{ scalar }} x) { return {{ vector }}4(kw_unpack8_of_16(x), kw_unpack8_of_16(x >> 16)); }
{% endfor %}
