"""The neighbourhood of `median` and `morphology`: a box, a disk, or any footprint."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from math import prod
from typing import Any, Literal, TypeAlias

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Array,
    Buffer,
    Edge,
    Form,
    Shape,
    Shaped,
    describe,
    read,
    warn_across_channels,
)

from .axes import Axes, Origin, Size, by_axis, filtered_axes, taps_before
from .modes import Modes, edges_by_axis, reference_with_edges
from .window import Window

Outline: TypeAlias = Literal["box", "disk"]

# The most elements in the box around a disk, which the host lays out.
MAX_DISK = 2**24


def disk(sizes: Shape) -> Array:
    """The ellipse in a box. An odd size 2r + 1 gives scikit-image's `disk(r)` or `ball(r)`."""
    if prod(sizes) > MAX_DISK:
        raise NodeError(
            f"a disk of {describe(sizes)} is too large: its box may hold {MAX_DISK:,} values."
        )
    squares = [((np.arange(n) - (n - 1) / 2) / max(n // 2, 1)) ** 2 for n in sizes]
    # Rounding must not drop a point on the rim, such as (3, 4) for a radius of 5.
    return np.asarray(sum(np.ix_(*squares)) <= 1 + 1e-13)


def _sizes(x: Shaped, size: Size, footprint: Shaped | Array | None, axes: Axes) -> dict[int, int]:
    if footprint is None:
        return by_axis("size", size, x, axes)
    chosen = filtered_axes(x, axes)
    if footprint.ndim != len(chosen):
        raise NodeError(
            f"the footprint is {describe(footprint.shape)}, and {len(chosen)} axes of x are "
            "filtered. It needs as many, or `axes` must name those that it lies over."
        )
    return dict(zip(chosen, footprint.shape, strict=True))


def _window(
    x: Shaped, size: Size, outline: Outline, footprint: Array | None, origin: Origin, axes: Axes
) -> Window:
    if footprint is not None and not footprint.any():
        raise NodeError("the footprint is all zeros, and so leaves no neighbours to compare.")
    sizes = _sizes(x, size, footprint, axes)
    before = taps_before(sizes, origin)
    shape = tuple(sizes.get(axis, 1) for axis in range(x.ndim))
    if footprint is not None:
        footprint = np.transpose(footprint != 0, np.argsort(list(sizes))).reshape(shape)
    elif outline == "disk":
        footprint = disk(shape)
    if footprint is not None and footprint.all():
        footprint = None
    return Window(shape, tuple(before.get(axis, 0) for axis in range(x.ndim)), footprint=footprint)


def neighbourhood(
    x: Shaped,
    size: Size,
    outline: Outline,
    footprint: Buffer | None,
    origin: Origin,
    axes: Axes,
    cval: float | Buffer,
) -> Window:
    """The window that a node's parameters ask for. The launch depends on a footprint's values."""
    if footprint is not None and footprint.dtype.names:
        raise NodeError("the footprint is a table. Give an array of true and false, or 1 and 0.")
    window = _window(x, size, outline, None if footprint is None else read(footprint), origin, axes)
    warn_across_channels(x, window.axes)
    return replace(window, cval=cval)


def neighbourhood_reach(
    params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: Collection[str]
) -> dict[int, int]:
    """How far one step with that window reads along each axis."""
    if "footprint" in tiled:
        raise NodeError("its footprint would differ between tiles")
    sizes = _sizes(inputs["x"], params["size"], inputs.get("footprint"), params["axes"])
    before = taps_before(sizes, params["origin"])
    return {axis: max(before[axis], size - 1 - before[axis]) for axis, size in sizes.items()}


def reference_filter(
    function: Callable[..., Array],
    spread: Callable[..., Array],
    x: Array,
    *,
    size: Size = 3,
    mode: Modes = "reflect",
    cval: float = 0,
    axes: Axes = None,
    window: Outline = "box",
    origin: Origin = 0,
    footprint: Any = None,
) -> Array:
    """For twins: one of SciPy's filters, with NaN wherever `spread` carries one."""
    form = Form(x.shape, x.dtype)
    given = None if footprint is None else np.asarray(footprint)
    whole = _window(form, size, window, given, origin, axes)
    # SciPy's median along one axis reads out of bounds where the window is the longer.
    options = {
        "footprint": whole.taps[..., None],
        "origin": [*np.subtract(whole.before, np.floor_divide(whole.sizes, 2)).tolist(), 0],
    }

    def filtered(values: Array, edge: Edge) -> Array:
        gaps = np.isnan(values := values[..., None])
        out = function(np.where(gaps, False, values), mode=edge, cval=cval, **options)
        if gaps.any():
            out[spread(gaps, mode=edge, **options)] = np.nan
        return out[..., 0]

    edges = edges_by_axis(mode, filtered_axes(form, axes))
    return reference_with_edges(edges, filtered, x, max(whole.sizes, default=1))
