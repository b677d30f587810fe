#version 430
// A rasterizer with a thread for each triangle. A pixel holds nearness in its high half and
// brightness in its low half, so that the greatest is the one in front.
layout(local_size_x = 128) in;

readonly buffer Triangles { vec3 triangles[][3]; };
// What the surface was found in. Its slope gives smooth normals.
uniform sampler3D volume;
layout(r32ui) uniform uimage2D screen;
uniform float angle = 0.0;

vec3 turned(vec3 point) {
    point.xz = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * point.xz;
    point.yz = mat2(0.88, 0.48, -0.48, 0.88) * point.yz;
    return point;
}

// A vertex is (slice, row, column), and a sampler takes the reverse.
float value_at(vec3 vertex) {
    return textureLod(volume, (vertex.zyx + 0.5) / vec3(textureSize(volume, 0)), 0.0).r;
}

vec3 normal_at(vec3 vertex) {
    vec3 slope;
    for (int k = 0; k < 3; k++) {
        slope[k] = value_at(vertex - mat3(0.7)[k]) - value_at(vertex + mat3(0.7)[k]);
    }
    return normalize(slope);
}

// Twice the signed area of a triangle on the screen.
float spanned(vec2 a, vec2 b, vec2 c) {
    return determinant(mat2(b - a, c - a));
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= triangles.length()) return;
    float size = float(imageSize(screen).x);
    mat3 corners, normals;
    for (int k = 0; k < 3; k++) {
        corners[k] = turned((triangles[i][k] + 0.5) / vec3(textureSize(volume, 0).zyx) - 0.5);
        normals[k] = turned(normal_at(triangles[i][k]));
    }
    vec2 a = (corners[0].xy + 0.5) * size;
    vec2 b = (corners[1].xy + 0.5) * size;
    vec2 c = (corners[2].xy + 0.5) * size;
    float area = spanned(a, b, c);
    if (area <= 0.0) return;

    ivec2 low = ivec2(ceil(min(a, min(b, c)))), high = ivec2(max(a, max(b, c)));
    for (int y = low.y; y <= high.y; y++) {
        for (int x = low.x; x <= high.x; x++) {
            vec2 at = vec2(x, y);
            vec3 weights = vec3(spanned(at, b, c), spanned(a, at, c), spanned(a, b, at)) / area;
            if (any(lessThan(weights, vec3(-1e-4)))) continue;
            vec3 point = corners * weights;
            float lit = max(dot(normalize(normals * weights), vec3(-0.48, -0.57, 0.66)), 0.0);
            // Less light reaches the inside.
            float open = smoothstep(0.0, 0.5, length(point));
            float brightness = (0.22 + 0.6 * lit + 0.18 * pow(lit, 30.0)) * open;
            imageAtomicMax(screen, ivec2(x, y), packUnorm2x16(vec2(brightness, point.z + 0.5)));
        }
    }
}
