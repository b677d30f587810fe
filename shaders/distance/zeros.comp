// A bit for each zero of the mask. `ends` has the position of each word's last zero, and then,
// from the last word back, that of its first, negated: running maxima carry both across words.
const int NONE = -0x7fffffff;

void main() {
    KW_EACH(word) {
        uint found = 0u;
        for (int bit = 0; bit < 32; bit += 4) {
            int i = 32 * word + bit;
            if (i >= size) break;
            uvec4 zero = uvec4(equal(uvec4(load4_mask(i)), uvec4(0u)));
            found |= (zero.x | zero.y << 1 | zero.z << 2 | zero.w << 3) << bit;
        }
        if (size - 32 * word < 32) found &= (1u << (size & 31)) - 1u;
        bits[word] = found;
        ends[word] = found == 0u ? NONE : 32 * word + findMSB(found);
        ends[2 * words - 1 - word] = found == 0u ? NONE : -(32 * word + findLSB(found));
    }
}
