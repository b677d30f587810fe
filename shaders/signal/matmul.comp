// One sum a thread, for any type. The sums lie as matrix × row × slice × column, and a slice takes
// every `slices`-th term, so that neighbouring threads read neighbours even if b is one column.
void main() {
    KW_EACH(i) {
        uint run = uint(i) / uint(columns), row = run / uint(slices);
        int column = i - int(run) * columns;
        int matrix = int(row / uint(rows));
        int left = load_a_start(matrix) + (int(row) - matrix * rows) * depth;
        int right = load_b_start(matrix) + column;
        precise {{ type }} sum = {{ type }}(0);
        for (int k = int(run % uint(slices)); k < depth; k += slices) {
            {{ type }} x = load_a(left + k), y = load_b(right + k * columns);
{% if boolean %}
            sum |= x & y;
{% elif type == "vec2" %}
            sum += kw_product(x, y);
{% elif type in ("float", "double") %}
            sum = fma(x, y, sum);
{% else %}
            sum += x * y;
{% endif %}
        }
        store_sums(i, sum);
    }
}
