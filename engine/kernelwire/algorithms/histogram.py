"""Histograms that agree with `np.histogram` count for count, even for values on an edge."""

from collections.abc import Sequence

import numpy as np

from ..dtypes import FLOAT32, FLOAT64, GLSL_TYPES, INT32, INT64, UINT32, Array, DType
from ..errors import NodeError
from ..ir.alarms import Alarm
from ..ir.buffer import Adjustable, Buffer, Form, constant
from ..ir.dispatch import Geometry, ceil_div
from ..ir.elementwise import take
from ..ir.parameters import from_parameter
from ..ir.reduction import MAX, MIN
from ..ir.terms import Operand, Term, apply, is_bare, position, term
from ..kernel.coverage import cover
from ..kernel.evaluate import evaluate
from ..kernel.kernel import Fused, Kernel, New, Update
from ..kernel.trace import check, limits, zeros
from .lines import Lines, governed, power_of_two, tile_of
from .reduce import reduce

HISTOGRAM = Kernel("primitive/histogram.comp")
EDGES = Kernel("primitive/edges.comp")

# On an H100 at 2^26 and 256 bins, 0.104 ms; 512 threads take 0.113.
THREADS, ITEMS = 1024, 128
# On llvmpipe, 8 to 64 threads take the same time. The longest search must fit the loop budget.
SOFTWARE_THREADS, SOFTWARE_ITEMS = 8, 1024
MAX_BINS = 2**27
# Where the bins do not fit in shared memory: the words that serve the common ones, and the bits of
# each that count.
CACHE_WORDS, COUNT_BITS = 2**12, 18


def histogram(
    x: Operand,
    bins: int | Sequence[float] = 10,
    range: Sequence[Operand] | Buffer | None = None,
    *,
    main: bool = False,
) -> tuple[Buffer, Buffer]:
    """The int64 counts, and the edges: float64 for float64 values, else float32.

    `bins` is a number of equal bins, or their edges. `range` is two numbers or single values, or a
    buffer of two; by default it is that of x. With `main`, the node's dispatch setting governs the
    launch that counts.
    """
    source = term(x)
    edges = _edges(source, bins, range)
    count = edges.size - 1
    search = count.bit_length()
    source, geometry = governed(source, _geometry(source.size), main, True, search)
    tile, room = tile_of(geometry), power_of_two(count, 256, MAX_BINS)
    # A workgroup counts in shared memory if the bins fit there, and it has values to fill them.
    tallies = 4 * room <= limits().shared_bytes and tile >= count
    can_cache = tile < 2**COUNT_BITS and count <= CACHE_WORDS << 32 - COUNT_BITS
    cached = not tallies and can_cache and tile >= CACHE_WORDS and not limits().software
    lines = Lines(1, source.size, 1)
    (counts,) = HISTOGRAM.using(
        real=GLSL_TYPES[edges.dtype],
        numbers=False,
        room=room if tallies else CACHE_WORDS if cached else 0,
        cached=COUNT_BITS if cached else 0,
        wide=lines.quad(source.dtype, tile) if geometry.items >= 4 else "",
    )(
        geometry,
        x=Fused(source),
        edges=edges,
        counts=Update(zeros(Form((2 * count,), UINT32))),
        bins=count,
        equal_bins=isinstance(bins, int),
        **lines.uniforms(tile),
    )
    return counts.view((count,), INT64), _shown(edges, source)


def bin_numbers(
    x: Operand,
    bins: int | Sequence[float] = 10,
    range: Sequence[Operand] | Buffer | None = None,
) -> tuple[Buffer, Buffer]:
    """The int32 bin in which `histogram` counts each value, or -1 if in none; and the edges."""
    source = term(x)
    edges = _edges(source, bins, range)
    (numbers,) = HISTOGRAM.using(real=GLSL_TYPES[edges.dtype], numbers=True, room=0)(
        cover(source.size),
        x=Fused(source),
        edges=edges,
        numbers=New(Form(source.shape, INT32), fused=True),
        bins=edges.size - 1,
        equal_bins=isinstance(bins, int),
    )
    return numbers, _shown(edges, source)


