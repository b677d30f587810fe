// A hash table of the positions that a sample of the values goes to, at most half full. Its first
// word says whether any position is crowded. Then comes a filter, small enough to stay in the cache,
// in which each crowded position sets a bit; and then `slots` rows. All of it starts as zeros.
#define POSITION 0
#define SAMPLES 1
// The bits of the greatest magnitude, and the sum in fixed point, low word first.
#define PEAK 2
#define SUM 3
#define ROW_WORDS 5
#define FILTER_WORDS 1024
#define FIRST_ROW (1 + FILTER_WORDS)

#define ANY_CROWD (crowds[0] != 0u)
// So many samples stand for about a thousand values.
const uint CROWDED = 8u;

uint scrambled(uint x) {
    x *= 0x9e3779b1u;
    x = (x ^ x >> 15) * 0x85ebca6bu;
    return x ^ x >> 13;
}

#define FILTER_WORD(at) crowds[1u + scrambled(uint(at)) / 32u % uint(FILTER_WORDS)]
#define FILTER_BIT(at) (1u << scrambled(uint(at)) % 32u)

// Where the search for a position looks on its `probe`-th try. A row holds the position plus 1.
int row_of(int at, uint probe) {
    return FIRST_ROW + ROW_WORDS * int((scrambled(uint(at)) + probe) & uint(slots - 1));
}

// The row in which this value is summed, or 0 if it is added as a float. Infinities and NaN are.
int crowded_row(int at, float value) {
    if (!ANY_CROWD || floatBitsToUint(value) << 1 >= 0xff000000u) return 0;
    if ((FILTER_WORD(at) & FILTER_BIT(at)) == 0u) return 0;
    for (uint probe = 0u;; probe++) {
        int row = row_of(at, probe);
        uint found = crowds[row + POSITION];
        if (found == 0u) return 0;
        if (found == uint(at) + 1u) return crowds[row + SAMPLES] >= CROWDED ? row : 0;
    }
}
