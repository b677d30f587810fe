"""`sort`: put keys in order, and their values with them."""

from typing import Any, Literal

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Buffer,
    Operand,
    describe,
    evaluate,
    node,
    position,
    sort,
    strides,
    wanted,
)

from ..table.words import gather_rows


def reference(x: Any, values: Any = None, descending: bool = False, algorithm: str = "auto") -> Any:
    keys = np.atleast_1d(x)
    ranked = (-keys if keys.dtype.kind in "fc" else ~keys) if descending else keys
    order = np.argsort(ranked, kind="stable")
    picks = (*np.indices(keys.shape, sparse=True)[:-1], order)
    sorted_values = () if values is None else (np.asarray(values)[picks],)
    return keys[picks].reshape(np.shape(x)), order.reshape(np.shape(x)), *sorted_values


@node(
    outputs=("out", "indices", "values"),
    reference=reference,
    examples=[{"algorithm": "bitonic"}, {"algorithm": "radix", "descending": True}],
)
def sort_(
    x: Operand,
    values: Buffer | None = None,
    descending: bool = False,
    algorithm: Literal["auto", "bitonic", "radix"] = "auto",
) -> dict[str, Buffer]:
    """Sort along the last axis. Equal keys keep their order and NaN comes last, in both directions.

    Args:
        x: The keys.
        values: An element or a row for each key, of an array or a table.
        descending: Put the largest first.
        algorithm: Both give the same result. Bitonic is the quicker for short lines.

    Returns:
        out: The sorted keys.
        indices: Where each was on the last axis, as `np.argsort` tells.
        values: The values in the order of their keys.
    """
    needs_order = wanted("indices") or (values is not None and wanted("values"))
    out, places = sort(
        x, descending=descending, algorithm=algorithm, positions=needs_order, main=True
    )
    if values is not None and values.shape[: out.ndim] != out.shape:
        raise NodeError(
            f"values is {describe(values.shape)} and x is {describe(out.shape)}: "
            "each key needs one element or row."
        )
    outputs = {"out": out}
    if places is not None:
        line_starts = position(out.shape, [*strides(out.shape)[:-1], 0][: out.ndim])
        outputs["indices"] = evaluate(places - line_starts if out.ndim > 1 else places)
        if values is not None:
            outputs["values"] = gather_rows(values, places, out.ndim)
    return outputs
