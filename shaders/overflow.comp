// Stores a function's values, and notes whether any is marked, from one read of the operands.
// Threads that race all write the same.
void main() {
    int first = int(kw_group) * KW_THREADS * KW_ITEMS + int(kw_local);
    uint marks = 0u;
{% for k in range(geometry.items) %}
    int at{{ k }} = min(first + {{ k }} * KW_THREADS, kw_extent.x - 1);
    {{ type }} value{{ k }} = load_values(at{{ k }});
    marks |= load_marked(at{{ k }});
{% endfor %}
{% for k in range(geometry.items) %}
    if (at{{ k }} == first + {{ k }} * KW_THREADS) store_result(at{{ k }}, value{{ k }});
{% endfor %}
    if (marks != 0u) found[0] = 1u;
}
