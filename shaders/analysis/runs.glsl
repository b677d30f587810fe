// Labelling works on runs: equal foreground elements side by side in a row. Bit b of word w stands
// for element 32 w + b, and `starts` marks where runs begin. The part of a run within one word is
// a piece, named by its first element. Pieces form trees in `parents`, where a root holds a
// negative number: the complement of the first element known in its tree.

// The first elements of a word's pieces.
uint pieces(uint filled_bits, uint start_bits) {
    return start_bits | (filled_bits & 1u);
}

// The piece of a foreground element, given the starts in its word.
int piece_at(int i, uint start_bits) {
    return (i & ~31) + findMSB((start_bits | 1u) & (~0u >> (31 - (i & 31))));
}

// Loops over the elements whose bits are set.
#define EACH_BIT(i, word, bits) \
    for (int left = int(bits), i; i = 32 * (word) + findLSB(left), left != 0; left &= left - 1)
