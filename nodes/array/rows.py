"""Rows picked by index, for `gather` and `scatter`."""

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    INT32,
    Alarm,
    Array,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Operand,
    Status,
    apply,
    cover,
    filled,
    rows_in_use,
    term,
)

ROWS = Kernel("array/rows.comp")
FARTHEST = 2**31 - 1


def checked_rows(indices: Operand, x: Buffer) -> Buffer:
    """The indices as int32 rows of `x`, counted from the first. One out of range fails the run."""
    given = term(filled(indices))
    if not x.shape:
        raise NodeError("x is a single value, so it has no rows to index.")
    if given.dtype.kind not in "iu" and given.size:
        advice = "`compact` picks by a mask." if given.dtype.kind == "b" else "Cast them first."
        raise NodeError(f"indices must be integers, not {given.dtype.name}. {advice}")
    in_use, rows = rows_in_use(x), x.shape[0]
    if given.size and not rows:
        raise NodeError("x has no rows, so every index is out of range.")
    if given.dtype != INT32 and given.size:
        # A cast alone would wrap a wild index around, perhaps into range.
        given = apply("clip", given, 0 if given.dtype.kind == "u" else -FARTHEST, FARTHEST)

    def explain(status: Array) -> str:
        above, below, count = map(int, status)
        beyond = " or beyond" if (above or below) >= FARTHEST else ""
        return f"the index {above or -below:,}{beyond} is out of range: x has {count:,} rows."

    out, *_ = ROWS(
        cover(given.size, per_thread=4),
        indices=Fused(term(given, INT32)),
        count=given.size,
        rows=rows if in_use is None else in_use,
        picked=New(Form(given.shape, INT32), fused=True),
        worst=Status(3, Alarm(f"an index is out of range: x has {rows:,} rows.", explain=explain)),
    )
    return out
