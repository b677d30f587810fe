// A thread makes {{ rows }} outputs of one column. Nearly all points have every tap within x, or lie
// clear outside it in a constant mode. Those take a way with no branch, so that the loads of all
// the thread's outputs are under way together, and the rest are left to `value_at`.
{% set before = taps // 4 %}
{% macro inner_sum(axis, place) -%}
{% if axis == axes -%}
load_x({{ place }})
{%- else -%}
{% set step = cell if axis == axes - 1 else "steps[%d]" % axis -%}
{% call(tap) weighted("weights%d" % axis) %}{{ inner_sum(axis + 1, "%s + %d * %s" % (place, tap, step) if tap else place) }}{% endcall %}
{%- endif %}
{%- endmacro %}

// The value at the point `start` + `t`, which is right if it is `settled`.
{{ type }} quick_value(vec3 start, vec3 t, int channel, out bool settled) {
    bool within = true, beyond = false;
    int place = channel;
{% for a in range(axes) %}
    float last{{ a }} = float(lengths[{{ a }}] - 1);
    within = within && start[{{ a }}] >= {{ before }}.0 && start[{{ a }}] < last{{ a }} - {{ before }}.0;
{% if modes[a] == "constant" %}
    beyond = beyond || start[{{ a }}] < (SLACK > 0.0 ? -1.0 : 0.0) || start[{{ a }}] > last{{ a }};
{% endif %}
{% set to_first = "+ int(t[%d] >= 0.5)" % a if taps == 1 else "- %d" % before %}
    place += (int(start[{{ a }}]) {{ to_first }}) * steps[{{ a }}];
    vec4 weights{{ a }} = spline_weights(t[{{ a }}]);
{% endfor %}
    place = within ? place : 0;
    settled = within || beyond;
    precise {{ type }} value = {{ inner_sum(0, "place") }};
    return within ? value : load_cval(0);
}

void main() {
    const int APART = int(gl_WorkGroupSize.y), ROWS = {{ rows }};
    const vec3 MARGINS = vec3{{ (margins + (0, 0))[:3] }};
    int across = int(kw_global_id.x), slice = int(kw_global_id.z), pitch = grid.x * {{ cell }};
    int top = int(kw_group_id.y) * APART * ROWS + int(gl_LocalInvocationID.y);
    if (across >= pitch || slice >= grid.z) return;
    int column = across / {{ cell }}, channel = across - column * {{ cell }};

    // Each point is `origin` plus one of `points`.
    vec3 points[ROWS], whole, part;
{% if affine %}
    locate(0, ivec3(slice, top, column), whole, part);
    precise vec3 origin = floor(whole + part), first = (whole - origin) + part;
    vec3 way = downwards();
{% for row in range(rows) %}
    points[{{ row }}] = fma(vec3({{ row }} * APART), way, first);
{% endfor %}
{% else %}
    const vec3 origin = vec3(0.0);
    int line;
{% for row in range(rows) %}
    line = slice * grid.y + min(top + {{ row }} * APART, grid.y - 1);
    locate(line * grid.x + column, ivec3(0), points[{{ row }}], part);
{% endfor %}
{% endif %}

    {{ type }} values[ROWS];
    bool settled[ROWS];
{% for row in range(rows) %}
    whole = floor(points[{{ row }}]);
    part = points[{{ row }}] - whole;
    values[{{ row }}] = quick_value(origin + MARGINS + whole, part, channel, settled[{{ row }}]);
{% endfor %}

    int i = (slice * grid.y + top) * pitch + across;
    uint left = 0u;
{% for row in range(rows) %}
    if (top + {{ row }} * APART < grid.y) {
        if (settled[{{ row }}]) store_result(i + {{ row }} * APART * pitch, values[{{ row }}]);
        else left |= {{ 2 ** row }}u;
    }
{% endfor %}
    for (; left != 0u; left &= left - 1u) {
        int down = findLSB(left) * APART;
        store_result(i + down * pitch, value_at(ivec3(slice, top + down, column), channel));
    }
}
