// What a window sees beyond the ends of an axis.
#define VALUE {{ type }}

// The coordinate that stands in for `at`. It is in range whatever `at` is, because a thread's last
// outputs may hang over the end.
int folded(int at, int size) {
{% if mode in ("nearest", "constant") %}
    return kw_nearest(at, size);
{% elif near %}
    return kw_nearest(kw_{{ mode }}_near(at, size), size);
{% else %}
    return kw_{{ mode }}(at, size);
{% endif %}
}

bool within(int at, int size) {
    return uint(at) < uint(size);
}

// The value at a folded position; `inside` says whether it needed no folding.
VALUE fetch(int i, bool inside) {
{% if mode == "constant" %}
    VALUE value = load_x(i);
    return inside ? value : load_cval(0);
{% else %}
    return load_x(i);
{% endif %}
}
