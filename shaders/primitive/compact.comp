// The portable compaction. Each thread takes a run of the mask: it either counts what the run keeps,
// or moves that to where the runs before it end.
int place;
int end;

void visit(uint keep, int at{{ ", %s value" % element if element }}) {
{% if not counting %}
{% if limits.software %}
    // What is not kept is overwritten by the next. A processor would guess wrong at `keep`.
    if (place < end) {
{% else %}
    if (keep != 0u) {
{% endif %}
{% if element %}
        kept[place] = value;
{% endif %}
{% if indices %}
        places[place] = at;
{% endif %}
    }
{% endif %}
    place += int(keep);
}

void main() {
    if (kw_thread >= uint(tiles)) return;
    int at = int(kw_thread) * KW_ITEMS;
    int left = min(KW_ITEMS, size - at);
{% if counting %}
    place = 0;
{% else %}
    place = kw_thread == 0u ? 0 : ends[max(int(kw_thread) - 1, 0)];
    end = ends[kw_thread];
{% endif %}
{% if geometry.items % 4 == 0 %}
    for (; left >= 4; left -= 4, at += 4) {
        uvec4 keep = load4_mask(at);
{% if wide %}
        {{ wide }} four = load4_x(at);
{% endif %}
{% for lane in "xyzw" %}
{% set value = "four." ~ lane if wide else "load_x(at + %d)" % loop.index0 %}
        visit(keep.{{ lane }}, at + {{ loop.index0 }}{{ ", " ~ value if element }});
{% endfor %}
    }
{% endif %}
    for (; left > 0; left--, at++) visit(load_mask(at), at{{ ", load_x(at)" if element }});
{% if counting %}
    counts[kw_thread] = place;
{% endif %}
}
