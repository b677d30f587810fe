#version 430
#extension GL_GOOGLE_include_directive : require
// #include "not_a_file.glsl"
#include "parts/buffers.glsl"
#pragma include "parts/twice.glsl"
layout(local_size_x = 8) in;

void main() {
    if (INDEX < x.length()) y[INDEX] = twice(x[INDEX]);
}
