// One sum a thread, for any type. The sums lie as matrix × row × slice × column, and a slice takes
// every `slices`-th term, so that neighbouring threads read neighbours even if b is one column.
{{ type }} add_product({{ type }} x, {{ type }} y, {{ type }} sum) {
{% if boolean %}
    return sum | x & y;
{% elif type == "vec2" %}
    precise vec2 next = sum + kw_product(x, y);
    return next;
{% elif type in ("float", "double") %}
    precise {{ type }} next = fma(x, y, sum);
    return next;
{% else %}
    return sum + x * y;
{% endif %}
}

void main() {
    KW_EACH(i) {
        uint run = uint(i) / uint(columns), row = run / uint(slices);
        int column = i - int(run) * columns;
        int matrix = int(row / uint(rows));
        int left = load_a_start(matrix) + (int(row) - matrix * rows) * depth;
        int right = load_b_start(matrix) + column;
        {{ type }} sum = {{ type }}(0);
        int k = int(run % uint(slices));
        // Four terms a round, so that their loads are under way together.
        for (; k + 3 * slices < depth; k += 4 * slices) {
{% for term in range(4) %}
            int k{{ term }} = k + {{ term }} * slices;
            sum = add_product(load_a(left + k{{ term }}), load_b(right + k{{ term }} * columns), sum);
{% endfor %}
        }
        for (; k < depth; k += slices) {
            sum = add_product(load_a(left + k), load_b(right + k * columns), sum);
        }
        store_sums(i, sum);
    }
}