def _edges(x: Term, bins: int | Sequence[float], ends: Sequence[Operand] | Buffer | None) -> Buffer:
    if x.dtype.kind == "c":
        raise NodeError("bins hold real numbers. Take `abs` or `real` first.")
    # Integers are compared with float64 edges, as in NumPy.
    real = FLOAT32 if x.dtype == FLOAT32 else FLOAT64
    return _equal(x, bins, ends, real) if isinstance(bins, int) else _given(bins, real)


def _shown(edges: Buffer, x: Term) -> Buffer:
    return evaluate(term(edges, FLOAT64 if x.dtype == FLOAT64 else FLOAT32))


def _geometry(size: int) -> Geometry:
    if limits().software:
        return cover(size, SOFTWARE_THREADS, SOFTWARE_ITEMS)
    return cover(size, THREADS, power_of_two(ceil_div(size, 512 * THREADS), 16, ITEMS))


def _given(edges: Sequence[float], real: DType) -> Buffer:
    wide = np.array(edges, FLOAT64)
    if len(wide) < 2 or not (wide[1:] >= wide[:-1]).all():
        raise NodeError("a list of bins holds their edges: two or more numbers that never fall.")
    with np.errstate(over="ignore"):
        return constant(wide.astype(real))


def _equal(x: Term, bins: int, ends: Sequence[Operand] | Buffer | None, real: DType) -> Buffer:
    if not 1 <= bins <= MAX_BINS:
        raise NodeError(f"bins is {bins:,}, and must be from 1 to {MAX_BINS:,}.")
    advice = (
        "x holds NaN or infinity. Give a `range`, and they are left out." if ends is None else ""
    )
    if ends is None:
        ends = [reduce(x, operation)[0] for operation in (MIN, MAX)] if x.size else (0, 1)
    if (ends.size if isinstance(ends, Buffer) else len(ends)) != 2:
        raise NodeError("a range is two numbers: the lowest edge and the highest.")
    if isinstance(ends, Adjustable):
        return from_parameter(lambda pair: _spaced(pair[0], pair[1], bins, real), ends)  # type: ignore[no-any-return]
    low, high = (take(ends, 0), take(ends, 1)) if isinstance(ends, Buffer) else ends
    if is_bare(low) and is_bare(high):
        return from_parameter(_spaced, low, high, bins, real)  # type: ignore[no-any-return]
    low, high = (evaluate(term(end, real)).view(()) for end in (low, high))
    # The two ends, and then whether they run backwards.
    picks = [apply("equal", position((3,)), at) for at in (0, 1)]
    seen = apply("where", picks[0], low, apply("where", picks[1], high, apply("less", high, low)))
    most = float(np.finfo(real).max)

    def explain(values: Array) -> str:
        return _fault(values[0], values[1], advice) or ""

    not_finite = Alarm(advice or "the range is not finite.", -most, most, explain=explain)
    check(
        [not_finite, Alarm("the range runs backwards.", start=2, explain=explain)], evaluate(seen)
    )
    (edges,) = EDGES.using(real=GLSL_TYPES[real])(
        cover(bins + 1, 64),
        low=Fused(low),
        high=Fused(high),
        edges=New(Form((bins + 1,), real)),
        bins=bins,
    )
    return edges


def _spaced(low: float, high: float, bins: int, real: DType) -> Array:
    with np.errstate(over="ignore"):
        if fault := _fault(*np.array([low, high], real)):
            raise NodeError(fault)
    spare = 0.5 if low == high else 0.0
    return np.linspace(low - spare, high + spare, bins + 1).astype(real)


def _fault(low: float, high: float, advice: str = "") -> str | None:
    if not np.isfinite([low, high]).all():
        return advice or f"the range {low:g} to {high:g} is not finite."
    return f"the range {low:g} to {high:g} runs backwards." if low > high else None
