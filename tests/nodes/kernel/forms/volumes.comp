#version 430
layout(r32i) readonly uniform iimage3D x;
layout(rg32f) writeonly uniform image3D y;
layout(r32ui) uniform uimage1D totals;

void main() {
    ivec3 at = ivec3(gl_GlobalInvocationID);
    if (any(greaterThanEqual(at, imageSize(x)))) return;
    int value = imageLoad(x, at).x;
    imageStore(y, at, vec4(value, at.z, 0.0, 0.0));
    imageAtomicAdd(totals, at.z, uint(value));
}
