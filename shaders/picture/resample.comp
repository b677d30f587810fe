// Changes the length of one axis from `before` to `after`, with `inner` elements from each step
// along it to the next. The weights lie tap by tap, so neighbouring threads read neighbours.
void main() {
    KW_EACH(i) {
        uint line = uint(i) / uint(inner);
        int at = int(line % uint(after));
        int start = int(line / uint(after)) * before * inner + i - int(line) * inner;
        int first = firsts[at];
        precise float sum = 0.0;
        for (int tap = 0; tap < taps; tap++) {
            float weight = weights[tap * after + at];
            int from = kw_mirror{{ "_near" if near else "" }}(first + tap, before);
            float value = load_source(start + from * inner);
            // A NaN that has no weight must not spread.
            sum = fma(weight, weight == 0.0 ? 0.0 : value, sum);
        }
        store_resampled(i, sum);
    }
}
