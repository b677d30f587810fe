"""The words of GLSL that a compute shader can use."""

_KEYWORDS = """
    break buffer case coherent const continue default discard do else false flat for highp if in
    inout layout lowp mediump out precise precision readonly restrict return shared struct switch
    true uniform volatile while writeonly
    binding column_major local_size_x local_size_y local_size_z location row_major std140 std430
    r8 r16f r32f r32i r32ui rg16f rg32f rgba8 rgba8ui rgba16f rgba32f rgba32i rgba32ui
"""
KEYWORDS = frozenset(_KEYWORDS.split())

_SHAPES = "1D", "2D", "3D", "Cube", "Buffer", "1DArray", "2DArray", "CubeArray"
TYPES = frozenset(
    ["void", "bool", "int", "uint", "float", "double", "int64_t", "uint64_t", "atomic_uint"]
    + [f"{kind}vec{size}" for kind in ("", "b", "i", "u", "d") for size in "234"]
    + [f"{d}mat{n}{by}" for d in ("", "d") for n in "234" for by in ("", "x2", "x3", "x4")]
    + [k + name + s for k in ("", "i", "u") for name in ("sampler", "image") for s in _SHAPES]
    + ["sampler2DShadow", "samplerCubeShadow", "sampler2DArrayShadow"]
)

# Parameters or a type, and the names that have them.
_SIGNATURES = {
    "()": """barrier groupMemoryBarrier memoryBarrier memoryBarrierAtomicCounter
        memoryBarrierBuffer memoryBarrierImage memoryBarrierShared""",
    "(x)": """abs acos acosh all any asin asinh atanh bitCount bitfieldReverse ceil cos cosh degrees
        exp exp2 findLSB findMSB floatBitsToInt floatBitsToUint floor fract intBitsToFloat
        inversesqrt isinf isnan length log log2 normalize not radians round roundEven sign sin sinh
        sqrt tan tanh trunc uintBitsToFloat""",
    "(vector)": "packDouble2x32 packHalf2x16 packSnorm2x16 packSnorm4x8 packUnorm2x16 packUnorm4x8",
    "(bits)": """unpackDouble2x32 unpackHalf2x16 unpackSnorm2x16 unpackSnorm4x8 unpackUnorm2x16
        unpackUnorm4x8""",
    "(x, y)": """cross distance dot equal greaterThan greaterThanEqual lessThan lessThanEqual
        matrixCompMult max min mod notEqual outerProduct pow""",
    "(y, x)": "atan",
    "(matrix)": "determinant inverse transpose",
    "(x, low, high)": "clamp",
    "(x, y, share)": "mix",
    "(a, b, c)": "fma",
    "(edge, x)": "step",
    "(edge0, edge1, x)": "smoothstep",
    "(x, out whole)": "modf",
    "(x, out exponent)": "frexp",
    "(x, exponent)": "ldexp",
    "(incident, normal)": "reflect",
    "(incident, normal, eta)": "refract",
    "(normal, incident, reference)": "faceforward",
    "(x, offset, bits)": "bitfieldExtract",
    "(base, insert, offset, bits)": "bitfieldInsert",
    "(x, y, out carry)": "uaddCarry usubBorrow",
    "(x, y, out high, out low)": "imulExtended umulExtended",
    "(memory, value)": "atomicAdd atomicAnd atomicExchange atomicMax atomicMin atomicOr atomicXor",
    "(memory, compare, value)": "atomicCompSwap",
    "(counter)": "atomicCounter atomicCounterDecrement atomicCounterIncrement",
    "(image)": "imageSize",
    "(image, at)": "imageLoad",
    "(image, at, value)": """imageStore imageAtomicAdd imageAtomicAnd imageAtomicExchange
        imageAtomicMax imageAtomicMin imageAtomicOr imageAtomicXor""",
    "(image, at, compare, value)": "imageAtomicCompSwap",
    "(sampler)": "textureQueryLevels",
    "(sampler, level)": "textureSize",
    "(sampler, at)": "texture textureGather textureProj",
    "(sampler, at, level)": "texelFetch textureLod",
    "(sampler, at, offset)": "textureGatherOffset textureOffset",
    "(sampler, at, level, offset)": "texelFetchOffset textureLodOffset",
    "(sampler, at, dx, dy)": "textureGrad",
    "(condition, values…)": "KW_ASSERT",
    "(values…)": "KW_PRINT",
    "uvec3": """gl_GlobalInvocationID gl_LocalInvocationID gl_NumWorkGroups gl_WorkGroupID
        gl_WorkGroupSize""",
    "uint": "gl_LocalInvocationIndex",
}
BUILTINS = {name: signature for signature, names in _SIGNATURES.items() for name in names.split()}
