// Colour spaces, each to and from sRGB between 0 and 1, with scikit-image's constants.
#include "lib/math/divide.glsl"
#include "lib/math/exp.glsl"
#include "lib/math/log.glsl"
#include "lib/math/order.glsl"

// For the gentle powers here, floats are accurate enough and much cheaper than kw_pow.
vec3 kw_color_power(vec3 x, float exponent) {
    precise vec3 powers = exponent * vec3(kw_log2(x.r), kw_log2(x.g), kw_log2(x.b));
    return vec3(kw_exp2(powers.r), kw_exp2(powers.g), kw_exp2(powers.b));
}

// `rows` is written row by row, as on paper.
vec3 kw_color_matrix(mat3 rows, vec3 x) {
    mat3 columns = transpose(rows);
    precise vec3 product = columns[0] * x.r + columns[1] * x.g + columns[2] * x.b;
    return product;
}

vec3 kw_rgb_to_linear(vec3 rgb) {
    precise vec3 light = mix(
        rgb * (1.0 / 12.92),
        kw_color_power((rgb + 0.055) * (1.0 / 1.055), 2.4),
        greaterThan(rgb, vec3(0.04045)));
    return light;
}

vec3 kw_linear_to_rgb(vec3 light) {
    precise vec3 rgb = mix(
        light * 12.92,
        1.055 * kw_color_power(light, 1.0 / 2.4) - 0.055,
        greaterThan(light, vec3(0.0031308)));
    return rgb;
}

vec3 kw_rgb_to_hsv(vec3 rgb) {
    float value = kw_max(rgb.r, kw_max(rgb.g, rgb.b));
    precise float spread = value - kw_min(rgb.r, kw_min(rgb.g, rgb.b));
    precise vec2 side = rgb.b == value ? vec2(4.0, rgb.r - rgb.g)
        : rgb.g == value ? vec2(2.0, rgb.b - rgb.r) : vec2(0.0, rgb.g - rgb.b);
    precise float turns = kw_divide(side.x + kw_divide(side.y, spread), 6.0);
    precise vec2 tint = vec2(turns - floor(turns), kw_divide(spread, value));
    return vec3(spread == 0.0 ? vec2(0.0) : tint, value);
}

vec3 kw_hsv_to_rgb(vec3 hsv) {
    // Each channel is the same trapezium around the hue circle, a third of a turn apart.
    precise vec3 turns = hsv.x + vec3(5.0, 3.0, 1.0) / 6.0;
    precise vec3 sixths = 6.0 * (turns - floor(turns));
    precise vec3 rgb = hsv.z - hsv.z * hsv.y * clamp(min(sixths, 4.0 - sixths), 0.0, 1.0);
    return isnan(hsv.x) ? hsv.xxx : rgb;
}

// CIE L*a*b* under D65, for the 2 degree observer.
#define KW_WHITE vec3(0.95047, 1.0, 1.08883)

vec3 kw_rgb_to_lab(vec3 rgb) {
    const mat3 to_xyz = mat3(0.412453, 0.357580, 0.180423,
                             0.212671, 0.715160, 0.072169,
                             0.019334, 0.119193, 0.950227);
    precise vec3 xyz = kw_color_matrix(to_xyz, kw_rgb_to_linear(rgb)) * (1.0 / KW_WHITE);
    precise vec3 f = mix(
        7.787 * xyz + 16.0 / 116.0,
        kw_color_power(xyz, 1.0 / 3.0),
        greaterThan(xyz, vec3(0.008856)));
    precise vec3 lab = vec3(116.0 * f.y - 16.0, 500.0 * (f.x - f.y), 200.0 * (f.y - f.z));
    return lab;
}

// Colours that a screen cannot show are clipped.
vec3 kw_lab_to_rgb(vec3 lab) {
    const mat3 from_xyz = mat3(3.24048134, -1.53715152, -0.49853633,
                               -0.96925495, 1.87599000, 0.04155593,
                               0.05564664, -0.20404134, 1.05731107);
    precise float y = (lab.x + 16.0) * (1.0 / 116.0);
    precise vec3 f = vec3(y + lab.y * 0.002, y, kw_max(y - lab.z * 0.005, 0.0));
    precise vec3 xyz = KW_WHITE
        * mix((f - 16.0 / 116.0) * (1.0 / 7.787), f * f * f, greaterThan(f, vec3(0.2068966)));
    vec3 rgb = kw_linear_to_rgb(kw_color_matrix(from_xyz, xyz));
    return mix(clamp(rgb, 0.0, 1.0), rgb, isnan(rgb));
}

// Not colour[channel]: Mesa 22 crashes on an index into a vector that is made of one uniform.
float kw_channel(vec3 colour, int channel) {
    return channel == 0 ? colour.r : channel == 1 ? colour.g : colour.b;
}
