// Where a thread is. A launch with more groups than the device allows runs as several dispatches,
// so kernels use these in place of gl_WorkGroupID, gl_NumWorkGroups and gl_GlobalInvocationID.
#define kw_group_id (gl_WorkGroupID + kw_first_group.xyz)
#if KW_INDIRECT
#define kw_groups gl_NumWorkGroups
#else
#define kw_groups kw_launch_groups.xyz
#endif
#define kw_global_id (kw_group_id * gl_WorkGroupSize + gl_LocalInvocationID)

// The same in one row, whatever the shape of the groups.
#define kw_local gl_LocalInvocationIndex
#define kw_group ((kw_group_id.z * kw_groups.y + kw_group_id.y) * kw_groups.x + kw_group_id.x)
#define kw_thread (kw_group * uint(KW_THREADS) + kw_local)

#define KW_ITEMS (KW_PER_THREAD * KW_CELL)

// The flat positions of this thread's first value and of the end of its row.
ivec2 kw_span() {
#if KW_FLAT
    uvec3 at = uvec3(kw_thread * uint(KW_PER_THREAD), 0u, 0u);
#else
    uvec3 at = kw_global_id * uvec3(KW_PER_THREAD, 1, 1);
#endif
    if (any(greaterThanEqual(at, uvec3(kw_extent)))) return ivec2(0);
    int row = (int(at.z) * kw_extent.y + int(at.y)) * kw_extent.x;
    return (row + ivec2(at.x, kw_extent.x)) * KW_CELL;
}

// Loops over the flat position of each value that the geometry gives to this thread.
#define KW_EVERY(i, step) \
    for (int i = kw_span().x, kw_end = kw_span().y, kw_done = 0; \
         kw_done < KW_ITEMS && i < kw_end; kw_done += step, i += step)
#define KW_EACH(i) KW_EVERY(i, 1)
