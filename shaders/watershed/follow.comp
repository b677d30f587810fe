// Follows each element's pointers to their end, or for `hops` of them.

void main() {
    KW_EACH(i) {
        int at = i;
        for (int hop = 0; hop < hops; hop++) {
            int next = parents[at];
            if (next == at) break;
            at = next;
        }
        ancestors[i] = at;
    }
}
