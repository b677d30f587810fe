// Counts the numbers that are NaN or infinite, by their bits, and finds the first element with one.
// The index is kept inverted, so that `found` can start as zeros.
void main() {
    if (kw_thread >= uint(kw_extent.x)) return;
{% if is_output %}
    // The node was given such a number, so this is not where it first appears.
    if (before[0] != 0u) return;
{% endif %}
    uint mask = masks[kw_thread % uint(width)];
    if (mask != 0u && (words[kw_thread] & mask) == mask) {
        atomicAdd(found[0], 1u);
        atomicMax(found[1], ~(kw_thread / uint(width)));
    }
}
