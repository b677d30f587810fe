from dataclasses import replace
from math import prod
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    Array,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Range,
    Term,
    apply,
    as_float32,
    constant,
    cover,
    each,
    limits,
    node,
    position,
    reshaped,
    strides,
    take,
    term,
    warn_across_channels,
)

from ..buffer.shapes import Sizes
from .layers import ColorLayer, has_channels, recolored, split
from .weights import centres, weights_for

RESAMPLE = Kernel("picture/resample.comp")

Filter: TypeAlias = Literal["linear", "nearest", "cubic", "area"]
Factor: TypeAlias = Annotated[float, Field(gt=0, le=2**31)]
Scale: TypeAlias = Factor | list[Factor] | None

# Below this alpha, a pixel's colour would be rounding error.
FAINTEST = 1e-6


def _new_shape(x: Buffer | Array, shape: Sizes, scale: Scale) -> Sizes:
    if scale is not None:
        factors = scale if isinstance(scale, list) else [scale] * (x.ndim - has_channels(x))
        sizes = zip((*x.shape, *[0] * len(factors)), factors, strict=False)
        shape = tuple(max(round(size * factor), min(size, 1)) for size, factor in sizes)
    if len(shape) > x.ndim:
        name = "shape" if scale is None else "scale"
        raise NodeError(f"{name} has {len(shape)} axes, and x has {x.ndim}.")
    return (*shape, *x.shape[len(shape) :])


def reference(
    x: Array,
    shape: Sizes,
    filter: Filter,
    antialias: bool,
    scale: Scale = None,
    premultiply: bool = False,
) -> Array:
    from skimage import transform

    full = _new_shape(x, shape, scale)
    if premultiply and filter != "nearest" and split(x)[1].size:
        light = reference(recolored(x, np.multiply(*split(x))), full, filter, antialias)
        color, alpha = split(light)
        return recolored(light, np.where(alpha > FAINTEST, color / alpha.clip(FAINTEST), 0))
    if not x.size:
        raise ValueError("there is nothing to resample")
    if filter == "nearest":
        picked: Array = transform.resize(
            np.arange(x.size).reshape(x.shape), full, 0, anti_aliasing=False
        )
        return x.ravel().take(picked)
    wide = x.astype(np.float64)
    if filter == "area":
        out = transform.resize_local_mean(wide, full)
    else:
        order = 1 if filter == "linear" else 3
        out = transform.resize(wide, full, order, clip=False, anti_aliasing=antialias)
    return np.asarray(out, np.float32)


@node(
    reference=reference,
    examples=[{"shape": [40]}, {"shape": [5], "filter": "area"}, {"shape": [9], "filter": "cubic"}],
)
def resize(
    x: Buffer,
    shape: Sizes = (256, 256),
    filter: Filter = "linear",
    antialias: bool = True,
    scale: Annotated[Scale, Range(0.05, 4)] = None,
    premultiply: bool = False,
) -> Term | Buffer:
    """Resample to another size, as `skimage.transform.resize`.

    Args:
        x: A picture, a signal or a volume.
        shape: The new sizes of the leading axes, such as [height, width]. Other axes stay.
        filter: nearest keeps the type, as labels need; the others give float32. cubic is a
            spline, which may overshoot at edges. area averages all that a new element covers.
        antialias: With linear and cubic, blur an axis that shrinks, so that fine patterns fade
            rather than turn into coarse ones.
        scale: The new size as a multiple of the old, in place of `shape`: one number for all axes
            but a picture's channels, or one for each leading axis. Sizes are rounded, but not to 0.
        premultiply: Weigh each colour by its alpha, so that a cut-out gets no dark fringe from the
            transparent pixels around it. The result has straight alpha again.
    """
    full = _new_shape(x, shape, scale)
    if premultiply and filter != "nearest" and x.size and prod(full):
        return _premultiplied(x, full, filter, antialias)
    return _resized(x, full, filter, antialias)


def _premultiplied(x: Buffer, full: Sizes, filter: Filter, antialias: bool) -> Term:
    before = ColorLayer.of(x)
    if before.alpha is None:
        return _resized(x, full, filter, antialias)
    if full[-1] != x.shape[-1]:
        raise NodeError("with premultiply, the channels must stay as they are.")
    light = before.recolored(before.values * before.alpha)
    after = ColorLayer.of(_resized(light, full, filter, antialias))
    alpha = after.plane(after.colors)
    is_clear = apply("less_equal", alpha, FAINTEST)
    return after.recolored(apply("where", is_clear, 0.0, after.values / alpha))


def _resized(x: Buffer | Term, full: Sizes, filter: Filter, antialias: bool) -> Term:
    out = term(x) if filter == "nearest" else as_float32(x)
    if not prod(full):
        return reshaped(out, full, x.channels)
    if not x.size:
        raise NodeError(f"x is {x.describe()}, so there is nothing to resample.")
    if prod(full) >= 2**31:
        raise NodeError(f"the shape {list(full)} has more elements than a buffer holds.")
    # Shrink first, so that the later rounds have less to do.
    axes = [axis for axis in range(x.ndim) if full[axis] != x.shape[axis]]
    warn_across_channels(x, axes)
    axes.sort(key=lambda axis: full[axis] / x.shape[axis])
    if filter == "nearest":
        return _nearest(out, full, axes)
    for axis in axes:
        first, weights = weights_for(x.shape[axis], full[axis], filter, antialias)
        out = term(_resampled(out, axis, first, weights, main=axis == axes[-1]))
    return out


def _nearest(x: Term, shape: Sizes, axes: list[int]) -> Term:
    steps = strides(x.shape)
    at = position(shape, [0 if axis in axes else step for axis, step in enumerate(steps)])
    for axis in axes:
        picked = np.floor(centres(x.shape[axis], shape[axis]) + 0.5).astype(np.int32) * steps[axis]
        at += constant(picked.reshape(-1, *[1] * (x.ndim - axis - 1)))
    return reshaped(take(x, at), shape, x.channels)


def _resampled(x: Term, axis: int, first: Array, weights: Array, main: bool) -> Buffer:
    after, taps = weights.shape
    before = x.shape[axis]
    if taps > (limits().loop_budget or 2**31) // 2:
        raise NodeError(
            f"shrinking {before:,} elements to {after:,} takes a longer loop than this device "
            "runs. Resize in two steps."
        )
    form = Form((*x.shape[:axis], after, *x.shape[axis + 1 :]), FLOAT32, x.channels)
    near = -first[0] < before and first[-1] + taps < 2 * before
    (out,) = RESAMPLE.using(near=bool(near), long=taps > 512, overshoots=bool(weights.min() < 0))(
        each(form, work=taps) if main else replace(cover(form.size), work=taps),
        source=Fused(x, reuse=taps * after / before),
        firsts=constant(first),
        weights=constant(weights.T),
        before=before,
        after=after,
        taps=taps,
        inner=strides(x.shape)[axis],
        resampled=New(form, fused=True),
    )
    return out
