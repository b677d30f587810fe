// The edges of equal bins between two values on the GPU, rounded as np.linspace rounds them.
#define Real {{ real }}

void main() {
    if (kw_thread > uint(bins)) return;
    precise Real low = load_low(0);
    precise Real high = load_high(0);
    if (low == high) {
        low -= Real(0.5);
        high += Real(0.5);
    }
    precise Real width = high - low;
    // Division of floats may be off by a bit; that of doubles, rounded to float, is not.
    precise Real stride = Real(double(width) / double(bins));
    precise Real edge = Real(kw_thread) * stride + low;
    // The width of a range that is finite may not be.
    if (isinf(width)) edge = Real(mix(double(low), double(high), double(kw_thread) / double(bins)));
    edges[kw_thread] = kw_thread == uint(bins) ? high : edge;
}
