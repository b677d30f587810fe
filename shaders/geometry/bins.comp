// The flat bin of each point, or -1. A quotient guesses the bin, and its edges have the last word.

double rounded(double x) {
    precise double result = {{ "double(float(x))" if narrow else "x" }};
    return result;
}

// As `np.linspace` has it.
double edge(int number, double low, double spacing) {
    precise double at = rounded(rounded(double(number) * spacing) + low);
    return at;
}

int bin_of(double x, double low, double high, int size) {
    if (low == high) {
        low = rounded(low - 0.5);
        high = rounded(high + 0.5);
    }
    if (isnan(x) || x < low || x > high) return -1;
    precise double spacing = rounded(rounded(high - low) / double(size));
    int bin = clamp(int((x - low) / spacing), 0, size - 1);
    bin -= int(bin > 0 && x < edge(bin, low, spacing));
    return bin + int(bin < size - 1 && x >= edge(bin + 1, low, spacing));
}

void main() {
    KW_EACH(i) {
        int bin = 0;
        for (int axis = 0; axis < {{ axes }} && bin >= 0; axis++) {
            double x = load_points(i * {{ axes }} + axis);
            int own = bin_of(x, ends[2 * axis], ends[2 * axis + 1], sizes(axis));
            bin = own < 0 ? -1 : bin * sizes(axis) + own;
        }
        store_bins(i, bin);
    }
}
