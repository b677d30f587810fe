{# Each write in the text keeps the last thread that made it to the elements in the arguments. #}
{% include "user/instrument/common.glsl" %}

void kw_wrote(uint site, bool inside, uint first, uint last) {
    if (inside && first <= kw_argument(1) && last >= kw_argument(0)) {
        atomicMax(kw_side[site], kw_thread + 1u);
    }
}

void kw_passed() {}
void kw_missed(uint number) {}
void kw_start() {}
void kw_finish() {}
{{ body }}
