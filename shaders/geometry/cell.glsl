{# One cell of marching squares or cubes. nodes/geometry/cases.py explains corners and cases. #}
#define AXES {{ axes }}
#define Point vec{{ axes }}
#define Index ivec{{ axes }}
const Index EVERY_AXIS = Index({{ range(axes) | join(", ") }});

Index origin;
int row;

Index corner_at(int corner) {
    return origin + (Index(corner) >> EVERY_AXIS & 1);
}

float value_at(int corner) {
    Index at = corner_at(corner) * steps;
    return values[at.x + at.y{{ " + at.z" if axes == 3 }}];
}

// Finds the cell's row of the table. A cell that touches NaN gets the empty one.
void enter(int cell) {
{% for axis in range(axes) | reverse %}
    origin[{{ axis }}] = cell % cells[{{ axis }}];
    cell /= cells[{{ axis }}];
{% endfor %}
    float level = load_level(0);
    int above = 0;
    bool missing = false;
    for (int corner = 0; corner < 1 << AXES; corner++) {
        float value = value_at(corner);
        above |= int(value > level) << corner;
        missing = missing || isnan(value);
    }
    row = missing ? 0 : above * {{ row }};
}

// Where the level crosses an edge. Every cell that has the edge works from its lower end, and so
// gets the same bits.
Point vertex_on(int edge) {
    int corner = edge & 7, axis = edge >> 3 & 3;
    float low = value_at(corner), high = value_at(corner | 1 << axis), level = load_level(0);
    // A driver's quotient is only good while the divisor is far from overflow.
    float scale = max(abs(low), abs(high)) > 1e37 ? 0.0625 : 1.0;
    precise float share = (scale * level - scale * low) / (scale * high - scale * low);
    share = share > 0.0 ? min(share, 1.0) : 0.0;
    if (high == level) share = 1.0;
    if (isinf(low)) share = isinf(high) ? 0.5 : 1.0;
    return Point(corner_at(corner)) + mix(Point(0.0), Point(share), equal(EVERY_AXIS, Index(axis)));
}

// The vertices of a piece. False if two are the same, as they are where a corner equals the level.
// Leaving such a piece out opens no hole.
bool place(int piece, out Point vertices[AXES]) {
    for (int k = 0; k < AXES; k++) vertices[k] = vertex_on(piece >> {{ edge_bits }} * k);
{% if axes == 3 %}
    if (vertices[2] == vertices[0] || vertices[2] == vertices[1]) return false;
{% endif %}
    return vertices[0] != vertices[1];
}
