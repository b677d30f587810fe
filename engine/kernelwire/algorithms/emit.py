"""Expansion: each record yields some number of records.

A scan of the counts tells where each record's copies start. Its number is written there, and a
running maximum carries that across the copies. The work is even however uneven the counts are.
"""

from ..dtypes import FLOAT64, INT32, describe
from ..errors import NodeError
from ..ir.buffer import Buffer, Form
from ..ir.elementwise import take
from ..ir.reduction import MAX, SUM
from ..ir.terms import Operand, Term, apply, broadcast, known, position, reshaped, term
from ..kernel.coverage import cover
from ..kernel.evaluate import evaluate
from ..kernel.kernel import Fused, Kernel, Update
from ..kernel.trace import read, zeros
from .reduce import reduce
from .scan import scan

HEADS = Kernel("primitive/heads.comp")

MOST = 2**31 - 1


def expand_rows(counts: Operand, rows: int) -> tuple[Buffer, Term]:
    """`expand` for so many records, with a count for each or one for all."""
    given = term(counts)
    if given.shape not in ((), (1,), (rows,)):
        raise NodeError(
            f"counts is {describe(given.shape)}, and there are {rows:,} records. "
            "Give one count for each, or one for all."
        )
    if given.dtype.kind in "biu" and (value := known(given)) is not None:
        each = int(value)
        if 0 <= each < MOST and each * rows < MOST:
            # The host knows the total, so nothing is read back.
            made, step = position((each * rows,)), max(each, 1)
            return evaluate(apply("floor_divide", made, step)), apply("mod", made, step)
    return expand(broadcast(reshaped(given, (given.size,)), (rows,)))


def expand(counts: Operand) -> tuple[Buffer, Term]:
    """For each new record, the flat index of the count that made it and its number among those.

    The total is read back, which ends a segment of the plan.
    """
    given = term(counts)
    if given.dtype.kind not in "biu" and given.size:
        raise NodeError(f"counts must be integers, not {given.dtype.name}. Cast them first.")
    # One sum tells the total and whether any count is negative. In float64 it cannot overflow.
    marked = apply("where", apply("less", given, 0), float("-inf"), term(given, FLOAT64))
    total = read(reduce(marked, SUM)[0]).item()
    if total < 0:
        raise NodeError("a count is negative.")
    if total >= MOST:
        raise NodeError(f"the counts add up to more than {MOST - 1:,} records.")
    narrow = term(given, INT32)
    starts = scan(narrow, SUM, exclusive=True)
    (heads,) = HEADS(
        cover(given.size),
        counts=Fused(narrow),
        starts=starts,
        heads=Update(zeros(Form((int(total),), INT32))),
    )
    source = scan(heads, MAX)
    return source, position(source.shape) - take(starts, source)
