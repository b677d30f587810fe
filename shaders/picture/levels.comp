// The running total of each tile's histogram, once it is clipped. All bins are raised alike, but
// none above `clip`, until they hold the tile's elements again; bisection finds by how much.
const int BINS = 256;

void main() {
    KW_EACH(tile) {
        int first = tile * BINS;
        float raise = 0.0, change = clip;
        for (int turn = 0; turn < 25; turn++) {
            float excess = 0.0;
            for (int i = first; i < first + BINS; i++) {
                excess += min(raise + change, clip - float(counts[i]));
            }
            if (excess <= 0.0) raise += change;
            change *= 0.5;
        }
        float total = 0.0;
        for (int i = first; i < first + BINS; i++) {
            total += min(float(counts[i]) + raise, clip);
            levels[i] = total;
        }
    }
}
