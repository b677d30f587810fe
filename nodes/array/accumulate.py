"""Combining values that meet at one position, for every type, with only 32-bit atomics."""

from kernelwire.kernel import (
    BOOL,
    COMPLEX64,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    UINT32,
    UINT64,
    Buffer,
    DType,
    Form,
    Fused,
    Kernel,
    Operand,
    Term,
    Update,
    apply,
    cover,
    each,
    evaluate,
    formula,
    glsl_type,
    limits,
    take,
    term,
    zeros,
)

from . import tally
from .crowds import FEW, Crowds

ACCUMULATE = Kernel("array/accumulate.comp")
FLOAT_ATOMICS = "GL_NV_shader_atomic_float"

# To and from a uint64 that is larger for a larger value.
_SIGN = "(1ul << 63)"
_KEYS = {
    UINT64: ("{0}", "{0}"),
    INT64: (f"uint64_t({{0}}) ^ {_SIGN}", f"int64_t({{0}} ^ {_SIGN})"),
    FLOAT64: ("kw_rank_of_double({0})", "kw_double_of_rank({0})"),
}


def accumulated(op: str, x: Buffer, positions: Term, values: Term) -> Term | Buffer:
    """`x` with each value added to, or held against, the element at its flat position."""
    if x.dtype == BOOL and op == "add":
        op = "max"
    if x.dtype.itemsize == 8 and op != "add":
        return _wide_extreme(op, x, positions, values)
    if x.dtype == COMPLEX64:
        real, imaginary = (
            atomically(op, apply(part, x), positions, apply(part, values), main=part == "real")
            for part in ("real", "imag")
        )
        return apply("complex", real, imaginary)
    if x.dtype == FLOAT64:
        return _wide_sum(x, positions, values)
    return atomically(op, x, positions, values)


def atomically(op: str, x: Operand, positions: Term, values: Term, main: bool = True) -> Buffer:
    """The same by atomic operations: any on 32 bits, and sums of int64."""
    start = evaluate(x)
    dtype = start.dtype
    if op == "add" and dtype == FLOAT32 and tally.suits(start.size, 8, values):
        return tally.float_sums(start, positions, values, main)
    if op != "min" and dtype != FLOAT32 and tally.suits(start.size, dtype.itemsize, values):
        return tally.tallied(op, start, positions, values, main)
    native = op == "add" and dtype == FLOAT32 and FLOAT_ATOMICS in limits().extensions
    # A device without float atomics swaps bits, and 64-bit values are two words.
    word = FLOAT32 if native else INT32 if dtype == INT32 else UINT32
    may_drift = op == "add" and dtype == FLOAT32 and values.size > FEW
    kernel = ACCUMULATE.using(
        op=op, kind=dtype.name, type=glsl_type(dtype), native=native, crowds=may_drift
    )
    out, *table = kernel(
        each(values, work=16) if main else cover(values.size),
        positions=Fused(positions),
        values=Fused(values),
        totals=Update(start.view((start.nbytes // 4,), word)),
        **(Crowds.among(positions).arguments if may_drift else {}),
    )
    out = out.view(start.shape, start.dtype, start.channels)
    return Crowds(*table).added_to(out, positions, values) if may_drift else out


def _wide_extreme(op: str, x: Buffer, positions: Term, values: Term) -> Term:
    """Settle the high words first, and then the low words among the values that tie on those."""
    encode, decode = _KEYS[x.dtype]

    def words(operand: Operand) -> tuple[Term, Term]:
        key = formula(encode, UINT64, operand)
        key = key if op == "max" else apply("not", key)
        # Like NumPy, let NaN win either way.
        key = apply("where", apply("isnan", operand), 2**64 - 1, key)
        return term(apply("shift_right", key, 32), UINT32), term(key, UINT32)

    (x_high, x_low), (high, low) = words(x), words(values)
    top = atomically("max", x_high, positions, high)
    bottom = atomically(
        "max",
        apply("where", apply("equal", x_high, top), x_low, 0),
        positions,
        apply("where", apply("equal", high, take(top, positions)), low, 0),
        main=False,
    )
    key = apply("or", apply("shift_left", term(top, UINT64), 32), term(bottom, UINT64))
    return formula(decode, x.dtype, key if op == "max" else apply("not", key))


def _wide_sum(x: Buffer, positions: Term, values: Term) -> Term:
    """Add float64 as integers, in units set by the largest value at each position.

    Two limbs keep 62 bits of that value, and leave room for 2^31 values in an int64.
    """

    def total(op: str, dtype: DType, parts: Term, main: bool = False) -> Term:
        return term(atomically(op, zeros(Form(x.shape, dtype)), positions, parts, main))

    finite = apply("less", apply("abs", values), float("inf"))
    ordinary = apply("where", finite, values, 0)
    exponents = formula("max(unpackDouble2x32({0}).y & 0x7ff00000u, 1u << 20)", UINT32, ordinary)
    largest = total("max", UINT32, exponents, main=True)
    unit = formula("packDouble2x32(uvec2(0u, {0}))", FLOAT64, largest)
    scaled = ordinary / take(unit, positions) * 2.0**30
    high = apply("round", scaled)
    low = apply("round", (scaled - high) * 2.0**32)
    sums = [term(total("add", INT64, term(limb, INT64)), FLOAT64) for limb in (high, low)]
    # Infinities and NaN add up the same in any precision.
    special = total("add", FLOAT32, term(apply("where", finite, 0, values), FLOAT32))
    return term(x) + apply(
        "where", special, special, (sums[0] + sums[1] * 2.0**-32) * 2.0**-30 * unit
    )
