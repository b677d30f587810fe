{# The guards of checked mode. None has a loop, which would spend llvmpipe's budget. #}
layout(std430, binding = {{ checks.binding }}) buffer KwReport { uint kw_report[]; };
{% if checks.sites %}

// The record that this thread is filling, and the number of values in it.
uint kw_record;
uint kw_values;

bool kw_open(uint site, uint slot) {
    kw_record = {{ checks.records_start }}u + slot * {{ checks.RECORD }}u;
    kw_values = 0u;
    kw_report[kw_record] = site;
    kw_report[kw_record + 1u] = kw_GlobalInvocationID.x;
    kw_report[kw_record + 2u] = kw_GlobalInvocationID.y;
    kw_report[kw_record + 3u] = kw_GlobalInvocationID.z;
    return true;
}

// Counts a failure. The first thread to fail at a site gets its record.
bool kw_fail(uint site) {
    return atomicAdd(kw_report[2u + site], 1u) == 0u && kw_open(site, site);
}

bool kw_print(uint site) {
    if (kw_GlobalInvocationID != kw_print_thread) return false;
    uint slot = atomicAdd(kw_report[1], 1u);
    return slot < {{ checks.MAX_PRINTS }}u && kw_open(site, {{ checks.sites | length }}u + slot);
}

// 8 is added to the kind of a value's first component.
void kw_store(uint kind, uvec2 bits) {
    if (kw_values == {{ checks.MAX_VALUES }}u) return;
    uint at = kw_record + 5u + 3u * kw_values++;
    kw_report[at] = kind;
    kw_report[at + 1u] = bits.x;
    kw_report[at + 2u] = bits.y;
    kw_report[kw_record + 4u] = kw_values;
}

{% set scalars = [
    ("float", "vec", 0, "uvec2(floatBitsToUint(%s), 0u)", true),
    ("int", "ivec", 1, "uvec2(%s, 0u)", true),
    ("uint", "uvec", 2, "uvec2(%s, 0u)", true),
    ("bool", "bvec", 3, "uvec2(%s, 0u)", checks.has("assert", "print")),
    ("double", "dvec", 4, "unpackDouble2x32(%s)", doubles),
    ("int64_t", "i64vec", 5, "unpackUint2x32(uint64_t(%s))", wide),
    ("uint64_t", "u64vec", 6, "unpackUint2x32(%s)", wide),
] %}
{% for scalar, vector, kind, bits, wanted in scalars if wanted %}
void kw_put({{ scalar }} value) { kw_store({{ kind + 8 }}u, {{ bits % "value" }}); }
{% for size in (2, 3, 4) %}
void kw_put({{ vector }}{{ size }} value) {
    kw_put(value.x);
{% for component in "yzw"[: size - 1] %}
    kw_store({{ kind }}u, {{ bits % ("value." ~ component) }});
{% endfor %}
}
{% endfor %}
{% endfor %}

void kw_mark(uint bits, uint element) {
    atomicOr(kw_report[bits + element / 32u], 1u << (element % 32u));
}

// An index out of range becomes 0, so that a checked launch harms no other memory.
{% for index in ("int", "uint") %}
int kw_index(uint site, {{ index }} index, int size) {
    if (uint(index) < uint(size)) return int(index);
    if (kw_fail(site)) {
        kw_put(index);
        kw_put(size);
    }
    return 0;
}

int kw_index(uint site, {{ index }} index, int size, uint bits) {
    if (uint(index) < uint(size)) kw_mark(bits, uint(index));
    return kw_index(site, index, size);
}

{% endfor %}
{% if checks.has("texel", "load", "fetch") %}
bool kw_inside(ivec3 at, ivec3 size) {
    return all(lessThan(uvec3(at), uvec3(size)));
}

{% for texel, rest in (("int", 2), ("ivec2", 1), ("ivec3", 0)) %}
{{ texel }} kw_texel(uint site, {{ texel }} at, {{ texel }} size) {
    if (!kw_inside(ivec3(at{{ ", 0" * rest }}), ivec3(size{{ ", 1" * rest }})) && kw_fail(site)) {
        kw_put(at);
        kw_put(size);
    }
    return at;
}

{{ texel }} kw_texel(uint site, {{ texel }} at, {{ texel }} size, uint bits) {
    ivec3 place = ivec3(at{{ ", 0" * rest }}), extent = ivec3(size{{ ", 1" * rest }});
    if (kw_inside(place, extent)) {
        kw_mark(bits, uint(place.x + extent.x * (place.y + extent.y * place.z)));
    }
    return kw_texel(site, at, size);
}

{% endfor %}
{% endif %}
{% if checks.has("finite") %}
// By the bits, because a compiler may take isnan() to be false.
bool kw_is_finite(float value) { return (floatBitsToUint(value) & 0x7f800000u) != 0x7f800000u; }
{% if doubles %}
bool kw_is_finite(double value) { return (unpackDouble2x32(value).y & 0x7ff00000u) != 0x7ff00000u; }
{% endif %}

{% for type in ["float", "vec2", "vec3", "vec4"] + ["double", "dvec2", "dvec3", "dvec4"] * doubles %}
{{ type }} kw_finite(uint site, {{ type }} value) {
    bool finite = kw_is_finite(value.x);
{% for component in "yzw"[: loop.index0 % 4] %}
    finite = finite && kw_is_finite(value.{{ component }});
{% endfor %}
    if (!finite && kw_fail(site)) kw_put(value);
    return value;
}

{% endfor %}
{% endif %}
{% endif %}
