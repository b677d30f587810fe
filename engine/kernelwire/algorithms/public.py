"""The algorithms as `kernelwire.kernel` publishes them. These signatures are frozen.

With `main`, the node's dispatch setting governs the algorithm's chief launch. A node that has a
launch of its own for that leaves it out.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from ..errors import NodeError, suggest
from ..ir.buffer import Buffer, Trimmed
from ..ir.reduction import Combiner
from ..ir.terms import Operand, Term, term
from . import compact as compaction
from . import scan as scanning
from . import sort as sorting
from .emit import expand_rows
from .gather import row_positions, take_rows
from .histogram import bin_numbers, histogram
from .statistics import statistic

__all__ = [
    "argreduce",
    "bin_numbers",
    "compact",
    "expand",
    "histogram",
    "reduce",
    "row_positions",
    "scan",
    "sort",
    "take_rows",
]

_Summary: TypeAlias = Literal["sum", "prod", "mean", "std", "var", "min", "max", "any", "all"]
_Running: TypeAlias = Literal["sum", "prod", "min", "max"]


def reduce(
    x: Operand,
    op: _Summary = "sum",
    axis: int | Sequence[int] | None = None,
    *,
    skip_nan: bool = False,
    main: bool = False,
) -> Buffer:
    """A summary along some axes, or of all, with NumPy's types: the `reduce` node."""
    _check_choice("reduce", op, get_args(_Summary))
    return statistic(x, op, axis, skip_nan, main=main)[0]


def argreduce(
    x: Operand,
    op: Literal["min", "max"],
    axis: int | Sequence[int] | None = None,
    *,
    skip_nan: bool = False,
    main: bool = False,
) -> tuple[Buffer, Buffer]:
    """The first index of the extreme, flat over the reduced axes, and the value there."""
    _check_choice("argreduce", op, ("min", "max"))
    return statistic(x, "argmin" if op == "min" else "argmax", axis, skip_nan, main=main)


def scan(
    x: Operand,
    op: _Running = "sum",
    axis: int | None = None,
    *,
    exclusive: bool = False,
    main: bool = False,
) -> Buffer:
    """Each value combined with all before it, along an axis or in the flattened array."""
    _check_choice("scan", op, get_args(_Running))
    return scanning.scan(x, Combiner(op), axis, exclusive, main=main)


def sort(
    x: Operand,
    *,
    descending: bool = False,
    algorithm: sorting.Algorithm = "auto",
    positions: bool = True,
    main: bool = False,
) -> tuple[Buffer, Term | None]:
    """A stable sort along the last axis, and the flat position in x that each value came from.

    Without `positions` those may be None, which is quicker.
    """
    _check_choice("sort", algorithm, get_args(sorting.Algorithm))
    return sorting.sort(x, descending, algorithm, order=positions, main=main)


def compact(
    x: Buffer | Term,
    mask: Operand,
    *,
    values: bool = True,
    indices: bool = True,
    main: bool = False,
) -> tuple[Trimmed | None, Trimmed | None, Buffer]:
    """`x[mask]` for a mask over the leading axes, the flat indices where it is set, and the count.

    What is not asked for is None.
    """
    compaction.check_mask(x.shape, term(mask).shape)
    *found, count = compaction.compact(
        x if values else None, mask, indices=indices, trim=True, main=main
    )
    kept, places = (None if rows is None else Trimmed(rows, count) for rows in found)
    return kept, places, count


def expand(counts: Operand, rows: int) -> tuple[Buffer, Term]:
    """Repeat each of so many rows by its count, or all by one.

    For each copy it gives the row that it came from, and its number among that row's copies.
    """
    return expand_rows(counts, rows)


def _check_choice(function: str, choice: str, known: Sequence[str]) -> None:
    if choice not in known:
        raise NodeError(f"{function} does not know {choice!r}. {suggest(choice, known)}")
