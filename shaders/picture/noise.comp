// Octaves of noise over a lattice in three dimensions, of which a picture is one slice.

// Three numbers from 0 to 1 for a lattice point, by Jarzynski and Olano's hash pcg3d.
vec3 random_at(ivec3 point, uint key) {
    uvec3 v = (uvec3(point) + key * uvec3(0x9e3779b9u, 0x85ebca6bu, 0xc2b2ae35u)) * 1664525u
        + 1013904223u;
    v.x += v.y * v.z; v.y += v.z * v.x; v.z += v.x * v.y;
    v ^= v >> 16;
    v.x += v.y * v.z; v.y += v.z * v.x; v.z += v.x * v.y;
    return vec3(v >> 8) * (1.0 / 16777216.0);
}

{% if kind == "gradient" %}
// Perlin's: each corner of the cell has a slope, and a quintic fades one into the next.
float octave(ivec3 cell, vec3 within, uint key) {
    vec3 fade = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    float sum = 0.0;
    for (int number = 0; number < 8; number++) {
        ivec3 corner = ivec3(number, number >> 1, number >> 2) & 1;
        vec3 weights = mix(1.0 - fade, fade, vec3(corner));
        vec3 slope = 2.0 * random_at(cell + corner, key) - 1.0;
        sum += weights.x * weights.y * weights.z * dot(slope, within - vec3(corner));
    }
    return 0.5 + sum;
}
{% else %}
// Worley's: the distance to the nearest of the points that lie one in each cell.
float octave(ivec3 cell, vec3 within, uint key) {
    float nearest = 1.0;
    for (int number = 0; number < 27; number++) {
        ivec3 other = ivec3(number % 3, number / 3 % 3, number / 9) - 1;
        vec3 away = vec3(other) + random_at(cell + other, key) - within;
        nearest = min(nearest, dot(away, away));
    }
    return sqrt(nearest);
}
{% endif %}

void main() {
    int octaves = int(clamp(load_octaves(0), 1.0, {{ most_octaves }}.0));
    float roughness = load_roughness(0);
    vec3 moved = vec3(load_offset(1), load_offset(0), load_time(0));
    KW_EACH(i) {
        vec3 centre = vec3(i % size.x, i / size.x % size.y, i / (size.x * size.y)) + 0.5;
        // A picture lies at the same depth whatever its size.
        if (size.z == 1) centre.z = 0.0;
        precise vec3 point = centre * pitch * load_scale(0) + moved;
        float sum = 0.0, total = 0.0, weight = 1.0;
        for (int done = 0; done < octaves; done++) {
            // The shift keeps the octaves' lattices, where gradient noise is flat, apart.
            precise vec3 shifted = point + 0.375;
            vec3 cell = floor(shifted);
            sum += weight * octave(ivec3(cell), shifted - cell, load_seed(0) * 16u + uint(done));
            total += weight;
            weight *= roughness;
            point *= 2.0;
        }
        precise float mean = sum / total;
        store_result(i, clamp(mean, 0.0, 1.0));
    }
}
