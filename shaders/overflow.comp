// Notes whether any element is marked. Threads that race all write the same.
void main() {
    KW_EACH(i) {
        if (load_marked(i) != 0u) found[0] = 1u;
    }
}
