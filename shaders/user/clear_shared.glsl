{# Zeroes the shared variable `name`, which has so many `axes`. The group's threads take turns. #}
void {{ function }}() {
{% for axis in range(axes) %}
    for (
        uint kw_at{{ axis }} = {{ "gl_LocalInvocationIndex" if loop.first else "0u" }};
        kw_at{{ axis }} < uint({{ name }}{{ "[0]" * axis }}.length());
        kw_at{{ axis }} += {{ "gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z" if loop.first else "1u" }}
    )
{% else %}
    if (gl_LocalInvocationIndex == 0u)
{% endfor %}
        {{ name }}{% for axis in range(axes) %}[kw_at{{ axis }}]{% endfor %} = {{ zero }};
    barrier();
}
