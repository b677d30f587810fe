// Copies the words of a strided rows × columns × lanes view, so that the host has exact values.
void main() {
    ivec3 at = ivec3(kw_global_id);
    if (any(greaterThanEqual(at, kw_extent.xyz))) return;
    int from = offset + at.y * steps.x + at.x * steps.y + at.z * steps.z;
    int to = ((at.y * kw_extent.x + at.x) * kw_extent.z + at.z) * width;
    for (int word = 0; word < width; word++) picked[to + word] = words[from + word];
}
