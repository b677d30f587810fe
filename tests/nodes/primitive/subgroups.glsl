// GL_KHR_shader_subgroup for llvmpipe, which lacks it but runs 4 or more threads in lockstep.
shared uint exchanged[KW_THREADS];

#define OWN_LANE (gl_LocalInvocationIndex % uint(KW_SUBGROUP))
#define FIRST_LANE (gl_LocalInvocationIndex - OWN_LANE)

uint emulated_shuffle(uint value, uint lane) {
    exchanged[gl_LocalInvocationIndex] = value;
    memoryBarrierShared();
    uint other = exchanged[FIRST_LANE + lane % uint(KW_SUBGROUP)];
    memoryBarrierShared();
    return other;
}

int emulated_shuffle(int value, uint lane) {
    return int(emulated_shuffle(uint(value), lane));
}

uvec2 emulated_shuffle(uvec2 value, uint lane) {
    return uvec2(emulated_shuffle(value.x, lane), emulated_shuffle(value.y, lane));
}

uvec3 emulated_shuffle(uvec3 value, uint lane) {
    return uvec3(emulated_shuffle(value.xy, lane), emulated_shuffle(value.z, lane));
}

uvec4 emulated_shuffle(uvec4 value, uint lane) {
    return uvec4(emulated_shuffle(value.xy, lane), emulated_shuffle(value.zw, lane));
}

uvec4 emulated_ballot(bool vote) {
    uint votes = uint(vote) << OWN_LANE;
    for (uint reach = 1u; reach < uint(KW_SUBGROUP); reach *= 2u) {
        votes |= emulated_shuffle(votes, OWN_LANE ^ reach);
    }
    return uvec4(votes, 0u, 0u, 0u);
}

#define gl_SubgroupID (gl_LocalInvocationIndex / uint(KW_SUBGROUP))
#define gl_SubgroupInvocationID OWN_LANE
#define gl_SubgroupLtMask uvec4((1u << OWN_LANE) - 1u)
#define subgroupShuffle emulated_shuffle
#define subgroupShuffleUp(value, reach) emulated_shuffle(value, OWN_LANE - (reach))
#define subgroupBallot emulated_ballot
#define subgroupAny(vote) (emulated_ballot(vote).x != 0u)

// Atomics may be served in any order. Here the odd lanes go first.
uint served;
#define ODD (OWN_LANE % 2u == 1u)
#define atomicAdd(memory, value) \
    (served = ODD ? uint(atomicAdd(memory, value)) : 0u, \
     ODD ? served : uint(atomicAdd(memory, value)))
