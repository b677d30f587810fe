{# How a thread gathers values of the type `element` into the state of one `operation`, with the
   suffix `n`. Include it after primitive/operation.glsl. #}
{% set quad = {"float": "vec4", "int": "ivec4", "uint": "uvec4"}.get(element) %}
{% if operation.name == "spread" %}

// Squares about 0 would cancel. Those about a value of the line lose at most the digits of its
// length, which float64 can spare, and only if that value is a lone outlier.
double pivot{{ n }};

void choose_pivot{{ n }}(int first) {
    pivot{{ n }} = double(load_x{{ n }}(first));
{% if long_lines %}
    // The median of three is no lone outlier.
    double middle = double(load_x{{ n }}(first + line_length / 2 * inner));
    double last = double(load_x{{ n }}(first + (line_length - 1) * inner));
    if ((pivot{{ n }} < middle) == (pivot{{ n }} < last)) {
        pivot{{ n }} = (pivot{{ n }} < middle) == (middle < last) ? middle : last;
    }
{% endif %}
}
{% endif %}

void add{{ n }}(inout State{{ n }} state, Value{{ n }} value, int index) {
{% if operation.indexed %}
    // A thread meets its elements in order, so a tie needs no look at the indices.
    if (beats{{ n }}(value, state.value)) state = State{{ n }}(value, index);
{% elif operation.name == "spread" %}
    precise double difference = value - pivot{{ n }};
    state = combine{{ n }}(state, State{{ n }}(difference, difference * difference));
{% else %}
    state = combine{{ n }}(state, value);
{% endif %}
}
{% if wide %}
{% set hopeful = operation.indexed and element == "float" and not operation.skip_nan %}
{% if hopeful %}

bool met_nan{{ n }} = false;

// The first NaN wins, so look for it among the fours that this thread has added.
void find_nan{{ n }}(inout State{{ n }} state, int line, int index, int end) {
    for (; met_nan{{ n }} && end - index > 0; index += 4 * ALONG) {
        for (int k = 0; k < 4; k++) add{{ n }}(state, load_x{{ n }}(line + index + k), index + k);
        met_nan{{ n }} = !isnan(state.value);
    }
}
{% endif %}

void add_four{{ n }}(inout State{{ n }} state, {{ quad }} four, int index) {
{% if operation.name == "sum" and element == "float" and not ragged %}
    // Two roundings cost less than four additions of doubles, which many cards are slow at.
    precise float sum = (four.x + four.y) + (four.z + four.w);
    add{{ n }}(state, Value{{ n }}(sum), index);
{% elif hopeful %}
    // The size is NaN only if an element is, so one test stands for four.
    precise float size = (abs(four.x) + abs(four.y)) + (abs(four.z) + abs(four.w));
    met_nan{{ n }} = EITHER(met_nan{{ n }}, isnan(size));
{% for lane in "xyzw" %}
    if (four.{{ lane }} {{ "<" if operation.name == "min" else ">" }} state.value) state = State{{ n }}(four.{{ lane }}, index + {{ loop.index0 }});
{% endfor %}
{% else %}
{% for lane in "xyzw" %}
    add{{ n }}(state, Value{{ n }}(four.{{ lane }}), index + {{ loop.index0 }});
{% endfor %}
{% endif %}
}
{% endif %}
