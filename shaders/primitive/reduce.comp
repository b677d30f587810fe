// One pass of a reduction. Each line of x is cut into tiles, and each tile gives one result.
{% include "primitive/operation.glsl" %}
{% if together %}
#include "lib/total.glsl"
{% endif %}

{% if operation.indexed and first_pass %}
// A thread meets its elements in order, so a tie needs no look at the indices.
void add(inout State state, Value value, int index) {
    if (beats(value, state.value)) state = State(value, index);
}
{% elif operation.indexed %}
void add(inout State state, Value value, int index) {
    state = combine(state, State(value, index));
}
{% else %}
void add(inout State state, Value value, int index) {
    state = combine(state, value);
}
{% endif %}

// Add the element at the flat position `at`, which has `index` in its line.
void add_one(inout State state, int at, int index) {
    add(state, Value(load_x(at)), {{ "index" if first_pass or not operation.indexed else "places[at]" }});
}
{% set hopeful = operation.indexed and wide == "vec4" and not operation.skip_nan %}
{% if wide %}
{% if hopeful %}

bool met_nan = false;
{% endif %}

void add_four(inout State state, {{ wide }} four, int index) {
{% if operation.name == "sum" and wide == "vec4" %}
    // Two roundings cost less than four additions of doubles, which many cards are slow at.
    precise float sum = (four.x + four.y) + (four.z + four.w);
    add(state, Value(sum), index);
{% elif hopeful %}
    // The size is NaN only if an element is, so one test stands for four.
    precise float size = (abs(four.x) + abs(four.y)) + (abs(four.z) + abs(four.w));
    met_nan = EITHER(met_nan, isnan(size));
{% for lane in "xyzw" %}
    if (four.{{ lane }} {{ "<" if operation.name == "min" else ">" }} state.value) state = State(four.{{ lane }}, index + {{ loop.index0 }});
{% endfor %}
{% else %}
{% for lane in "xyzw" %}
    add(state, Value(four.{{ lane }}), index + {{ loop.index0 }});
{% endfor %}
{% endif %}
}
{% endif %}

{% if meets %}
shared bool is_last;

// Leave a tile's state. The workgroup that is the last of its line to do so gets the whole line's,
// and true. None waits for another, and the order of combining does not depend on which is last.
bool finish_line(uint tile, uint row, inout State state) {
    if (kw_leader) {
        left4[tile] = uvec4(packed_state(state), uvec3(0));
        memoryBarrierBuffer();
        is_last = atomicAdd(arrived[row], 1u) == uint(tiles - 1);
        memoryBarrierBuffer();
    }
    barrier();
    if (!is_last) return false;
    if (kw_leader) arrived[row] = 0u;
    State own = IDENTITY;
    for (int other = int(kw_local); other < tiles; other += KW_THREADS) {
        own = combine(own, unpacked_state(Words(left4[int(row) * tiles + other])));
    }
    state = kw_workgroup_total(own);
    return true;
}

{% endif %}
{% set threads = geometry.group_threads if together else 1 %}
void main() {
{% if together %}
    // A workgroup takes a tile, and neighbouring threads take neighbouring elements.
    uint number = kw_group;
    int thread = int(kw_local);
{% else %}
    // A thread takes a tile, and neighbouring threads take neighbouring lines.
    uint number = kw_thread;
    int thread = 0;
{% endif %}
    if (number >= uint(results)) return;
    uint row = number / uint(inner) / uint(tiles);
    int line = int(row) * line_length * inner + int(number % uint(inner));
    int index = int(number / uint(inner) % uint(tiles)) * tile_length;
    int end = index + min(tile_length, line_length - index);

    State state = IDENTITY;
{% if hopeful %}
    int start = index;
{% endif %}
{% if wide %}
    // All loads of a round start before the first is needed.
    for (; end - index >= {{ 4 * threads * batch }}; index += {{ 4 * threads * batch }}) {
        int own = index + 4 * thread;
{% for k in range(batch) %}
        {{ wide }} four{{ k }} = load4_x(line + own + {{ 4 * threads * k }});
{% endfor %}
{% for k in range(batch) %}
        add_four(state, four{{ k }}, own + {{ 4 * threads * k }});
{% endfor %}
    }
{% endif %}
{% if hopeful %}
    // The first NaN wins, so look for it.
    for (int own = start + 4 * thread; met_nan && own < index; own += {{ 4 * threads }}) {
        for (int k = 0; k < 4; k++) add_one(state, line + own + k, own + k);
        met_nan = !isnan(state.value);
    }
{% endif %}
    for (index += thread; index < end; index += {{ threads }}) {
        add_one(state, line + index * inner, index);
    }
{% if together %}
    state = kw_workgroup_total(state);
{% if meets %}
    if (!finish_line(number, row, state)) return;
    number = row;
{% endif %}
    if (!kw_leader) return;
{% endif %}
{% if operation.indexed %}
    store_result(int(number), {{ result }}(state.value));
    store_place(int(number), state.index);
{% else %}
    store_result(int(number), {{ result }}(state));
{% endif %}
}
