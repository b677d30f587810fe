#version 430
#define GROUP(n) (1 << n)
layout(local_size_x = GROUP(3)) in;
// One binding twice, std140, [1] for [], and qualifiers on the members.
layout(std140, binding = 0) buffer X { readonly float x[1]; };
layout(binding = 0) buffer Y { writeonly float y[1]; };

void main() {
    y[gl_GlobalInvocationID.x] = 2.0 * x[gl_GlobalInvocationID.x];
}
