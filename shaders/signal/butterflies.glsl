// Fourier transforms of a few points, in place and in registers.

vec2 times(vec2 a, vec2 b) {
    return vec2(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}

vec2 times_minus_i(vec2 a) {
    return vec2(a.y, -a.x);
}
{% for butterfly in butterflies %}
{% set size, split = butterfly.size, butterfly.split %}

void transform{{ size }}(precise inout vec2 v{{ range(size) | join(", precise inout vec2 v") }}) {
{% if size == 2 %}
    precise vec2 difference = v0 - v1;
    v0 += v1;
    v1 = difference;
{% elif split == size %}
    {% set pairs = range(1, size // 2 + 1) %}
    // Opposite points share a cosine, and a sine but for its sign.
    {% for j in pairs %}
    precise vec2 sum{{ j }} = v{{ j }} + v{{ size - j }};
    precise vec2 turned{{ j }} = times_minus_i(v{{ size - j }} - v{{ j }});
    {% endfor %}
    precise vec2 even, odd;
    {% for k in pairs %}
    even = v0;
    odd = vec2(0.0);
        {% for j in pairs %}
    even = fma(sum{{ j }}, vec2({{ butterfly.root(j * k).real }}), even);
    odd = fma(turned{{ j }}, vec2({{ butterfly.root(j * k).imag }}), odd);
        {% endfor %}
    v{{ k }} = even + odd;
    v{{ size - k }} = even - odd;
    {% endfor %}
    v0 += sum{{ pairs | join(" + sum") }};
{% else %}
    {% set width = size // split %}
    // As a matrix: transform the columns, turn each point, transform the rows, and transpose.
    {% for column in range(width) %}
    transform{{ split }}(v{{ range(column, size, width) | join(", v") }});
    {% endfor %}
    {% for j in range(size) %}
        {% set root = butterfly.root(j // width * (j % width)) %}
        {% if root.real == 1 %}
    precise vec2 t{{ j }} = v{{ j }};
        {% elif root.imag == -1 %}
    precise vec2 t{{ j }} = times_minus_i(v{{ j }});
        {% else %}
    precise vec2 t{{ j }} = times(v{{ j }}, vec2({{ root.real }}, {{ root.imag }}));
        {% endif %}
    {% endfor %}
    {% for row in range(split) %}
    transform{{ width }}(t{{ range(row * width, (row + 1) * width) | join(", t") }});
    {% endfor %}
    {% for k in range(size) %}
    v{{ k }} = t{{ k % split * width + k // split }};
    {% endfor %}
{% endif %}
}
{% endfor %}
