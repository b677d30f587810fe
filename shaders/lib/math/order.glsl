// GLSL's min, max and sign drop NaN. These keep it, as NumPy's do.

float kw_min(float a, float b) {
    precise float least = a < b || isnan(a) ? a : b;
    return least;
}

double kw_min(double a, double b) {
    precise double least = a < b || isnan(a) ? a : b;
    return least;
}

float kw_max(float a, float b) {
    precise float greatest = a > b || isnan(a) ? a : b;
    return greatest;
}

double kw_max(double a, double b) {
    precise double greatest = a > b || isnan(a) ? a : b;
    return greatest;
}

float kw_sign(float x) {
    precise float result = isnan(x) ? x : float(int(x > 0.0) - int(x < 0.0));
    return result;
}

double kw_sign(double x) {
    precise double result = isnan(x) ? x : double(int(x > 0.0) - int(x < 0.0));
    return result;
}

int kw_sign(int x) {
    return sign(x);
}

int kw_min(int a, int b) {
    return min(a, b);
}

uint kw_min(uint a, uint b) {
    return min(a, b);
}

int kw_max(int a, int b) {
    return max(a, b);
}

uint kw_max(uint a, uint b) {
    return max(a, b);
}

// At version 430, glslang has no built-in functions on 64-bit integers.
#ifdef KW_INT64
int64_t kw_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

uint64_t kw_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

int64_t kw_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

uint64_t kw_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

#include "lib/math/widen.glsl"

int64_t kw_sign(int64_t x) {
    return kw_widen(int(x > 0l) - int(x < 0l));
}
#endif
