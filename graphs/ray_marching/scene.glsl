// A Shadertoy shader: it runs on the site as it is, once the uniforms are made constants.

uniform float melt = 0.55;                  // range 0.01 1.5
uniform vec3 paint = vec3(0.9, 0.25, 0.1);  // color

const vec3 SUN = normalize(vec3(0.6, 0.7, 0.4));
const float FAR = 30.0;

// The lesser of two distances, with the crease between their shapes filled in.
float melted(float a, float b) {
    float overlap = max(melt - abs(a - b), 0.0) / melt;
    return min(a, b) - 0.25 * melt * overlap * overlap;
}

// How far it is to the sculpture: a ring, and three balls that circle through it.
float sculpture(vec3 p) {
    p.y -= 1.2;
    float nearest = length(vec2(length(p.xy) - 0.85, p.z)) - 0.16;
    for (int i = 0; i < 3; i++) {
        float phase = 0.8 * iTime + 2.1 * float(i);
        vec3 centre = vec3(1.1 * cos(phase), 0.55 * sin(2.0 * phase), 0.7 * sin(phase));
        nearest = melted(nearest, length(p - centre) - 0.3);
    }
    return nearest;
}

// How far along a ray the sculpture is, and in y how wide the ray's narrowest miss was.
vec2 march(vec3 from, vec3 along) {
    float travelled = 0.02, narrowest = 1.0;
    for (int i = 0; i < 80 && travelled < FAR; i++) {
        float room = sculpture(from + travelled * along);
        if (room < 0.001 * travelled) return vec2(travelled, 0.0);
        narrowest = min(narrowest, 10.0 * room / travelled);
        travelled += room;
    }
    return vec2(FAR, narrowest);
}

vec3 normalAt(vec3 p) {
    vec2 e = vec2(0.002, 0.0);
    vec3 beside = vec3(sculpture(p + e.xyy), sculpture(p + e.yxy), sculpture(p + e.yyx));
    return normalize(beside - sculpture(p));
}

vec3 sky(vec3 along) {
    return mix(vec3(0.75, 0.8, 0.85), vec3(0.15, 0.35, 0.8), sqrt(max(along.y, 0.0)));
}

// Tiles whose edges are a pixel wide at any distance, by the derivatives of their coordinates.
vec3 tiles(vec2 p) {
    vec2 wave = abs(fract(0.5 * p) - 0.5) - 0.25;
    vec2 side = clamp(4.0 * wave / max(fwidth(p), 1e-5), -1.0, 1.0);
    return vec3(0.42 + 0.18 * side.x * side.y);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    // Dragging turns the camera about the sculpture.
    vec2 dragged = iMouse.x > 0.0 ? iMouse.xy / iResolution.xy : vec2(0.42, 0.25);
    float turn = 6.283 * (0.5 - dragged.x);
    vec3 eye = vec3(4.5 * sin(turn), 0.5 + 5.0 * max(dragged.y, 0.0), 4.5 * cos(turn));
    vec3 ahead = normalize(vec3(0.0, 1.05, 0.0) - eye);
    vec3 right = normalize(cross(ahead, vec3(0.0, 1.0, 0.0)));
    vec2 screen = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    vec3 along = normalize(2.6 * ahead + screen.x * right + screen.y * cross(right, ahead));

    float toFloor = eye.y / max(-along.y, 1e-4);
    vec3 floorColor = tiles((eye + toFloor * along).xz);
    float toSculpture = march(eye, along).x;
    bool isSculpture = toSculpture < min(toFloor, FAR);
    float depth = isSculpture ? toSculpture : toFloor;

    vec3 color = sky(along);
    if (depth < 3.0 * FAR) {
        vec3 p = eye + depth * along;
        vec3 normal = isSculpture ? normalAt(p) : vec3(0.0, 1.0, 0.0);
        float sun = max(dot(normal, SUN), 0.0) * march(p + 0.02 * normal, SUN).y;
        vec3 lit = (isSculpture ? paint : floorColor) * (sun + 0.4 * sky(normal));
        if (isSculpture) {
            vec3 mirrored = reflect(along, normal);
            lit += sun * pow(max(dot(mirrored, SUN), 0.0), 40.0);
            lit += 0.6 * pow(clamp(1.0 + dot(along, normal), 0.0, 1.0), 4.0) * sky(mirrored);
        }
        color = mix(color, lit, exp(-0.0015 * depth * depth));
    }
    fragColor = vec4(sqrt(min(color, 1.0)), 1.0);
}
