// What the flow and the ink share: the way upstream, the jets and the mouse.
// Lengths are in heights of the picture, so they do not depend on its resolution.

uniform sampler2D flow;  // x and y: the velocity, in heights a step. z: the pressure.
uniform float time = 0.0;
uniform float jets = 1.0;
uniform float mouse_x = 0.5, mouse_y = 0.5, mouse_dx = 0.0, mouse_dy = 0.0;
uniform bool down = false;

const int JETS = 3;
const float TURN = 6.2831853;

vec2 shape() {
    vec2 cells = vec2(textureSize(flow, 0));
    return vec2(cells.x / cells.y, 1.0);
}

// Where what is now at `place` was a step ago, by the midpoint rule.
vec2 upstream(vec2 place) {
    vec2 halfway = place - 0.5 * textureLod(flow, place, 0.0).xy / shape();
    return place - textureLod(flow, halfway, 0.0).xy / shape();
}

float blob(vec2 place, vec2 centre, float radius) {
    vec2 away = (place - centre) * shape() / radius;
    return exp(-dot(away, away));
}

vec2 heading(float angle) { return vec2(cos(angle), sin(angle)); }

float jet_angle(int jet) { return TURN * float(jet) / float(JETS) + 0.25 * time; }

vec2 jet_place(int jet) { return 0.5 + 0.36 * heading(jet_angle(jet)); }

float stirred(vec2 place) { return down ? blob(place, vec2(mouse_x, mouse_y), 0.05) : 0.0; }
