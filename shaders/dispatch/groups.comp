// The group counts of an indirect dispatch. Counts past the device's limit would be undefined, so
// they launch nothing and are reported.
void main() {
{% if threads %}
    int64_t count = max(load_asked(0), int64_t(0));
    i64vec3 counts = i64vec3((count + per_group - 1) / per_group, 1, 1);
{% else %}
    i64vec3 counts = max(i64vec3(load_asked(0), load_asked(1), load_asked(2)), i64vec3(0));
{% endif %}
    bool fits = all(lessThanEqual(counts, i64vec3(most)));
    for (int axis = 0; axis < 3; axis++) {
        uint groups_asked = uint(min(counts[axis], int64_t(0xffffffffu)));
        groups[axis] = fits ? groups_asked : 0u;
        status[axis] = groups[axis];
        if (!fits) status[3 + axis] = groups_asked;
    }
}
