// Each region's area, and on each axis the sum of its coordinates and its two ends.
//
// A row of `totals` is the area, then for each axis: the sum's two words, the complement of the
// least coordinate, and the greatest plus 1. All of them start as 0.
{% include "analysis/tally.glsl" %}
uint area;
// Slice, row and column.
uvec3 sum_low, sum_high, least, greatest;

void begin() {
    area = 0u;
    sum_low = sum_high = greatest = uvec3(0u);
    least = uvec3(~0u);
}

void take(int i, int row, int column) {
{% if axes == 3 %}
    uvec3 at = uvec3(uint(row) / uint(height), uint(row) % uint(height), column);
{% else %}
    uvec3 at = uvec3(0, {{ "row, column" if axes == 2 else "0, row" }});
{% endif %}
    uvec3 carry;
    area++;
    sum_low = uaddCarry(sum_low, at, carry);
    sum_high += carry;
    least = min(least, at);
    greatest = max(greatest, at);
}

// Most of a region's threads have nothing new to say of its ends.
void raise(int word, uint value) {
    if (TARGET[word] < value) atomicMax(TARGET[word], value);
}

void finish(int region) {
    int word = region * {{ 1 + 4 * axes }};
    atomicAdd(TARGET[word], area);
{% for axis in range(3 - axes, 3) %}
{% set offset = 1 + 4 * loop.index0 %}
    gather(word + {{ offset }}, uvec2(sum_low[{{ axis }}], sum_high[{{ axis }}]));
    raise(word + {{ offset + 2 }}, ~least[{{ axis }}]);
    raise(word + {{ offset + 3 }}, greatest[{{ axis }}] + 1u);
{% endfor %}
}
{% if room %}

void hand_on(int region) {
    int word = region * {{ 1 + 4 * axes }};
    if (tally[word] == 0u) return;
    atomicAdd(totals[word], tally[word]);
    for (int at = word + 1; at < word + {{ 1 + 4 * axes }}; at += 4) {
        add_to_total(at, uvec2(tally[at], tally[at + 1]));
        atomicMax(totals[at + 2], tally[at + 2]);
        atomicMax(totals[at + 3], tally[at + 3]);
    }
}
{% endif %}

{% include "analysis/columns.glsl" %}
