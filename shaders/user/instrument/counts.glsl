{# Each line has a total of 64 bits and a count of threads. Then each thread has one word. #}
{% include "user/instrument/common.glsl" %}

// The passes through all loops, and the runs of each statement.
uint kw_runs = 0u;
{% for line in lines %}
{% for counter in line %}
uint {{ counter }} = 0u;
{% endfor %}
{% endfor %}

void kw_finish() {
    uint chosen = kw_runs, runs;
{% for line in lines %}
    runs = 0u;
{% for counter in line %}
    runs = max(runs, {{ counter }});
{% endfor %}
    chosen = kw_argument(0) == {{ loop.index0 }}u ? runs : chosen;
    if (runs != 0u) {
        bool carries = atomicAdd(kw_side[{{ 3 * loop.index0 }}], runs) > ~runs;
        if (carries) atomicAdd(kw_side[{{ 3 * loop.index0 + 1 }}], 1u);
        atomicAdd(kw_side[{{ 3 * loop.index0 + 2 }}], 1u);
    }
{% endfor %}
    kw_side[{{ 3 * lines | length }}u + kw_pixel_number] = chosen;
}

void kw_passed() {}
void kw_missed(uint number) {}
void kw_start() {}
{{ body }}
