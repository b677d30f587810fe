// All of the work is in the store function, which the generator writes from terms.
void main() {
{% if wide %}
    KW_EVERY(i, 4) store4_results(i);
{% else %}
    KW_EACH(i) store_results(i);
{% endif %}
}
