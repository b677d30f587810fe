// Turns the totals of regions.comp into areas, centroids and boxes.
#include "analysis/fixed.glsl"

void main() {
    KW_EACH(region) {
        int word = region * (1 + 4 * axes);
        uint area = totals[word++];
        areas[region] = int(area);
        for (int axis = 0; axis < axes; axis++, word += 4) {
            double sum = double(totals[word + 1]) * WORD + double(totals[word]);
            centroids[region * axes + axis] = area == 0u ? KW_NAN : float(sum / double(area));
            boxes[2 * region * axes + axis] = area == 0u ? 0 : int(~totals[word + 2]);
            boxes[(2 * region + 1) * axes + axis] = int(totals[word + 3]);
        }
    }
}
