// A window of any size on any axes, as lines along the last of them. Sizes are uniforms, so one
// program serves them all.
{% include "filter/edges.glsl" %}

#define LAST {{ axis_count - 1 }}
#define LENGTH(axis) axes(4 * (axis))
#define STRIDE(axis) axes(4 * (axis) + 1)
#define SIZE(axis) axes(4 * (axis) + 2)
#define BEFORE(axis) axes(4 * (axis) + 3)

struct Line {
    int origin;   // The flat position of coordinate 0 on the last axis.
    int first;    // The coordinate of the window's first tap.
    bool inside;
};

int coordinate(int i, int axis) {
    return int(uint(i) / uint(STRIDE(axis)) % uint(LENGTH(axis)));
}

// The line with this number, in the window around position i.
Line line_of(int i, int number) {
    int along = coordinate(i, LAST);
    Line line = Line(i - along * STRIDE(LAST), along - BEFORE(LAST), true);
{% for axis in range(axis_count - 1) | reverse %}
    {
        int own = coordinate(i, {{ axis }});
        int at = own - BEFORE({{ axis }}) + int(uint(number) % uint(SIZE({{ axis }})));
        number = int(uint(number) / uint(SIZE({{ axis }})));
        line.origin += (folded(at, LENGTH({{ axis }})) - own) * STRIDE({{ axis }});
        line.inside = line.inside && within(at, LENGTH({{ axis }}));
    }
{% endfor %}
    return line;
}

VALUE tap_of(Line line, int tap) {
    int at = line.first + tap;
    int i = line.origin + folded(at, LENGTH(LAST)) * STRIDE(LAST);
    return fetch(i, line.inside && within(at, LENGTH(LAST)));
}

// Makes the outputs from position i on along the last axis, of which `count` exist.
void filter_run(int i, int count);

void main() {
{% if run == 1 %}
    KW_EACH(i) filter_run(i, 1);
{% else %}
    if (kw_thread >= uint(kw_extent.x)) return;
    uint stride = uint(STRIDE(LAST)), runs = uint(LENGTH(LAST) + {{ run - 1 }}) / {{ run }}u;
    uint number = kw_thread / stride;
    int along = int(number % runs) * {{ run }};
    int i = (int(number / runs) * LENGTH(LAST) + along) * int(stride) + int(kw_thread % stride);
    filter_run(i, LENGTH(LAST) - along);
{% endif %}
}
