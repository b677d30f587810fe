// Counts the positions of one value in each `spacing`, picked so that no pattern is missed.
#include "array/crowds.glsl"

void main() {
    KW_EACH(i) {
        int at = load_positions(i * spacing + int(scrambled(uint(i)) % uint(spacing)));
        for (uint probe = 0u;; probe++) {
            int row = row_of(at, probe);
            uint found = atomicCompSwap(crowds[row + POSITION], 0u, uint(at) + 1u);
            if (found != 0u && found != uint(at) + 1u) continue;
            if (atomicAdd(crowds[row + SAMPLES], 1u) == CROWDED - 1u) {
                crowds[0] = 1u;
                atomicOr(FILTER_WORD(at), FILTER_BIT(at));
            }
            break;
        }
    }
}
