// Adds up the values at crowded positions as integers. Its threads are few, since as a rule they
// have nothing to do.
#include "analysis/fixed.glsl"
#include "array/crowds.glsl"

void main() {
    if (!ANY_CROWD) return;
    for (uint i = kw_thread; i < uint(count); i += kw_groups.x * uint(KW_THREADS)) {
        float value = load_values(int(i));
        int row = crowded_row(load_positions(int(i)), value);
        if (row == 0) continue;
        double scale = kw_power_of_two(fixed_exponent(crowds[row + PEAK], count));
        int64_t fixed_value = int64_t(double(value) * scale);
        uvec2 words = uvec2(uint(fixed_value), uint(fixed_value >> 32));
        uint before = atomicAdd(crowds[row + SUM], words.x);
        atomicAdd(crowds[row + SUM + 1], words.y + uint(before + words.x < before));
    }
}
