"""`reduce`: one value for each line along an axis, or for the whole array."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import Field

from kernelwire.kernel import Buffer, Operand, Range, argreduce, node, reduce, term

from ..buffer.shapes import counted, whole_axes
from .quantiles import percentile

Statistic = Literal[
    "sum", "prod", "mean", "std", "var", "median", "percentile",
    "min", "max", "any", "all", "argmin", "argmax",
]  # fmt: skip
_Percent: TypeAlias = Annotated[float, Field(ge=0, le=100)]


def reference(
    x: Any,
    op: str = "sum",
    axis: Any = None,
    skip_nan: bool = False,
    keepdims: bool = False,
    q: Any = 50,
) -> Any:
    x = np.asarray(x)
    if skip_nan and op in ("any", "all"):
        x, skip_nan = np.where(np.isnan(x), op == "all", x), False
    if op in ("median", "percentile"):
        x = x.astype(np.float64)
    if op in ("sum", "prod", "mean", "std", "var"):
        x = x.astype({"f": np.float64, "c": np.complex128}.get(x.dtype.kind, x.dtype))
    more = [q] if op == "percentile" else []
    if op == "percentile" and isinstance(q, list) and q and skip_nan and not x.size:
        # Of an empty array, np.nanpercentile forgets the axis of q.
        out = np.stack([reference(x, op, axis, skip_nan, keepdims, each)[0] for each in q])
        return out, out
    out, value = (
        getattr(np, f"nan{name}" if skip_nan else name)(
            x, *more, tuple(axis) if isinstance(axis, list) else axis, keepdims=keepdims
        )
        for name in (op, op.removeprefix("arg"))
    )
    return out, value


def _reduced_axes(axis: int | list[int] | None, ndim: int) -> list[int]:
    if axis is None or not ndim:
        return list(range(ndim))
    return counted([axis] if isinstance(axis, int) else axis, ndim)


def _padding(
    params: Mapping[str, Any], inputs: Mapping[str, Any], padded: object
) -> Literal["kept", "dropped"] | None:
    if isinstance(params["axis"], dict) or params["op"] in ("median", "percentile"):
        return None
    return "dropped" if 0 in _reduced_axes(params["axis"], inputs["x"].ndim) else "kept"


@node(
    padding=_padding,
    reach=whole_axes,
    outputs=("out", "value"),
    reference=reference,
    examples=[
        {"op": "sum"},
        {"op": "argmax"},
        {"op": "std", "axis": -1, "skip_nan": True},
        {"op": "percentile", "q": 30},
    ],
)
def reduce_(
    x: Operand,
    op: Statistic = "sum",
    axis: int | list[int] | None = None,
    skip_nan: bool = False,
    keepdims: bool = False,
    q: Annotated[_Percent | list[_Percent], Range(0, 100)] = 50,
) -> tuple[Buffer, Buffer]:
    """The sum, mean, extreme or another summary of the values, along an axis or of all.

    Integer sums and products are 64-bit. Float sums are carried in float64, and repeat exactly.

    Args:
        x: The values.
        op: The summary, as NumPy means it.
        axis: The axis or axes to reduce. By default all, channels included.
        skip_nan: Leave NaN out, as `np.nansum` and its kin do.
        keepdims: Keep each reduced axis with size 1, so that the result broadcasts against x.
        q: For percentile, from 0 to 100. A list of them gives the result a new first axis.

    Returns:
        out: The result. For argmin and argmax, the first index, flat over the reduced axes.
        value: The element at that index. For other operations, the result again.
    """
    source = term(x)
    if op == "argmin" or op == "argmax":
        extreme: Literal["min", "max"] = "min" if op == "argmin" else "max"
        out, value = argreduce(x, extreme, axis, skip_nan=skip_nan, main=True)
    elif op == "median" or op == "percentile":
        axes = _reduced_axes(axis, source.ndim)
        out = value = percentile(source, None if op == "median" else q, axes, skip_nan)
    else:
        out = value = reduce(x, op, axis, skip_nan=skip_nan, main=True)
    if not keepdims:
        return out, value
    axes = _reduced_axes(axis, source.ndim)
    shape = tuple(1 if at in axes else size for at, size in enumerate(source.shape))
    shape = (len(q), *shape) if op == "percentile" and isinstance(q, list) else shape
    return out.view(shape, channels=source.channels), value.view(shape, channels=source.channels)
