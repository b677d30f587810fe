{# An `operation` on values of a `kind`, with all that lib/subgroup.glsl asks for.
   A shader with several includes it once for each, with a suffix `n` for the names. #}
{% set n = n | default("") %}
{% if lanes > 1 %}
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
{% endif %}
{% set to_words, from_words, words = {
    "float": ("floatBitsToUint", "uintBitsToFloat", 1),
    "int": ("uint", "int", 1),
    "uint": ("uint", "uint", 1),
    "vec2": ("floatBitsToUint", "uintBitsToFloat", 2),
    "double": ("unpackDouble2x32", "packDouble2x32", 2),
    "int64_t": ("unpackUint2x32", "packUint2x32", 2),
    "uint64_t": ("unpackUint2x32", "packUint2x32", 2),
}[kind] %}
{% set bits = "uint64_t" if kind == "int64_t" else kind %}
{% set precise = "precise " if kind in ("float", "double", "vec2") else "" %}
#define LANES {{ lanes }}
#define Value{{ n }} {{ kind }}
#define VALUE_WORDS{{ n }} {{ words }}
{% if operation.name in ("min", "max") %}

// NVIDIA makes branches of || and &&, which cost a reduction of 2^26 values 2%.
#define EITHER(a, b) bool(uint(a) | uint(b))
#define BOTH(a, b) bool(uint(a) & uint(b))

// Whether `later` takes the place of `earlier`. An equal value does not.
bool beats{{ n }}(Value{{ n }} later, Value{{ n }} earlier) {
{% set ordered = "later " ~ ("<" if operation.name == "min" else ">") ~ " earlier" %}
{% if kind == "vec2" %}
    // Complex numbers go by their real parts first, as in NumPy.
    bvec2 nan = bvec2(any(isnan(later)), any(isnan(earlier)));
    if (any(nan)) return {{ "!nan.x" if operation.skip_nan else "!nan.y" }};
    bvec2 ahead = {{ "lessThan" if operation.name == "min" else "greaterThan" }}(later, earlier);
    return later.x == earlier.x ? ahead.y : ahead.x;
{% elif not precise %}
    return {{ ordered }};
{% elif operation.skip_nan %}
    return EITHER({{ ordered }}, BOTH(isnan(earlier), !isnan(later)));
{% else %}
    return EITHER({{ ordered }}, BOTH(isnan(later), !isnan(earlier)));
{% endif %}
}
{% endif %}

{% if operation.indexed %}
struct State{{ n }} {
    Value{{ n }} value;
    int index;
};
#define Words{{ n }} uvec{{ words + 1 }}
// If nothing beats the identity, every element equals it, and the first is the answer.
#define IDENTITY{{ n }} State{{ n }}(identity{{ n }}, 0)

State{{ n }} combine{{ n }}(State{{ n }} a, State{{ n }} b) {
    bool b_is_first = b.index < a.index;
    bool b_wins = beats{{ n }}(b.value, a.value);
    bool a_wins = beats{{ n }}(a.value, b.value);
    return EITHER(b_wins, BOTH(b_is_first, !a_wins)) ? b : a;
}

Words{{ n }} packed_state{{ n }}(State{{ n }} state) {
    return Words{{ n }}({{ to_words }}({{ bits }}(state.value)), state.index);
}

State{{ n }} unpacked_state{{ n }}(Words{{ n }} words) {
    return State{{ n }}(Value{{ n }}({{ from_words }}(words.{{ "xy"[:words] }})), int(words[VALUE_WORDS{{ n }}]));
}
{% elif operation.name == "spread" %}
// The sums of the differences from some value of the line, and of their squares.
struct State{{ n }} {
    Value{{ n }} sum;
    Value{{ n }} squares;
};
#define Words{{ n }} uvec4
#define IDENTITY{{ n }} State{{ n }}(identity{{ n }}, identity{{ n }})

State{{ n }} combine{{ n }}(State{{ n }} a, State{{ n }} b) {
    precise Value{{ n }} sum = a.sum + b.sum;
    precise Value{{ n }} squares = a.squares + b.squares;
    return State{{ n }}(sum, squares);
}

Words{{ n }} packed_state{{ n }}(State{{ n }} state) {
    return Words{{ n }}(unpackDouble2x32(state.sum), unpackDouble2x32(state.squares));
}

State{{ n }} unpacked_state{{ n }}(Words{{ n }} words) {
    return State{{ n }}(packDouble2x32(words.xy), packDouble2x32(words.zw));
}
{% else %}
#define State{{ n }} Value{{ n }}
#define Words{{ n }} {{ "uint" if words == 1 else "uvec2" }}
#define IDENTITY{{ n }} identity{{ n }}

{% if operation.body %}
{{ operation.body }}

{% endif %}
State{{ n }} combine{{ n }}(State{{ n }} a, State{{ n }} b) {
{% if operation.body %}
    {{ precise }}State{{ n }} both = user_combine(a, b);
{% elif operation.name == "sum" %}
    {{ precise }}State{{ n }} both = a + b;
{% elif operation.name == "prod" %}
    {{ precise }}State{{ n }} both = {{ "kw_product(a, b)" if kind == "vec2" else "a * b" }};
{% if operation.saturates %}
    if (isinf(both) && !isinf(a) && !isinf(b)) both = both < 0.0lf ? -1e308lf : 1e308lf;
{% endif %}
{% else %}
    {{ precise }}State{{ n }} both = beats{{ n }}(b, a) ? b : a;
{% endif %}
    return both;
}

Words{{ n }} packed_state{{ n }}(State{{ n }} state) {
    return {{ to_words }}({{ bits }}(state));
}

State{{ n }} unpacked_state{{ n }}(Words{{ n }} words) {
    return State{{ n }}({{ from_words }}(words));
}
{% endif %}
