// What the stages hand to each other. Each vec3 has a scalar behind it, so that no row is padded.

// The queues. Each holds the numbers of the paths that wait for one stage.
const int ACTIVE = 0, DIFFUSE = 1, METAL = 2, GLASS = 3, SHADOW = 4;
// A material is the queue that shades it, or one of these, which end a path.
const int LAMP = 5, SKY = 6;

// The first sphere of a scene is its lamp, and the sky encloses all the others.
struct Sphere {
    vec3 center;
    float radius;
    vec3 color;
    int material;
    // The other colour of a checkerboard, or the sky's colour overhead.
    vec3 second;
    float roughness;
};

struct Path {
    vec3 origin;
    // The sphere that the ray has hit.
    int sphere;
    vec3 direction;
    int bounces;
    // The share of the light from ahead that reaches the camera.
    vec3 throughput;
    // 1 if a shadow ray stands in for the lamp on this bounce.
    int lamp_sampled;
    vec3 radiance;
    uint seed;
    // The shadow ray, and the light that it brings if nothing is in its way.
    vec3 to_lamp;
    float lamp_distance;
    vec3 from_lamp;
    uint number;
};
