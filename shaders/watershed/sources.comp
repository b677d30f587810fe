// The costs before the flood: see costs.glsl.

void main() {
    KW_EACH(i) {
        bool marked = load_seeds(i) != 0;
        costs[2 * i] = marked ? heights[i] : 0xffffffffu;
        costs[2 * i + 1] = marked ? 0u : bool(load_inside(i)) ? 0xfffffffeu : 0xffffffffu;
    }
}
