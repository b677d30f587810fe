// The units make the constant of gravity 1. The bodies that have mass come first.
struct Body {
    vec3 position;
    float mass;
    vec3 velocity;
    // Which of the two galaxies it was born in, for its colour.
    float home;
};

// Gravity is smoothed within this distance, so that close passes need no shorter steps.
const float SOFTENING = 0.15;
