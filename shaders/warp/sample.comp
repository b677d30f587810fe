// Each output lies where `coordinates` says.
{% set affine = false %}
const float SLACK = 0.0;

void locate(int point, ivec3 at, out vec3 whole, out vec3 part) {
    whole = part = vec3(0.0);
{% for axis in range(modes | length) %}
    whole[{{ axis }}] = load_coordinates({{ axis }} * points + point);
{% endfor %}
}

{% include "warp/spline.glsl" %}
