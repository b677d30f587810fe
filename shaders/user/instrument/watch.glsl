{# Each thread has a row of words: 1 if it came to the line, and then the variable. #}
{% include "user/instrument/common.glsl" %}

void kw_show(uint at, uint word);
void kw_passed() {}
void kw_missed(uint number) {}
void kw_start() {}
void kw_finish() {}
{{ body }}

void kw_show(uint kw_at, uint kw_word) {
    if (kw_is_own_run) kw_side[{{ words }}u * kw_pixel_number + kw_at] = kw_word;
}
