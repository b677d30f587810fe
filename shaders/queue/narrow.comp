// Wide integers as int32, with a count of those that do not fit.
void main() {
    KW_EACH(i) {
        int64_t value = load_wide(i);
        if (value < int64_t(least) || value > int64_t(0x7fffffff)) atomicAdd(misfits[0], 1u);
        store_narrow(i, int(value));
    }
}
