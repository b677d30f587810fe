// Each record that yields any writes its number where its first copy goes.
void main() {
    KW_EACH(i) {
        if (load_counts(i) > 0) heads[starts[i]] = i;
    }
}
