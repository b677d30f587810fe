"""Work on labelled regions that several nodes share."""

from functools import reduce as fold
from typing import Any

from kernelwire.kernel import (
    BOOL,
    INT32,
    UINT32,
    Buffer,
    Form,
    Fused,
    Kernel,
    Operand,
    Shape,
    Shaped,
    Term,
    Update,
    apply,
    ceil_div,
    coordinate,
    cover,
    evaluate,
    has_setting,
    limits,
    position,
    read,
    reduce,
    reshaped,
    scan,
    shifted,
    sort,
    take,
    term,
    zeros,
)

from ..array.accumulate import atomically
from ..filter.window import governed

MARK, AREAS = Kernel("analysis/mark.comp"), Kernel("analysis/areas.comp")

# Rows that a thread walks down.
RUN = 32
# The most words that a workgroup gathers in shared memory.
MOST_GATHERED = 2**12


def by_columns(
    kernel: Kernel, regions: Term, form: Shaped, /, room: int = 0, **arguments: Any
) -> Buffer:
    """Launch a kernel that includes analysis/columns.glsl over the values of `form`."""
    pitch = max(form.cell * (form.grid[0] if len(form.space) > 1 else 1), 1)
    rows = form.size // pitch
    geometry, each = governed(form, cover(pitch * ceil_div(rows, RUN)), work=2)
    (out,) = kernel.using(cell=max(form.cell, 1), each=each, room=room)(
        geometry, labels=Fused(regions, form.cell), pitch=pitch, rows=rows, run=RUN, **arguments
    )
    return out


def added_up(
    kernel: Kernel, regions: Term, form: Shaped, places: int, words: int, **arguments: Any
) -> Buffer:
    """`by_columns` for a kernel with analysis/tally.glsl, and its `places` × `words` totals."""
    totals = zeros(Form((places, words), UINT32))
    is_few = totals.size <= MOST_GATHERED and not (limits().software or has_setting())
    room = max(1 << (totals.size - 1).bit_length(), 256) if is_few else 0
    return by_columns(
        kernel, regions, form, room, totals=Update(totals), places=places, **arguments
    )


def areas(regions: Term, count: int) -> Buffer:
    """The number of elements with each label from 1 to `count`."""
    return added_up(AREAS, regions, regions, count, 1).view((count,), INT32)


def flagged(regions: Operand, chosen: Term, count: int) -> Term:
    """For each label from 0 to `count`, whether any of its elements is chosen."""
    flags = Update(zeros(Form((count + 1,), UINT32)))
    (out,) = MARK(cover(chosen.size), regions=Fused(regions), chosen=Fused(chosen), flags=flags)
    return term(out, BOOL)


def on_border(shape: Shape) -> Term:
    """Whether each element is the first or the last along any axis."""
    ends = [
        apply("equal", coordinate(shape, axis), end)
        for axis, size in enumerate(shape)
        for end in (0, size - 1)
    ]
    return fold(lambda a, b: apply("or", a, b), ends)


def ranks(x: Operand) -> Term:
    """For each element, the number of different values below it. Each NaN differs from all."""
    values = term(x)
    ordered, source = sort(reshaped(values, (values.size,)))
    assert source is not None
    rises = apply("not_equal", ordered, shifted(ordered, [-1], "nearest"))
    numbers = scan(apply("and", rises, apply("greater", position(rises.shape), 0)))
    start = zeros(Form(values.shape, INT32, values.channels))
    return term(atomically("max", start, source, term(numbers), main=False))


def narrowed(labels: Buffer) -> Term:
    """int32 labels with the same regions in the same order, and none above the number of elements.

    A table with a row for each then costs no more than the picture. Only huge labels need a sort.
    """
    positive = apply("max", labels, 0)
    if read(evaluate(apply("less_equal", reduce(positive, "max"), labels.size))):
        return term(positive, INT32)
    return ranks(positive) + apply("greater", reduce(positive, "min"), 0)


def renumbered(regions: Term, kept: Term) -> tuple[Term, Buffer]:
    """The regions whose row of `kept` is true, numbered from 1 with no gaps, and their count."""
    numbers, row = scan(kept), regions - 1
    stays = apply("and", apply("greater", regions, 0), take(kept, row))
    out = reshaped(apply("where", stays, take(numbers, row), 0), regions.shape, regions.channels)
    return out, evaluate(take(numbers, kept.size - 1))
