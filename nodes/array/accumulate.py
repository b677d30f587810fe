"""Combining values that meet at one position, for every type, with only 32-bit atomics."""

from dataclasses import replace
from math import inf, nan, prod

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
    Form,
    Fused,
    Kernel,
    Operand,
    Term,
    Update,
    apply,
    ceil_div,
    cover,
    each,
    evaluate,
    formula,
    glsl_type,
    govern,
    has_setting,
    limits,
    position,
    reshaped,
    row_positions,
    strided,
    strides,
    take,
    term,
    zeros,
)

from . import tally
from .crowds import FEW, Crowds

ACCUMULATE = Kernel("array/accumulate.comp")
FLOAT_ATOMICS = "GL_NV_shader_atomic_float"

THREADS, LEAST_SWEPT = 256, 2**18
# From so many values for each total, reading it first spares enough atomics. With one for each, a
# maximum takes 0.72 ms rather than 0.38 that way.
READS_FIRST = 4
# Totals that outgrow a card's cache are done a window at a time. On an H200, adding 2²⁴ floats at
# random to as many takes 0.58 ms in one sweep, and 0.38 in two to six.
WINDOW_BYTES, MOST_WINDOWS = 24 * 2**20, 6
# Under NVIDIA's OpenGL, random reads of 256 MiB take ten times as long as those of 64.
LARGEST_WINDOW = 2**26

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
    sweeps = 0 if main and has_setting() else _sweeps(start, values)
    groups = ceil_div(values.size, 4 * THREADS)
    if sweeps:
        geometry = replace(cover(sweeps * groups * THREADS, THREADS), work=64)
        geometry = govern(values, geometry, work=64) if main else geometry
    else:
        geometry = each(values, work=16) if main else cover(values.size)
    out, *table = ACCUMULATE.using(
        op=op,
        kind=dtype.name,
        type=glsl_type(dtype),
        native=native,
        crowds=may_drift,
        sweeps=bool(sweeps),
        reads_first=not sweeps or values.size > READS_FIRST * start.size,
    )(
        geometry,
        positions=Fused(positions, reuse=max(sweeps, 1)),
        values=Fused(values, reuse=max(sweeps, 1)),
        totals=Update(start.view((start.nbytes // 4,), word)),
        count=values.size,
        sweep_groups=groups,
        window=ceil_div(start.size, max(sweeps, 1)),
        **(Crowds.among(positions).arguments if may_drift else {}),
    )
    out = out.view(start.shape, start.dtype, start.channels)
    return Crowds(*table).added_to(out, positions, values) if may_drift else out


def _sweeps(totals: Buffer, values: Term) -> int:
    """How often to go through the values, four to a thread; or 0 for once, one to a thread."""
    if limits().software or values.size < LEAST_SWEPT:
        return 0
    windows = min(ceil_div(totals.nbytes, WINDOW_BYTES), MOST_WINDOWS)
    is_scattered = prod(totals.shape[1:]) < 8 and 4 * values.size >= totals.size
    return windows if is_scattered and totals.nbytes <= MOST_WINDOWS * LARGEST_WINDOW else 1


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

    Two limbs keep 62 bits of that value, and leave room for 2^31 values in an int64. Where it is
    not finite, they count the infinities of each sign instead, and a NaN as one of either.
    """
    exponents = formula("max(unpackDouble2x32({0}).y & 0x7ff00000u, 1u << 20)", UINT32, values)
    largest = atomically("max", zeros(Form(x.shape, UINT32)), positions, exponents)
    unit = formula("packDouble2x32(uvec2(0u, {0}))", FLOAT64, largest)

    # A value's limbs lie side by side, so that both go to one sector of memory.
    value, own_unit = (reshaped(v, (*values.shape, 1)) for v in (values, take(unit, positions)))
    is_low = position((2,))
    scaled = value / own_unit * 2.0**30
    high = apply("round", scaled)
    digits = apply("where", is_low, apply("round", (scaled - high) * 2.0**32), high)
    infinite = apply("not", apply("less", apply("where", is_low, -value, value), inf))
    limbs = apply("where", apply("less", own_unit, inf), term(digits, INT64), infinite)
    empty = zeros(Form((*x.shape, 2), INT64))
    sums = atomically("add", empty, row_positions(positions, (2,)), limbs, main=False)

    upper, lower = (
        term(strided(sums, x.shape, strides(sums.shape)[:-1], limb), FLOAT64) for limb in (0, 1)
    )
    special = apply("where", upper, apply("where", lower, nan, unit), -unit)
    finite = (upper + lower * 2.0**-32) * 2.0**-30 * unit
    return term(x) + apply("where", apply("less", unit, inf), finite, special)
