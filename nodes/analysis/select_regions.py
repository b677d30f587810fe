from typing import Annotated

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    BOOL,
    INT32,
    Alarm,
    Array,
    Buffer,
    Range,
    Term,
    apply,
    broadcast,
    check,
    evaluate,
    node,
    reduce,
    single,
    strided,
    take,
    term,
)

from .pictures import check_labels
from .regions import areas, flagged, narrowed, on_border, renumbered


def reference(
    labels: Array, keep: Array | None = None, min_area: float = 0, clear_border: bool = False
) -> dict[str, Array]:
    found, sizes = np.unique(labels[labels > 0], return_counts=True)
    kept = sizes >= min_area
    if keep is not None:
        kept &= (keep if len(keep) == len(found) else keep[found.astype(int) - 1]) != 0
    if clear_border:
        inner = np.pad(np.ones(np.maximum(labels.shape, 2) - 2, bool), 1)
        kept &= ~np.isin(found, labels[~inner[tuple(map(slice, labels.shape))]])
    out = np.where(np.isin(labels, found[kept]), np.searchsorted(found[kept], labels) + 1, 0)
    return {"out": out.astype(INT32), "count": np.array(kept.sum(), INT32)}


@node(outputs=("out", "count"), reference=reference, examples=[{"min_area": 3}])
def select_regions(
    labels: Buffer,
    keep: Buffer | None = None,
    min_area: Annotated[float | Buffer, Range(0, 500)] = 0,
    clear_border: bool = False,
) -> tuple[Term, Buffer]:
    """Drop some labelled regions, and number the rest afresh in the order of their labels.

    Args:
        labels: Whole numbers on 1 to 3 axes. 0 and less are background.
        keep: True for the regions that may stay. It has a row for each label from 1 up, as the
            outputs of `measure` do, or for each that occurs, as its table does.
        min_area: Drop regions with fewer elements than this.
        clear_border: Drop regions that touch the border.

    Returns:
        out: 0 for background, and the regions from 1 up.
        count: How many are left.
    """
    check_labels("labels", labels)
    if keep is not None and (keep.ndim != 1 or keep.dtype.names):
        raise NodeError(f"keep is {keep.describe()}, and needs one value for each region.")
    if not labels.size:
        return broadcast(0, labels.shape), evaluate(0)
    regions, rows = narrowed(labels), labels.size
    sizes = areas(regions, rows)
    occurs = apply("greater", sizes, 0)
    kept = apply("and", occurs, apply("greater_equal", sizes, single("min_area", min_area)))
    refusals = [on_border(labels.space)] if clear_border else []
    if keep is not None:
        refusals.append(apply("not", _allowed(labels, *renumbered(regions, occurs), keep)))
    for refused in refusals:
        dropped = strided(flagged(regions, refused, rows), (rows,), [1], offset=1)
        kept = apply("and", kept, apply("not", dropped))
    return renumbered(regions, kept)


def _allowed(labels: Buffer, numbers: Term, count: Buffer, keep: Buffer) -> Term:
    """For each element, its region's row of `keep`."""
    by_table = apply("equal", count, keep.size)
    short = apply("and", apply("not", by_table), apply("greater", reduce(labels, "max"), keep.size))
    message = (
        f"keep has {keep.size:,} rows. It needs one for each label up to the greatest, or one for "
        "each that occurs."
    )
    check(Alarm(message), evaluate(short))
    if not keep.size:
        return broadcast(False, labels.shape)
    return take(term(keep, BOOL), apply("where", by_table, numbers, term(labels, INT32)) - 1)
