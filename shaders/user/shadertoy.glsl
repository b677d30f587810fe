{# The frame around a Shadertoy shader, which takes the place of `kw_shader`. #}
{% for name, type in uniforms.items() %}
uniform {{ type }} {{ name }};
{% endfor %}
{% for name in channels %}
uniform sampler2D {{ name }};
{% endfor %}
layout(rgba32f) writeonly uniform image2D {{ output }};

vec4 kw_FragCoord;
bool kw_discarded;
{% if derivatives.sites %}

// Runs 0 and 1 are for the neighbours in x and in y, and run 2 is for the pixel itself.
int kw_run = 2;
bool kw_beside;
// For each neighbour: 1 if it lies to the right or above, and else -1.
vec2 kw_toward;
ivec3 kw_calls[{{ derivatives.sites }}];
vec4 kw_kept[{{ 2 * derivatives.slots }}];

// `site` is the call's number in the text, its first slot and how many it has.
void kw_differences(ivec3 site, vec4 value, out vec4 dx, out vec4 dy) {
    ivec3 calls = kw_calls[site.x];
    kw_calls[site.x] += ivec3(equal(ivec3(kw_run), ivec3(0, 1, 2)));
    int call = calls[kw_run];
    dx = dy = vec4(0.0);
    if (call >= site.z) return;
    int slot = 2 * (site.y + call);
    if (kw_beside) {
        kw_kept[slot + kw_run] = value;
    } else {
        if (call < calls.x) dx = kw_toward.x * (kw_kept[slot] - value);
        if (call < calls.y) dy = kw_toward.y * (kw_kept[slot + 1] - value);
    }
}
{% for type, filled in [("float", "vec4(v)"), ("vec2", "v.xyxy"), ("vec3", "v.xyzz"), ("vec4", "v")] %}
{% for name, result in [("dFdx", "dx"), ("dFdy", "dy"), ("fwidth", "abs(dx) + abs(dy)")] %}

{{ type }} kw_{{ name }}(ivec3 site, {{ type }} v) {
    vec4 dx, dy;
    kw_differences(site, {{ filled }}, dx, dy);
    return {{ type }}({{ result }});
}
{% endfor %}
{% endfor %}
{% endif %}

kw_shader

vec4 kw_shade(ivec2 kw_at) {
    kw_FragCoord = vec4(vec2(kw_at) + 0.5, 0.5, 1.0);
    kw_discarded = false;
{% for reset in derivatives.resets %}
    {{ reset }}
{% endfor %}
    vec4 kw_color = vec4(0.0);
    vec2 kw_coord = kw_FragCoord.xy;
    mainImage(kw_color, kw_coord);
    return kw_discarded ? vec4(0.0) : kw_color;
}

void main() {
    ivec2 kw_size = imageSize({{ output }});
    ivec2 kw_pixel = ivec2(gl_GlobalInvocationID.xy);
    if (kw_pixel.x >= kw_size.x || kw_pixel.y >= kw_size.y) return;
    ivec2 kw_at = ivec2(kw_pixel.x, kw_size.y - 1 - kw_pixel.y);
{% if derivatives.sites %}
    // The other pixel of the quad, or at an odd edge the one before.
    ivec2 kw_other = kw_at ^ 1;
    kw_other -= 2 * ivec2(greaterThanEqual(kw_other, kw_size));
    kw_toward = vec2(kw_other - kw_at);
{% for site in range(derivatives.sites) %}
    kw_calls[{{ site }}] = ivec3(0);
{% endfor %}
    // Written out, so that the compiler can drop from the first two all that no derivative needs.
    kw_beside = true;
    kw_run = 0;
    kw_shade(ivec2(kw_other.x, kw_at.y));
    kw_run = 1;
    kw_shade(ivec2(kw_at.x, kw_other.y));
    kw_beside = false;
    kw_run = 2;
{% endif %}
    vec4 kw_color = kw_shade(kw_at);
    imageStore({{ output }}, kw_pixel, kw_color);
}
