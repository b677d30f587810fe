// Counts each lane's numbers into bins from `low` to `high`, first within the workgroup.
#include "editor/number.glsl"

shared uint own[KW_THREADS];

void main() {
    own[kw_local] = 0u;
    barrier();
    int lane = int(kw_group_id.y), stride = int(kw_groups.x) * KW_THREADS;
    for (int row = int(kw_global_id.x); row < rows; row += stride) {
        double value = number_at(offset + row * steps.x + lane * steps.y);
        if (is_finite(value) && value >= low && value <= high) {
            int bin = int((value - low) / (high - low) * double(bins));
            atomicAdd(own[clamp(bin, 0, bins - 1)], 1u);
        }
    }
    barrier();
    if (own[kw_local] != 0u) atomicAdd(counts[lane * bins + int(kw_local)], own[kw_local]);
}
