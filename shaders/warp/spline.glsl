// The value of x between its elements, and the launch that writes it for every output.
//
// The including file defines `locate(point, at, whole, part)`, which says where in x an output lies
// as the sum of two vectors, so that a fraction keeps its digits far from the origin. It also
// defines SLACK: how far beyond an end, as a part of the axis, rounding may have taken a point. If it
// sets `affine`, it defines `downwards()`: the way in x from any output to the one below it.
{% set axes = modes | length %}
{% set fades = "constant" in extensions %}

vec4 spline_weights(float t) {
    float u = 1.0 - t;
{% if taps == 4 %}
    vec2 ends = vec2(u * u * u, t * t * t) * (1.0 / 6.0);
    return vec4(ends.x, fma(vec2(3.0), ends.yx, fma(-vec2(t, u), vec2(t, u), vec2(2.0 / 3.0))), ends.y);
{% else %}
    return vec4(u, t, 0.0, 0.0);
{% endif %}
}

{% for axis in range(axes) %}
{% set mode, extension = modes[axis], extensions[axis] %}
// An element of axis {{ axis }} that may lie beyond its ends, or -1 for cval.
int brought_in{{ axis }}(int i) {
{% if extension == "constant" %}
    return uint(i) < uint(lengths[{{ axis }}]) ? i : -1;
{% else %}
    return kw_{{ extension }}(i, lengths[{{ axis }}]);
{% endif %}
}

// The places in x of the elements around a coordinate, and their weights. False if it has none.
bool around{{ axis }}(float whole, float part, out ivec4 places, out vec4 weights) {
    const int n = lengths[{{ axis }}];
    precise float below = floor(whole), rest = (whole - below) + part;
    precise float t = rest - floor(rest), start = below + floor(rest);
    bool found = (floatBitsToUint(start) & 0x7f800000u) != 0x7f800000u;
    int cell = int(clamp(start, -1e9, 1e9)) + {{ margins[axis] }};
    int first = cell{{ {1: " + int(t >= 0.5)", 2: "", 4: " - 1"}[taps] }};
    places = first + ivec4(0, 1, 2, 3);
    if (cell < {{ taps // 4 }} || cell >= n - {{ 1 + taps // 4 }}) {
{% if mode == "constant" %}
        float beyond = cell < 0 ? float(-1 - cell) + (1.0 - t) : float(cell - (n - 1)) + t;
        found = found && beyond <= SLACK * float(n) && (SLACK > 0.0 || cell >= 0);
        if (!found) return false;
{% elif mode == "wrap" %}
        if (cell < 0 || cell > n - 1 || (cell == n - 1 && t > 0.0)) {
            int within = kw_wrap(cell, max(n - 1, 1));
            places += (cell < 0 && within == 0 && t == 0.0 ? n - 1 : within) - cell;
        }
{% elif taps == 1 and extension in ("mirror", "reflect") %}
        // Halfway between two elements the later one wins, in a mirror image too. SciPy makes an
        // exception just beyond the last.
        int own = brought_in{{ axis }}(cell);
        bool excepted = {{ "own == n - 1 && cell >= 0" if extension == "mirror" else "false" }};
        if (t == 0.5 && own > brought_in{{ axis }}(first) && !excepted) places.x = cell;
{% endif %}
{% for tap in range(taps) %}
        places[{{ tap }}] = brought_in{{ axis }}(places[{{ tap }}]);
{% endfor %}
    }
    places *= steps[{{ axis }}];
    weights = spline_weights(t);
    return found;
}
{% endfor %}

{{ type }} element(ivec3 places, int channel) {
{% if fades %}
    if ((places.x | places.y | places.z) < 0) return load_cval(0);
{% endif %}
    return load_x(places.x + places.y + places.z + channel);
}

{# The sum of the caller's value at each tap, times its weight. #}
{% macro weighted(weights) -%}
{% for tap in range(taps - 1, 0, -1) %}fma({{ type }}({{ weights }}[{{ tap }}]), {{ caller(tap) }},
        {% endfor %}{{ "%s[0] * " % weights if taps > 1 }}{{ caller(0) }}{{ ")" * (taps - 1) }}
{%- endmacro %}
{% macro summed(places) -%}
{% if places | length == axes -%}
element(ivec3({{ (places + ["0", "0"])[:3] | join(", ") }}), channel)
{%- else -%}
{% set axis = places | length -%}
{% call(tap) weighted("weights[%d]" % axis) %}{{ summed(places + ["places[%d][%d]" % (axis, tap)]) }}{% endcall %}
{%- endif %}
{%- endmacro %}
// `at` is the output's slice, row and column.
{{ type }} value_at(ivec3 at, int channel) {
    vec3 whole, part;
    locate((at.x * grid.y + at.y) * grid.x + at.z, at, whole, part);
    ivec4 places[{{ axes }}];
    vec4 weights[{{ axes }}];
    bool found = true;
{% for a in range(axes) %}
    found = around{{ a }}(whole[{{ a }}], part[{{ a }}], places[{{ a }}], weights[{{ a }}]) && found;
{% endfor %}
    if (!found) return load_cval(0);
    precise {{ type }} value = {{ summed([]) }};
    return value;
}

{% if rows %}
{% include "warp/tiles.glsl" %}
{% else %}
void main() {
    KW_EACH(i) {
        int point = i / {{ cell }}, line = point / grid.x;
        ivec3 at = ivec3(line / grid.y, line % grid.y, point - line * grid.x);
        store_result(i, value_at(at, i - point * {{ cell }}));
    }
}
{% endif %}
