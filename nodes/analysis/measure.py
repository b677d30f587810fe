from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    INT32,
    Array,
    Buffer,
    Operand,
    Port,
    apply,
    describe,
    evaluate,
    node,
    read,
    reduce,
    term,
    wanted,
)

from ..table.record import record
from .pictures import Spacing, check_labels, spacings
from .properties import OF_SHAPE, OF_VALUES, original_labels, properties
from .regions import areas, narrowed, renumbered

RELEASED = ("area", "centroid", "mean", "bbox")
ON_REQUEST = ("min", "max", "sum", "std", "axis_lengths", "table")


def reference(
    labels: Array, x: Array | None = None, spacing: Spacing | None = None
) -> dict[str, Array]:
    axes, sizes = (
        labels.ndim,
        np.asarray(1.0 if spacing is None else spacing) * np.ones(labels.ndim),
    )
    found = np.unique(labels[labels > 0]).astype(INT32 if labels.dtype == bool else labels.dtype)
    shapes = {"area": (), "centroid": (axes,), "bbox": (2 * axes,), "axis_lengths": (axes,)}
    shapes |= {} if x is None else dict.fromkeys(OF_VALUES, x.shape[axes:])
    whole = ("bbox", "area") if spacing is None else ("bbox",)
    fields = [(name, INT32 if name in whole else FLOAT32, shape) for name, shape in shapes.items()]
    table = np.zeros(len(found), [("label", found.dtype), *fields])
    for row, label in zip(table, found, strict=True):
        at = np.argwhere(labels == label)
        spread = np.linalg.eigvalsh(np.atleast_2d(np.cov((at * sizes).T, bias=True)))
        row["label"], row["area"] = label, len(at) * sizes.prod()
        row["centroid"], row["bbox"] = at.mean(0) * sizes, [*at.min(0), *at.max(0) + 1]
        row["axis_lengths"] = 2 * np.sqrt((axes + 2) * spread[::-1].clip(0))
        for name in () if x is None else OF_VALUES:
            values = np.asarray(x, FLOAT32)[labels == label].astype(np.float64)
            row[name] = getattr(np, name)(values, axis=0)
    out, count = {"table": table}, int(found.max(initial=0))
    for name, dtype, shape in fields if count < 2**24 else ():
        out[name] = np.full(
            (count, *shape), 0 if name in ("area", "bbox", "sum") else np.nan, dtype
        )
        out[name][found - 1] = table[name]
    return out


@node(
    outputs=(*RELEASED, *(Port(name, on_request=True) for name in ON_REQUEST)), reference=reference
)
def measure(
    labels: Buffer, x: Buffer | None = None, spacing: Spacing | None = None
) -> dict[str, Operand]:
    """Measure labelled regions, as `skimage.measure.regionprops`. Row i is for label i + 1.

    A label that does not occur has an area, a box and a sum of 0, and NaN for the rest. Only
    `table` leaves those out, so it suits labels of any size. `run_node` gives the outputs after
    `bbox` when its `ports` name them.

    Args:
        labels: Whole numbers on 1 to 3 axes, as `label` gives. 0 and less are background.
        x: The values to measure, of the same shape, with or without channels.
        spacing: The size of an element: one number, or one for each axis. Areas, centroids and
            lengths are then in its units, and areas are floats.

    Returns:
        area: The number of elements, or with a spacing their area or volume.
        centroid: Their mean coordinates, in axis order: row, column.
        mean: The mean of x, for each channel if it has any.
        bbox: The least coordinates, then the greatest plus 1: top, left, bottom, right.
        min: The least value of x.
        max: The greatest.
        sum: Their sum.
        std: Their standard deviation.
        axis_lengths: The axes of the ellipse or ellipsoid with the same moments, longest first.
        table: The label and all of these, with a row for each label that occurs.
    """
    check_labels("labels", labels)
    space, axes = labels.space, len(labels.space)
    if x is not None and space not in (x.shape, x.shape[:-1]):
        raise NodeError(f"x is {describe(x.shape)}, and labels is {describe(space)}.")
    x = x and replace(x, channels=x.ndim > axes)
    sizes = None if spacing is None else spacings(spacing, labels)
    out: dict[str, Operand] = {}
    if wanted("table"):
        out["table"] = _table(labels, x, sizes)
        if not any(map(wanted, (*OF_SHAPE, *OF_VALUES))):
            return out
    count = max(int(read(reduce(labels, "max"))), 0) if labels.size else 0
    if count < 2**31 // (1 + 4 * axes):
        return out | properties(term(apply("max", labels, 0), INT32), count, x, sizes)
    if not out:
        raise NodeError(
            f"the greatest label is {count:,}: too many rows. Renumber with `label`, or use the "
            "output table."
        )
    return out


def _table(labels: Buffer, x: Buffer | None, sizes: Sequence[float] | None) -> Buffer:
    regions, count = term(labels, INT32), 0
    if labels.size:
        regions = narrowed(labels)
        regions, found = renumbered(regions, apply("greater", areas(regions, labels.size), 0))
        regions, count = term(evaluate(regions)), int(read(found))
    columns = {
        "label": original_labels(labels, regions, count),
        **properties(regions, count, x, sizes),
    }
    return record(columns, tuple(columns))
