// Copies numbers between two layouts, converting them on the way: a thread for each number.
// A row of `table` holds, for one number of an element, its word in the source and in the target,
// and which of the conversions it takes. `faults` counts what was lost, and what is out of range.
{% set load = {
    "float": "uintBitsToFloat(source[from])",
    "int": "int(source[from])",
    "uint": "source[from]",
    "bool": "uint(source[from] != 0u)",
    "double": "packDouble2x32(uvec2(source[from], source[from + 1u]))",
    "int64_t": "packInt2x32(ivec2(source[from], source[from + 1u]))",
    "uint64_t": "packUint2x32(uvec2(source[from], source[from + 1u]))",
    "zero": "0u",
    "one": "1u",
} %}
{% set bits = {
    "float": "floatBitsToUint(result)",
    "double": "unpackDouble2x32(result)",
    "int64_t": "uvec2(unpackInt2x32(result))",
    "uint64_t": "unpackUint2x32(result)",
} %}
{% set ends = {"int": 2.0 ** 31, "int64_t": 2.0 ** 63, "uint64_t": 2.0 ** 64} %}

{% if "half" in conversions | map(attribute=1) %}
{% include "user/half.glsl" %}

{% endif %}
void put(uint to, uint word) { target[to] = word; }

void put(uint to, uvec2 words) {
    target[to] = words.x;
    target[to + 1u] = words.y;
}

void main() {
    if (kw_thread >= uint(kw_extent.x)) return;
    uint element = kw_thread / uint(numbers), row = 3u * (kw_thread % uint(numbers));
    uint from = table[row] + element * uint(source_stride);
    uint to = table[row + 1u] + element * uint(target_stride);
    switch (table[row + 2u]) {
{% for before, after, low, high in conversions %}
{% set given = "uint" if before in ("bool", "zero", "one") else before %}
{% set made = {"bool": "uint", "half": "float"}.get(after, after) %}
    case {{ loop.index0 }}u: {
        {{ given }} value = {{ load[before] }};
        {{ made }} result = {{ "kw_widen" if (given, made) == ("int", "int64_t") else made }}(value);
{% if made in ("float", "double") %}
{% if after == "half" %}
        result = kw_half(result);
{% endif %}
{% if after == "half" or (given == "double" and made == "float") %}
        if (isinf(result){{ " && !isinf(value)" if given in ("float", "double") else "" }}) atomicAdd(faults[0], 1u);
{% endif %}
{% elif given != made and before not in ("zero", "one") %}
        bool kept = {{ given }}(result) == value && (result < {{ made }}(0)) == (value < {{ given }}(0));
{% if given in ("float", "double") %}
        // The largest integer rounds to this float, which it is not.
        kept = kept && value != {{ given }}({{ ends.get(made, 2.0 ** 32) }}lf);
{% endif %}
        if (!kept) atomicAdd(faults[0], 1u);
{% endif %}
{% if low is not none %}
        if (result < {{ made }}({{ low }}) || result > {{ made }}({{ high }})) {
            atomicAdd(faults[{{ 1 if made == "float" and given in ("float", "double") else 0 }}], 1u);
        }
{% endif %}
        put(to, {{ bits.get(made, "uint(result)") }});
        break;
    }
{% endfor %}
    }
}
