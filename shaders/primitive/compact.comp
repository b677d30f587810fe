// The portable compaction. Each thread takes a run of the mask: it either counts what the run keeps,
// or moves that to where the runs before it end.
{% macro visit(keep, at) %}
{% if counting %}
place += int({{ keep }});
{%- else %}
if ({{ keep }} != 0u) move({{ at }}, place++);
{%- endif %}
{% endmacro %}
{% if not counting %}
void move(int at, int place) {
{% if element %}
    kept[place] = load_x(at);
{% endif %}
{% if indices %}
    places[place] = at;
{% endif %}
}

{% endif %}
void main() {
    if (kw_thread >= uint(tiles)) return;
    int at = int(kw_thread) * KW_ITEMS;
    int left = min(KW_ITEMS, size - at);
    int place = {{ "0" if counting else "kw_thread == 0u ? 0 : ends[kw_thread - 1u]" }};
{% if geometry.items % 4 == 0 %}
    for (; left >= 4; left -= 4, at += 4) {
        uvec4 four = load4_mask(at);
{% for lane in "xyzw" %}
        {{ visit("four." ~ lane, "at + " ~ loop.index0) }}
{% endfor %}
    }
{% endif %}
    for (; left > 0; left--, at++) {{ visit("load_mask(at)", "at") }}
{% if counting %}
    counts[kw_thread] = place;
{% endif %}
}
