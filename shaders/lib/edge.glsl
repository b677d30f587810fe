// scipy.ndimage's ways to bring a coordinate i back into 0 … n − 1. The `_near` forms need no
// division, and hold while i is less than n beyond either end.

int kw_nearest(int i, int n) { return clamp(i, 0, n - 1); }

int kw_wrap_near(int i, int n) { return i < 0 ? i + n : i >= n ? i - n : i; }
int kw_reflect_near(int i, int n) { return i < 0 ? -1 - i : i >= n ? 2 * n - 1 - i : i; }
int kw_mirror_near(int i, int n) { return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i; }

// GLSL leaves % undefined for negative operands.
int kw_wrap(int i, int n) {
    int rest = int(uint(i < 0 ? -1 - i : i) % uint(n));
    return i < 0 ? n - 1 - rest : rest;
}

int kw_reflect(int i, int n) { return kw_reflect_near(kw_wrap(i, 2 * n), n); }
int kw_mirror(int i, int n) { return kw_mirror_near(kw_wrap(i, max(2 * n - 2, 1)), n); }
