// The result is made of runs, each holding one shorter run from every part: part p lies from
// starts(p) to starts(p + 1).
{% set wide = quad and geometry.flat and geometry.items % 4 == 0 %}
{% set by_fours = wide and aligned %}

{{ quad if by_fours else type }} fetch(int i) {
    int run = int(uint(i) / uint(starts({{ parts }})));
    int along = i - run * starts({{ parts }});
{% for p in range(parts) %}
    {% if not loop.last %}if (along < starts({{ p + 1 }})) {% endif %}{
        int own = run * (starts({{ p + 1 }}) - starts({{ p }})) + along - starts({{ p }});
        return load{{ "4" if by_fours else "" }}_part{{ p }}(own);
    }
{% endfor %}
}

void main() {
{% if by_fours %}
    KW_EVERY(i, 4) store4_whole(i, fetch(i));
{% elif wide %}
    KW_EVERY(i, 4) {
        ivec4 at = min(i + ivec4(0, 1, 2, 3), last);
        store4_whole(i, {{ quad }}(fetch(at.x), fetch(at.y), fetch(at.z), fetch(at.w)));
    }
{% else %}
    KW_EACH(i) store_whole(i, fetch(i));
{% endif %}
}
