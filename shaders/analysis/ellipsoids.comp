// The axes of the solid ellipsoid with each region's covariance, longest first. Jacobi's rotations
// find the eigenvalues. `moments` has a row of the upper triangle's entries for each region.
#include "lib/math/bits.glsl"

// Zeroes the entry pq of a symmetric matrix, whose third axis is r.
void rotate(inout float pp, inout float qq, inout float pq, inout float pr, inout float qr) {
    if (abs(pq) <= 1e-9 * (pp + qq)) return;
    float ratio = (qq - pp) / (2.0 * pq);
    float tangent = (ratio < 0.0 ? -1.0 : 1.0) / (abs(ratio) + sqrt(ratio * ratio + 1.0));
    vec2 turned = vec2(pr - tangent * qr, qr + tangent * pr) * inversesqrt(tangent * tangent + 1.0);
    pp -= tangent * pq;
    qq += tangent * pq;
    pq = 0.0;
    pr = turned.x;
    qr = turned.y;
}

void main() {
    KW_EACH(region) {
        mat3 m = mat3(0.0);
{% for p, q in pairs %}
        m[{{ p }}][{{ q }}] = load_moments(region * {{ pairs | length }} + {{ loop.index0 }});
{% endfor %}
        bool missing = isnan(m[0][0]);
        vec3 before = vec3(m[0][0], m[1][1], m[2][2]);
        for (int sweep = 0; sweep < {{ 5 if axes == 3 else 1 }}; sweep++) {
            rotate(m[0][0], m[1][1], m[0][1], m[0][2], m[1][2]);
            rotate(m[0][0], m[2][2], m[0][2], m[0][1], m[1][2]);
            rotate(m[1][1], m[2][2], m[1][2], m[0][1], m[0][2]);
        }
        // Across a slanted line or plane, all that is left is rounding.
        vec3 after = vec3(m[0][0], m[1][1], m[2][2]);
        precise vec3 v = sqrt(mix(after, vec3(0.0), lessThan(after, 2e-6 * before)) * {{ 4.0 * (axes + 2) }});
        float low = min(v.x, v.y), high = max(v.x, v.y);
        v = vec3(max(high, v.z), clamp(v.z, low, high), min(low, v.z));
{% for axis in range(axes) %}
        store_lengths(region * {{ axes }} + {{ axis }}, missing ? KW_NAN : v[{{ axis }}]);
{% endfor %}
    }
}
