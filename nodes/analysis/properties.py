"""The measures of regions that are numbered from 1. The plan drops those that go unread.

Every total is made of integer atomics, so runs repeat exactly. Variances and covariances are means
of products of deviations, in a second round, so a small spread far from zero keeps its digits.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import prod

import numpy as np

from kernelwire.kernel import (
    BOOL,
    FLOAT32,
    INT32,
    UINT32,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Operand,
    Term,
    Update,
    apply,
    as_float32,
    broadcast,
    constant,
    coordinate,
    cover,
    formula,
    position,
    reshaped,
    strided,
    take,
    take_rows,
    term,
    wanted,
    zeros,
)

from .regions import added_up, areas, by_columns

REGIONS, SHAPES, PEAKS, SUMS, MEANS, EXTREMES, ELLIPSOIDS, MEMBERS = (
    Kernel(f"analysis/{name}.comp")
    for name in ("regions", "shapes", "peaks", "sums", "means", "extremes", "ellipsoids", "members")
)

OF_SHAPE = ("area", "centroid", "bbox", "axis_lengths")
OF_VALUES = ("mean", "min", "max", "sum", "std")


def properties(
    regions: Term, count: int, x: Buffer | None, spacing: Sequence[float] | None
) -> dict[str, Operand]:
    """A row for each label from 1 to `count`. A last axis that only x has is marked as channels."""
    axes = len(regions.space)
    kernel = REGIONS.using(axes=axes)
    totals = added_up(kernel, regions, regions, count, 1 + 4 * axes, height=regions.grid[1])
    area, centroid, bbox = SHAPES(
        cover(count),
        totals=totals,
        axes=axes,
        areas=New(Form((count,), INT32)),
        centroids=New(Form((count, axes), FLOAT32)),
        boxes=New(Form((count, 2 * axes), INT32)),
    )
    if not any(map(wanted, ("centroid", "bbox", "axis_lengths", "table"))):
        area = areas(regions, count)
    regions = reshaped(regions, regions.space)
    lengths = _axis_lengths(regions, area, centroid, spacing or [1.0] * axes)
    out: dict[str, Operand] = dict(zip(OF_SHAPE, (area, centroid, bbox, lengths), strict=True))
    if spacing:
        out["area"] = as_float32(area) * prod(spacing)
        out["centroid"] = term(centroid) * constant(np.array(spacing, FLOAT32))
    if x is not None:
        values = as_float32(x)
        mean, total = _means(regions, values, area)
        deviation = values - reshaped(take_rows(mean, regions - 1), x.shape, x.channels)
        spread = apply("sqrt", _means(regions, deviation * deviation, area)[0])
        found = mean, *_extremes(regions, values, mean), total, spread
        out |= zip(OF_VALUES, found, strict=True)
    return out


def original_labels(labels: Buffer, regions: Term, count: int) -> Term:
    """For each of the regions, which are `labels` numbered afresh, its label there."""
    members = by_columns(MEMBERS, regions, regions, members=Update(zeros(Form((count,), INT32))))
    return take(term(labels, INT32 if labels.dtype == BOOL else None), members)


def _means(regions: Term, x: Term, area: Buffer) -> tuple[Buffer, Buffer]:
    """Means and sums. Values are added as integers, at a scale that a first round finds."""
    form, values = Form((area.size, *x.shape[len(x.space) :]), FLOAT32), Fused(x)
    words = Update(zeros(Form(form.shape, UINT32)))
    peaks = by_columns(PEAKS, regions, x, x=values, peaks=words)
    totals = added_up(SUMS, regions, x, form.size, 2, x=values, peaks=peaks, areas=area)
    means, sums = MEANS(
        cover(peaks.size),
        totals=totals,
        peaks=peaks,
        areas=area,
        cell=x.cell,
        means=New(form, fused=True),
        sums=New(form),
    )
    return means, sums


def _extremes(regions: Term, x: Term, like: Buffer) -> tuple[Term, Term]:
    words = Update(zeros(Form((like.size, 2), UINT32)))
    ends = by_columns(EXTREMES, regions, x, x=Fused(x), ends=words)
    low, high = (reshaped(strided(ends, (like.size,), [2], end), like.shape) for end in (0, 1))
    decode = "uintBitsToFloat(kw_sorted_bits({0}))"
    least, greatest = formula(decode, FLOAT32, apply("not", low)), formula(decode, FLOAT32, high)
    # NaN has the greatest keys, and an empty region has left its words at 0.
    undefined = apply("or", apply("isnan", greatest), apply("equal", low, 0))
    return apply("where", undefined, np.nan, least), apply("where", undefined, np.nan, greatest)


def _axis_lengths(regions: Term, area: Buffer, centroid: Buffer, sizes: Sequence[float]) -> Term:
    shape, axes, unit = regions.shape, regions.ndim, min(sizes)
    pairs = tuple(combinations_with_replacement(range(axes), 2))
    away = [
        (as_float32(coordinate(shape, a)) - take(centroid, (regions - 1) * axes + a))
        * (size / unit)
        for a, size in enumerate(sizes)
    ]
    products = broadcast(0.0, (*shape, len(pairs)))
    for number, (p, q) in enumerate(pairs):
        is_own = apply("equal", position((len(pairs),)), number)
        products = apply("where", is_own, reshaped(away[p] * away[q], (*shape, 1)), products)
    moments = _means(regions, reshaped(products, products.shape, channels=True), area)[0]
    (lengths,) = ELLIPSOIDS.using(axes=axes, pairs=pairs)(
        cover(area.size), moments=Fused(moments), lengths=New(centroid, fused=True)
    )
    return term(lengths) * unit
