// Where `finish` adds to. A card serves the atomics on one word of its memory in turn, so with few
// regions a workgroup gathers in shared memory, and `hand_on(region)` then adds that to the result.
{% if room %}
shared uint tally[{{ room }}];
#define TARGET tally
{% else %}
#define TARGET totals
{% endif %}

// Totals of 64 bits in two words. Integers add up to the same bits in any order.
{% for name, array in [("gather", "TARGET"), ("add_to_total", "totals")] %}
void {{ name }}(int word, uvec2 amount) {
    uint before = atomicAdd({{ array }}[word], amount.x);
    uint high = amount.y + uint(before + amount.x < before);
    if (high != 0u) atomicAdd({{ array }}[word + 1], high);
}

{% endfor %}
