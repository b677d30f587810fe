// Square roots that are exact for squares, which a GPU's own are not.

float kw_sqrt(float x) {
#ifdef KW_SOFTWARE
    precise float root = sqrt(x);
    return root;
#else
    precise float reciprocal = inversesqrt(x);
    precise float estimate = x * reciprocal;
    precise float root = fma(fma(-estimate, estimate, x), 0.5 * reciprocal, estimate);
    // Zero and infinity are their own roots, and make NaN above.
    return root > 0.0 || x < 0.0 ? root : x;
#endif
}

double kw_sqrt(double x) {
    precise double root = sqrt(x);
#ifndef KW_SOFTWARE
    precise double refined = root + fma(-root, root, x) / (root + root);
    if (refined > 0.0lf) return refined;
#endif
    return root;
}
