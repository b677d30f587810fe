// Sets the flag of every region that has a chosen element.

void main() {
    KW_EACH(i) {
        if (!bool(load_chosen(i))) continue;
        int region = load_regions(i);
        if (flags[region] == 0u) atomicOr(flags[region], 1u);
    }
}
