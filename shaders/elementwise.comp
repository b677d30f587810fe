// All of the work is in the store function, which the generator writes from terms.
void main() {
{% if not geometry.interleaved %}
    KW_EACH(i) store_results(i);
{% else %}
    // Neighbouring threads take neighbouring fours, and a group walks through its own stretch.
    uint i = kw_group * uint(KW_THREADS * KW_ITEMS) + 4u * kw_local;
{% if geometry.items == 4 %}
    if (i < uint(kw_extent.x)) store4_results(int(i));
{% elif geometry.items == 16 %}
    // Past the end, a thread does the last four again, which writes the same values.
    uvec4 places = i + uvec4(0, 1, 2, 3) * uint(4 * KW_THREADS);
    uint last = uint(kw_extent.x - 1) & ~3u;
    if (i < uint(kw_extent.x)) store16_results(ivec4(min(places, last)));
{% else %}
    for (int done = 0; done < KW_ITEMS && i < uint(kw_extent.x); done += 4) {
        store4_results(int(i));
        i += uint(4 * KW_THREADS);
    }
{% endif %}
{% endif %}
}
