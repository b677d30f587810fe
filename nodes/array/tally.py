"""Many values that go to a few positions, as in a histogram.

A card serves the atomics on one word of its memory in turn, so each workgroup first gathers its own
values in shared memory. Floats are added as integers, in units that the largest value at each
position sets, so their sums do not drift.
"""

from kernelwire.kernel import (
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    UINT32,
    Buffer,
    Form,
    Fused,
    Kernel,
    Term,
    Update,
    apply,
    cover,
    evaluate,
    formula,
    glsl_type,
    govern,
    limits,
    take,
    term,
    zeros,
)

TALLY = Kernel("array/tally.comp")

THREADS, ITEMS = 1024, 32
# What every device has of shared memory.
MOST_BYTES = 2**15
# Fewer values are done before a workgroup has cleared its tally.
LEAST_VALUES = 2**16
_INFINITY = 0x7F800000


def suits(places: int, itemsize: int, values: Term) -> bool:
    """Whether so many totals of this size are few for these values."""
    fits = places * itemsize <= MOST_BYTES
    return fits and values.size >= LEAST_VALUES and not limits().software


def tallied(op: str, x: Buffer, positions: Term, values: Term, main: bool) -> Buffer:
    """`x` with the sums of integer values, or the maxima of 32-bit ones."""
    words = x.nbytes // 4
    geometry = cover(values.size, THREADS, ITEMS)
    kernel = TALLY.using(
        op=op,
        kind=x.dtype.name,
        type=glsl_type(x.dtype),
        room=max(1 << (words - 1).bit_length(), THREADS),
    )
    (out,) = kernel(
        govern(values, geometry, flat=True) if main else geometry,
        positions=Fused(positions),
        values=Fused(values),
        totals=Update(x.view((words,), INT32 if x.dtype == INT32 else UINT32)),
        count=values.size,
        places=x.size,
    )
    return out.view(x.shape, x.dtype, x.channels)


def float_sums(x: Buffer, positions: Term, values: Term, main: bool) -> Buffer:
    """`x` with the sums of float32 values."""
    sizes = formula("floatBitsToUint({0}) & 0x7fffffffu", UINT32, values)
    peaks = tallied("max", zeros(Form(x.shape, UINT32)), positions, sizes, main=False)
    # No sum of so many values below 2^bits overflows. Where the peak is infinite, finite values
    # count for nothing, and the infinities of each sign are counted in a word of their own.
    bits = 62 - values.size.bit_length()
    power = "packDouble2x32(uvec2(0u, (uint({1}) - ({0} >> 23)) << 20))"
    is_finite = apply("less", peaks, _INFINITY)
    scales = evaluate(
        apply("where", is_finite, formula(power, FLOAT64, peaks, 1023 + 126 + bits), 0.0)
    )
    scaled = apply("round", term(values, FLOAT64) * take(scales, positions))
    infinite = apply("where", apply("less", values, 0), term(2**32, INT64), 1)
    whole = apply("where", apply("less", sizes, _INFINITY), term(scaled, INT64), infinite)
    sums = term(tallied("add", zeros(Form(x.shape, INT64)), positions, whole, main))
    above = apply("where", apply("and", sums, 2**32 - 1), float("inf"), term(0, FLOAT32))
    below = apply("where", apply("shift_right", sums, 32), float("inf"), term(0, FLOAT32))
    special = apply("where", apply("greater", peaks, _INFINITY), float("nan"), above - below)
    total = term(x, FLOAT64) + apply("where", is_finite, term(sums, FLOAT64) / scales, special)
    # A position that gets nothing keeps its bits, the sign of a zero too.
    return evaluate(apply("where", peaks, term(total, FLOAT32), x))
