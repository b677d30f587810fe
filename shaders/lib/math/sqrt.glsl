// Square roots that are exact for squares, which a GPU's own are not.
#include "lib/math/split.glsl"

float kw_sqrt(float x) {
#ifdef KW_SOFTWARE
    precise float root = sqrt(x);
    return root;
#else
    precise float reciprocal = inversesqrt(x);
    precise float estimate = x * reciprocal;
    precise float root = fma(kw_residual(x, estimate, estimate), 0.5 * reciprocal, estimate);
    // For zero and infinity, which make NaN above, and for what is too small to split.
    precise float plain = 1.0 / reciprocal;
    return root > sqrt(KW_LEAST_SPLIT) ? root : plain;
#endif
}

double kw_sqrt(double x) {
#if !defined(KW_SOFTWARE) && !defined(KW_EMULATED_64)
    // One step of Newton's method with no division, which would take longer than all the rest.
    precise double reciprocal = inversesqrt(x);
    precise double root = x * reciprocal;
    double head = kw_head(root);
    precise double tail = root - head;
    precise double rest = ((x - head * head) - (head + head) * tail) - tail * tail;
    precise double refined = root + rest * (0.5lf * reciprocal);
    // Below this the tail's square loses bits.
    if (refined > 1e-140lf) return refined;
#endif
    precise double plain = sqrt(x);
    return plain;
}
