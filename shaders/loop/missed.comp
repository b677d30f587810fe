// Counts the times that an inner loop has ended without its `until`.
void main() {
    if (load_stopped(0) == 0u) missed[0]++;
}
