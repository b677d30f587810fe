// Changes the length of one axis from `before` to `after`, with `inner` elements from each step
// along it to the next. The weights lie tap by tap, so neighbouring threads read neighbours.
void main() {
    KW_EACH(i) {
        uint line = uint(i) / uint(inner);
        int at = int(line % uint(after));
        int start = int(line / uint(after)) * before * inner + i - int(line) * inner;
        int first = firsts[at];
        precise float sum = 0.0, blocks = 0.0;
        float least = uintBitsToFloat(0x7f800000u), greatest = -least;
        for (int tap = 0; tap < taps; tap++) {
            float weight = weights[tap * after + at];
            int from = kw_mirror{{ "_near" if near else "" }}(first + tap, before);
            float value = load_source(start + from * inner);
            // A NaN that has no weight must not spread.
            sum = fma(weight, weight == 0.0 ? 0.0 : value, sum);
            least = weight == 0.0 ? least : min(least, value);
            greatest = weight == 0.0 ? greatest : max(greatest, value);
{% if long %}
            // Rounding would pile up in one long sum.
            if ((tap & 511) == 511) {
                blocks += sum;
                sum = 0.0;
            }
{% endif %}
        }
        sum += blocks;
        // A mean lies among its values but for rounding. Only a spline may overshoot them.
        if (!isnan(sum){{ " && least == greatest" if overshoots }}) sum = clamp(sum, least, greatest);
        store_resampled(i, sum);
    }
}
