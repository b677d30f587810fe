"""NumPy's reductions by name, with its types and its ways with NaN."""

from collections.abc import Sequence
from math import prod
from typing import Literal

from ..dtypes import BOOL, COMPLEX64, FLOAT32, FLOAT64, INT64, UINT64, DType
from ..errors import NodeError
from ..ir.alarms import Alarm
from ..ir.buffer import Buffer
from ..ir.reduction import MAX, MIN, SUM, Combiner
from ..ir.terms import Operand, Term, apply, formula, reshaped, term
from ..kernel.evaluate import evaluate
from ..kernel.padding import filled, masked, rows_for_terms
from ..kernel.trace import check
from .reduce import reduce, reduced_axes

Statistic = Literal[
    "sum", "prod", "mean", "std", "var", "min", "max", "any", "all", "argmin", "argmax"
]

SPREAD = Combiner("spread")
ONLY_NAN = Alarm("every value is NaN, so with skip_nan there is no index to give.")


def statistic(
    x: Operand,
    op: Statistic = "sum",
    axis: int | Sequence[int] | None = None,
    skip_nan: bool = False,
    *,
    main: bool = False,
) -> tuple[Buffer, Buffer]:
    """The result and the element: one buffer twice, except that argmin and argmax give an index."""
    axes = reduced_axes(axis, term(x).ndim)
    # Padding that repeats the first row changes no extreme. A sum or a product leaves it out.
    rows = rows_for_terms(x) if 0 in axes and op in ("sum", "prod", "mean", "std", "var") else None
    source = term(filled(x) if rows is None else x)
    skip_nan &= source.dtype.kind in "fc"
    if op in ("min", "max", "argmin", "argmax"):
        if not all(source.shape[at] for at in axes):
            raise NodeError(f"there is no {op} of no values: x is empty.")
        operation = Combiner("min" if "min" in op else "max", skip_nan, indexed="arg" in op)
        found = reduce(source, operation, axes, main=main)
        if skip_nan and operation.indexed:
            check(ONLY_NAN, statistic(apply("isnan", found[0]), "any")[0])
        return found[-1], found[0]
    if op in ("mean", "std", "var"):
        out = _moment(source, op, axes, skip_nan, rows, main)
    else:
        if rows is not None:
            source = masked(source, rows, op == "prod")
        if skip_nan:
            source = _without_nan(source, source, int(op in ("prod", "all")))
        if op in ("any", "all"):
            (out,) = reduce(term(source, BOOL), MAX if op == "any" else MIN, axes, main=main)
        elif op == "sum" and source.dtype == COMPLEX64:
            out = evaluate(
                _complex(*(_sum(part, axes, main) for part, main in _parts(source, main)))
            )
        else:
            (out,) = reduce(source, Combiner(op), axes, _widened(source.dtype), main=main)
    return out, out


def _widened(dtype: DType) -> DType:
    return {"b": INT64, "i": INT64, "u": UINT64}.get(dtype.kind, dtype)


def _without_nan(x: Term, like: Term, stand_in: int = 0) -> Term:
    return apply("where", apply("isnan", like), stand_in, x)


def _parts(x: Term, main: bool) -> list[tuple[Term, bool]]:
    """The real and imaginary parts, of which the first has the main launch."""
    return (
        [(apply("real", x), main), (apply("imag", x), False)]
        if x.dtype.kind == "c"
        else [(x, main)]
    )


def _complex(real: Operand, imaginary: Operand) -> Term:
    return formula("vec2({0}, {1})", COMPLEX64, real, imaginary)


def _sum(x: Term, axes: list[int], main: bool = False) -> Term:
    """The sum as float64. That of 32-bit integers is exact up to then."""
    exact = x.dtype.kind != "f" and x.dtype.itemsize <= 4
    return term(reduce(x, SUM, axes, INT64 if exact else FLOAT64, main=main)[0], FLOAT64)


def _moment(
    x: Term, op: Statistic, axes: list[int], skip_nan: bool, rows: Term | None, main: bool
) -> Buffer:
    def total(values: Term, main: bool = False) -> Term:
        values = _without_nan(values, x) if skip_nan else values
        return _sum(masked(values, rows, False), axes, main)

    count: Operand = prod(x.shape[axis] for axis in axes)
    if skip_nan:
        count = _sum(masked(apply("not", apply("isnan", x)), rows, False), axes)
    elif rows is not None:
        count = term(rows, FLOAT64) * prod(x.shape[axis] for axis in axes[1:])
    parts = _parts(x, main)
    dtype = FLOAT64 if x.dtype == FLOAT64 else FLOAT32
    if op == "mean":
        means = [total(part, is_main) / count for part, is_main in parts]
        return evaluate(_complex(*means) if len(means) == 2 else term(means[0], dtype))
    if dtype == FLOAT32 and x.size and not skip_nan and rows is None:
        first, *others = (
            term(reduce(part, SPREAD, axes, FLOAT64, main=is_main)[0]) for part, is_main in parts
        )
        variance = sum(others, first) / count
    else:
        # One read has no digits to spare for float64, and needs a value that is sure to count.
        kept = tuple(1 if axis in axes else size for axis, size in enumerate(x.shape))
        differences = [
            term(part, FLOAT64) - reshaped(evaluate(total(part, is_main) / count), kept)
            for part, is_main in parts
        ]
        first, *others = (difference * difference for difference in differences)
        variance = total(sum(others, first)) / count
    return evaluate(term(variance if op == "var" else apply("sqrt", variance), dtype))
