// For each run of rows in each lane: how many numbers are finite, and their least, greatest, mean
// and summed squared deviation. The host merges runs into statistics, or into a plot's envelope.
#include "editor/number.glsl"

void main() {
    ivec2 at = ivec2(kw_global_id.xy);
    if (any(greaterThanEqual(at, kw_extent.xy))) return;
    int count = 0;
    double low = 0.0lf, high = 0.0lf, first = 0.0lf, sum = 0.0lf, squares = 0.0lf;
    int end = min((at.x + 1) * run, rows);
    for (int row = at.x * run; row < end; row++) {
        double value = number_at(offset + row * steps.x + at.y * steps.y);
        if (!is_finite(value)) continue;
        // Sums are taken from the first value, or a large mean would swamp the deviation.
        if (count == 0) first = low = high = value;
        count++;
        low = min(low, value);
        high = max(high, value);
        sum += value - first;
        squares += (value - first) * (value - first);
    }
    double shift = sum / double(max(count, 1));
    int to = (at.y * kw_extent.x + at.x) * 5;
    found[to] = double(count);
    found[to + 1] = low;
    found[to + 2] = high;
    found[to + 3] = first + shift;
    found[to + 4] = squares - sum * shift;
}
