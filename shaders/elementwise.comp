// All of the work is in the store function, which the generator writes from terms.
void main() {
{% if not geometry.interleaved %}
    KW_EACH(i) store_results(i);
{% elif by_ones is defined %}
    // Neighbouring threads take neighbouring values, four at a time each. Past the end, a thread
    // takes the last again, and stores what it has already.
    uint i = kw_group * uint(KW_THREADS * KW_ITEMS) + kw_local, last = uint(kw_extent.x - 1);
    for (int done = 0; done < KW_ITEMS && i <= last; done += 4) {
        store_each_results(ivec4(min(i + uvec4(0, 1, 2, 3) * uint(KW_THREADS), last)));
        i += uint(4 * KW_THREADS);
    }
{% else %}
    // Neighbouring threads take neighbouring fours, and a group walks through its own stretch.
    uint i = kw_group * uint(KW_THREADS * KW_ITEMS) + 4u * kw_local;
{% if geometry.items == 4 %}
    if (i < uint(kw_extent.x)) store4_results(int(i));
{% elif batched is defined %}
    // Past the end, a thread takes the last four again, and stores what they have already.
    uint last = uint(kw_extent.x - 1) & ~3u;
    for (int done = 0; done < KW_ITEMS && i <= last; done += 16) {
        store16_results(ivec4(min(i + uvec4(0, 4, 8, 12) * uint(KW_THREADS), last)));
        i += uint(16 * KW_THREADS);
    }
{% else %}
    for (int done = 0; done < KW_ITEMS && i < uint(kw_extent.x); done += 4) {
        store4_results(int(i));
        i += uint(4 * KW_THREADS);
    }
{% endif %}
{% endif %}
}
