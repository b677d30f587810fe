{# What stands before a user's HLSL or Slang. #}
// A matrix is by rows on a wire, however it lies in memory, and the compiler fails on some mixes.
#define row_major
#define column_major
// The compiler would call fma, which takes no integers.
#define mad(a, b, c) ((a) * (b) + (c))

// A typed buffer holds what it is declared with, so it is a structured one.
#define RWBuffer RWStructuredBuffer
{% if has_typed_buffer %}
#define Buffer StructuredBuffer
{% endif %}
{% for buffer in ("StructuredBuffer", "RWStructuredBuffer") %}
extension<T> {{ buffer }}<T> {
    void GetDimensions(out uint count) {
        uint stride;
        this.GetDimensions(count, stride);
    }
}
{% endfor %}
{% if is_hlsl %}

// In HLSL these ask only for a least precision, and desktop GPUs give them 32 bits.
{% for least, full in [("half", "float"), ("min16float", "float"), ("min16int", "int"), ("min16uint", "uint")] %}
{% for size in ("", "2", "3", "4", "2x2", "3x3", "4x4") %}
#define {{ least }}{{ size }} {{ full }}{{ size }}
{% endfor %}
{% endfor %}
{% endif %}

// Checked mode's statements pass through to the GLSL.
{% for name in ("KW_ASSERT", "KW_PRINT") %}
{% for count in range(1, 7) %}
void {{ name }}<{% for i in range(count) %}T{{ i }}{{ ", " if not loop.last }}{% endfor %}>(
    {% for i in range(count) %}T{{ i }} value{{ i }}{{ ", " if not loop.last }}{% endfor %}) {
    __intrinsic_asm "{{ name }}({% for i in range(count) %}${{ i }}{{ ", " if not loop.last }}{% endfor %})";
}
{% endfor %}
{% endfor %}

{% for name, value in defines.items() %}
#define {{ name }} {{ value }}
{% endfor %}
{% if is_marked %}

// A debugger's marks pass through too.
void kw_see<T>(int number, T value) { __intrinsic_asm "{ $T1 kw_seen = $1; kw_see($0); }"; }
void kw_point(int number) { __intrinsic_asm "kw_point($0)"; }
[ForceInline] T kw_first<T>(T value, int marks) { return value; }
{% endif %}
