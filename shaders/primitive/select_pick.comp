// For each search, finds the digit of the key with its rank, and that key's rank among those with
// the same digits so far.
void main() {
    KW_EACH(search) {
        uint rank = uint(load_ranks(search));
        uint digit = 0u, total = 0u, before = 0u;
        for (int at = 64 * search; at < 64 * search + 64; at += 8) {
{% for k in range(8) %}
            uvec4 four{{ k }} = counts4[at + {{ k }}];
{% endfor %}
{% for k in range(8) %}
{% for lane in "xyzw" %}
            total += four{{ k }}.{{ lane }};
            digit += uint(total <= rank);
            before = total <= rank ? total : before;
{% endfor %}
{% endfor %}
        }
        longer[search] = load_prefixes(search) | digit << shift;
        left[search] = int(rank - before);
    }
}
