// Totals of 64 bits in two words of `totals`. Integers add up to the same bits in any order.

void add_to(int word, uvec2 amount) {
    uint before = atomicAdd(totals[word], amount.x);
    uint high = amount.y + uint(before + amount.x < before);
    if (high != 0u) atomicAdd(totals[word + 1], high);
}
