#version 430
// Each triangle's area, and the signed volume between it and the origin. Over a closed surface,
// those add up to the volume inside.
layout(local_size_x = 128) in;

readonly buffer Triangles { vec3 triangles[][3]; };
writeonly buffer Area { float area[]; };
writeonly buffer Volume { float volume[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= triangles.length()) return;
    vec3 normal = cross(triangles[i][1] - triangles[i][0], triangles[i][2] - triangles[i][0]);
    area[i] = length(normal) / 2.0;
    volume[i] = dot(normal, triangles[i][0]) / 6.0;
}
