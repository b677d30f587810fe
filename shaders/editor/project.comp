// The greatest, the least or the mean along the depth of a strided view of rows × columns × lanes.
// What is not finite is passed over, unless there is nothing else.
#include "editor/number.glsl"

// `sense` is 1 for the greatest, -1 for the least and 0 for the mean, which is a float32.
void main() {
    ivec3 at = ivec3(kw_global_id);
    if (any(greaterThanEqual(at, kw_extent.xyz))) return;
    int first = offset + at.y * steps.x + at.x * steps.y + at.z * steps.z;
    int best = first, count = 0;
    double extreme = 0.0lf, sum = 0.0lf;
    for (int slice = 0; slice < depth; slice++) {
        int from = first + slice * slice_step;
        double value = number_at(from);
        if (!is_finite(value)) continue;
        if (count == 0 || sense * value > extreme) {
            extreme = sense * value;
            best = from;
        }
        sum += value;
        count++;
    }
    int to = ((at.y * kw_extent.x + at.x) * kw_extent.z + at.z) * width;
    if (sense == 0) {
        picked[to] = count > 0 ? floatBitsToUint(float(sum / count)) : 0x7fc00000u;
        return;
    }
    for (int word = 0; word < width; word++) picked[to + word] = words[best + word];
}
