"""The words of HLSL and Slang that a compute shader can use."""

_KEYWORDS = """
    break case cbuffer column_major const continue default do else extension false for groupshared
    if import in inout interface let namespace no_diff out packoffset precise public register return
    row_major static struct switch this true typealias typedef uniform unorm var while
    Differentiable branch flatten loop numthreads shader unroll
"""
KEYWORDS = frozenset(_KEYWORDS.split())

_SIZES = ["", *"234", *(f"{rows}x{columns}" for rows in "234" for columns in "234")]
_RESOURCES = """Buffer ByteAddressBuffer StructuredBuffer Texture1D Texture2D Texture2DArray
    Texture3D"""
_OTHERS = """void AppendStructuredBuffer ConstantBuffer ConsumeStructuredBuffer SamplerState
    TextureCube"""
TYPES = frozenset(
    [kind + size for kind in ("bool", "int", "uint", "half", "float", "double") for size in _SIZES]
    + [access + name for access in ("", "RW") for name in _RESOURCES.split()]
    + _OTHERS.split()
)

# Parameters, and the names that have them.
_SIGNATURES = {
    "()": """AllMemoryBarrier AllMemoryBarrierWithGroupSync DeviceMemoryBarrier
        DeviceMemoryBarrierWithGroupSync GroupMemoryBarrier GroupMemoryBarrierWithGroupSync""",
    "(x)": """abs acos all any asfloat asin asint asuint atan ceil cos cosh countbits degrees
        determinant diffPair exp exp2 f16tof32 f32tof16 firstbithigh firstbitlow floor frac isinf
        isnan length log log10 log2 normalize radians rcp reversebits round rsqrt saturate sign sin
        sinh sqrt tan tanh transpose trunc""",
    "(a, b)": "atan2 cross distance dot fmod max min mul pow reflect step",
    "(a, b, t)": "lerp",
    "(a, b, c)": "mad",
    "(x, low, high)": "clamp",
    "(low, high, x)": "smoothstep",
    "(function)": "bwd_diff fwd_diff",
    "(target, value, out before)": """InterlockedAdd InterlockedAnd InterlockedExchange
        InterlockedMax InterlockedMin InterlockedOr InterlockedXor""",
    "(target, expected, value, out before)": "InterlockedCompareExchange",
    "uint3": "SV_DispatchThreadID SV_GroupID SV_GroupThreadID",
    "uint": "SV_GroupIndex",
}
BUILTINS = {name: signature for signature, names in _SIGNATURES.items() for name in names.split()}
