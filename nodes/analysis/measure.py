from dataclasses import replace
from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    INT32,
    UINT32,
    Array,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Shaped,
    Term,
    Update,
    apply,
    as_float32,
    ceil_div,
    cover,
    describe,
    node,
    read,
    reduce,
    term,
    zeros,
)

from ..filter.window import governed
from .pictures import check_plain

REGIONS, SHAPES, PEAKS, SUMS, MEANS = (
    Kernel(f"analysis/{name}.comp") for name in ("regions", "shapes", "peaks", "sums", "means")
)

# Rows that a thread walks down.
RUN = 32


def reference(labels: Array, x: Array | None = None) -> dict[str, Array]:
    from scipy import ndimage

    whole = np.maximum(labels, 0).astype(np.int64)
    count = int(whole.max(initial=0))
    area = np.bincount(whole.ravel(), minlength=1)[1:]

    def means(columns: Array) -> Array:
        sums = np.zeros((count + 1, *columns.shape[labels.ndim :]))
        with np.errstate(invalid="ignore"):
            np.add.at(sums, whole, columns)
            return np.asarray((sums[1:].T / area).T, FLOAT32)

    boxes = np.zeros((count, 2 * labels.ndim), INT32)
    for box, sides in zip(boxes, ndimage.find_objects(whole) if count else [], strict=True):
        box[:] = [side.start for side in sides] + [side.stop for side in sides] if sides else 0
    centroid = means(np.moveaxis(np.indices(labels.shape), 0, -1))
    out = {"area": area.astype(INT32), "centroid": centroid, "bbox": boxes}
    return out if x is None else {**out, "mean": means(x)}


@node(outputs=("area", "centroid", "mean", "bbox"), reference=reference)
def measure(labels: Buffer, x: Buffer | None = None) -> dict[str, Buffer]:
    """Measure labelled regions, as `skimage.measure.regionprops`. Row i is for label i + 1.

    A label that does not occur has an area and a box of 0, and NaN for the rest.

    Args:
        labels: Whole numbers on 1 to 3 axes, as `label` gives. 0 and less are background.
        x: The values to average, of the same shape, with or without channels.

    Returns:
        area: The number of elements.
        centroid: Their mean coordinates, in axis order: row, column.
        mean: The mean of x, for each channel if it has any.
        bbox: The least coordinates, then the greatest plus 1: top, left, bottom, right.
    """
    check_plain("labels", labels)
    if labels.dtype.kind == "f":
        raise NodeError(f"labels must be whole numbers, not {labels.dtype.name}. Use `label`.")
    space, axes = labels.space, len(labels.space)
    if x is not None and space not in (x.shape, x.shape[:-1]):
        raise NodeError(f"x is {describe(x.shape)}, and labels is {describe(space)}.")
    count = max(int(read(reduce(labels, "max"))), 0) if labels.size else 0
    if count >= 2**31 // (1 + 4 * axes):
        raise NodeError(f"the greatest label is {count:,}: too many rows. Renumber with `label`.")
    regions = term(apply("max", labels, 0), INT32)
    totals = _by_columns(
        REGIONS.using(axes=axes),
        regions,
        regions,
        totals=Update(zeros(Form((count, 1 + 4 * axes), UINT32))),
        height=labels.grid[1],
    )
    area, centroid, bbox = SHAPES(
        cover(count),
        totals=totals,
        axes=axes,
        areas=New(Form((count,), INT32)),
        centroids=New(Form((count, axes), FLOAT32)),
        boxes=New(Form((count, 2 * axes), INT32)),
    )
    out = {"area": area, "centroid": centroid, "bbox": bbox}
    if x is not None:
        out["mean"] = _means(regions, replace(x, channels=x.ndim > axes), area)
    return out


def _means(regions: Term, x: Buffer, area: Buffer) -> Buffer:
    """Summed as integers, at a scale that a first round finds, so that runs repeat exactly."""
    shape, values = (area.size, *x.shape[len(x.space) :]), Fused(as_float32(x))
    peaks = _by_columns(PEAKS, regions, x, x=values, peaks=Update(zeros(Form(shape, UINT32))))
    words = Update(zeros(Form((*shape, 2), UINT32)))
    totals = _by_columns(SUMS, regions, x, x=values, peaks=peaks, areas=area, totals=words)
    (means,) = MEANS(
        cover(peaks.size),
        totals=totals,
        peaks=peaks,
        areas=area,
        cell=x.cell,
        means=New(Form(shape, FLOAT32), fused=True),
    )
    return means


def _by_columns(kernel: Kernel, regions: Term, form: Shaped, /, **arguments: Any) -> Buffer:
    """Launch a kernel that includes analysis/columns.glsl over the values of `form`."""
    pitch = max(form.cell * (form.grid[0] if len(form.space) > 1 else 1), 1)
    rows = form.size // pitch
    geometry, each = governed(form, cover(pitch * ceil_div(rows, RUN)), work=2)
    (out,) = kernel.using(cell=max(form.cell, 1), each=each)(
        geometry, labels=Fused(regions, form.cell), pitch=pitch, rows=rows, run=RUN, **arguments
    )
    return out
