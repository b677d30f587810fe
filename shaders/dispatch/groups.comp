// The group counts of an indirect dispatch. Counts past the device's limit would be undefined, so
// they launch nothing and are reported.
uint groups_asked(int axis) {
{% if threads %}
    int64_t count = axis > 0 ? 1l : (kw_max(load_asked(0), 0l) + per_group - 1) / per_group;
{% else %}
    int64_t count = kw_max(load_asked(axis), 0l);
{% endif %}
    return uint(kw_min(count, 0xffffffffl));
}

void main() {
    uvec3 counts = uvec3(groups_asked(0), groups_asked(1), groups_asked(2));
    bool fits = all(lessThanEqual(counts, uvec3(most)));
    for (int axis = 0; axis < 3; axis++) {
        groups[axis] = fits ? counts[axis] : 0u;
        status[axis] = groups[axis];
        if (!fits) status[3 + axis] = counts[axis];
    }
}
