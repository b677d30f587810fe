{# A KernelSpec's body, once for each element. The generator has declared NAME_in, NAME_out or
   NAME_both for each binding. #}
// The thread's element, and its coordinates on the first three axes.
int kw_index;
ivec3 kw_at;
{% if body and "kw_is_outside" in body %}

bool kw_is_outside(ivec3 offset) {
    return any(greaterThanEqual(uvec3(kw_at + offset), uvec3(kw_sizes)));
}
{% endif %}
{% for variable in variables if variable.binding.reads %}
{% set name, count, type = variable.binding.name, variable.binding.components, variable.type %}
{% set source = name ~ ("_both" if variable.in_place else "_in") %}

{{ type }} kw_read_{{ name }}(int i, ivec3 at) {
{% if variable.binding.image %}
    return imageLoad({{ source }}, at.yx).{{ "xyzw"[:count] }};
{% else %}
    return {{ type }}(
{% for k in range(count) %}
{% set place = "i" if count == 1 else "%d * i + %d" % (count, k) %}
        {{ "%s[%s]" % (source, place) if variable.in_place else "load_%s(%s)" % (source, place) }}{{ "," if not loop.last }}
{% endfor %}
    );
{% endif %}
}
{% if mode %}

{{ type }} {{ name }}_at(int first, int second, int third) {
    ivec3 at = kw_at + ivec3(first, second, third);
{% if mode == "constant" %}
    if (any(greaterThanEqual(uvec3(at), uvec3(kw_sizes)))) return {{ type }}(kw_outside);
{% else %}
    if (any(greaterThanEqual(uvec3(at), uvec3(kw_sizes)))) {
        for (int axis = 0; axis < 3; axis++) at[axis] = kw_{{ mode }}(at[axis], kw_sizes[axis]);
    }
{% endif %}
    ivec3 moved = (at - kw_at) * kw_steps;
    return kw_read_{{ name }}(kw_index + moved.x + moved.y + moved.z, at);
}

{{ type }} {{ name }}_at(int first, int second) { return {{ name }}_at(first, second, 0); }
{{ type }} {{ name }}_at(int first) { return {{ name }}_at(first, 0, 0); }
{% endif %}
{% endfor %}
{% if summed %}
{% set picture = variables | selectattr("binding.name", "eq", summed[0]) | first %}
{% set sum_type = "vec%d" % picture.binding.components if picture.binding.vector else "float" %}

// As in SciPy, a NaN under a weight of 0 does not spread.
{{ sum_type }} kw_weighted_sum() {
    precise {{ sum_type }} sum = {{ sum_type }}(0.0);
    for (int tap = 0; tap < kw_window.x * kw_window.y; tap++) {
        float weight = load_kw_weights(tap);
        ivec2 offset = {{ "-" if summed[1] }}(ivec2(tap / kw_window.y, tap % kw_window.y) - kw_window / 2);
        if (weight != 0.0) sum += weight * {{ sum_type }}({{ summed[0] }}_at(offset.x, offset.y));
    }
    return sum;
}
{% endif %}

void kw_body(
{% for variable in variables %}
    {{ "inout " if variable.binding.writes }}{{ variable.type }} {{ variable.binding.name }}{{ suffix }},
{% endfor %}
    int index
) {
{% for type, name, code in constants %}
    {{ type }} {{ name }} = {{ type }}({{ code }});
{% endfor %}
{% if summed %}
    {{ sum_type }} sum{{ suffix }} = kw_weighted_sum();
{% endif %}
{% if body is none %}
{% set output = variables | selectattr("binding.writes") | first %}
    {{ output.binding.name }}_value = {{ output.type }}(sum_value);
{% elif suffix %}
    {{ body }}
{% else %}
#line 1
    {{ body | trim }}
{% endif %}
}

void main() {
    KW_EACH(i) {
        kw_index = i;
        kw_at = ivec3(uint(i) / uvec3(kw_steps) % uvec3(kw_sizes));
{% for variable in variables %}
{% set name = variable.binding.name %}
        {{ variable.type }} {{ name }}_value = {{ "kw_read_%s(i, kw_at)" % name if variable.binding.reads else variable.type ~ "(0)" }};
{% endfor %}
        kw_body({% for variable in variables %}{{ variable.binding.name }}_value, {% endfor %}i);
{% for variable in variables if variable.binding.writes %}
{% set name, count = variable.binding.name, variable.binding.components %}
{% set target = name ~ ("_both" if variable.in_place else "_out") %}
{% if variable.binding.image %}
        imageStore({{ target }}, kw_at.yx, {{ {"float": "", "int": "i", "uint": "u"}[variable.stored] }}vec4({{ name }}_value{{ ", 0" * (4 - count) }}));
{% else %}
{% for k in range(count) %}
{% set place = "i" if count == 1 else "%d * i + %d" % (count, k) %}
{% set value = "%s(%s_value%s)" % (variable.stored, name, "" if count == 1 else "." ~ "xyzw"[k]) %}
        {{ "%s[%s] = %s" % (target, place, value) if variable.in_place else "store_%s(%s, %s)" % (target, place, value) }};
{% endfor %}
{% endif %}
{% endfor %}
    }
}
