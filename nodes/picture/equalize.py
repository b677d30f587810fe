from dataclasses import replace
from math import prod
from typing import Annotated, TypeAlias

import numpy as np
from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    INT32,
    Array,
    Buffer,
    Form,
    Kernel,
    New,
    Range,
    Shape,
    Term,
    apply,
    broadcast,
    ceil_div,
    coordinate,
    cover,
    evaluate,
    node,
    reduce,
    reshaped,
    shifted,
    strides,
    take,
    term,
    warn_across_channels,
    zeros,
)

from ..array.accumulate import atomically
from .layers import ColorLayer, recolored, split

LEVELS = Kernel("picture/levels.comp")

_Count: TypeAlias = Annotated[int, Field(ge=1)]
Tiles: TypeAlias = _Count | list[_Count]

# As in scikit-image, values are rounded to 14 bits, and 65 of those grays share a bin.
GRAYS, BIN_WIDTH, BINS = 2**14 - 1, 65, 256


def _tile_shape(shape: Shape, tiles: Tiles) -> Shape:
    counts = tiles if isinstance(tiles, list) else [tiles] * len(shape)
    if not 1 <= len(shape) <= 3:
        raise NodeError(f"x has {len(shape)} axes besides channels, and may have 1 to 3.")
    if len(counts) != len(shape):
        raise NodeError(f"tiles has {len(counts)} values. Give one, or {len(shape)}.")
    return tuple(max(size // count, 1) for size, count in zip(shape, counts, strict=True))


def _clip(clip_limit: float, elements: int) -> int:
    return max(int(min(clip_limit or 1, 1) * elements), 1)


def reference(x: Array, tiles: Tiles = 8, clip_limit: float = 0.01) -> Array:
    from scipy import ndimage

    def stretched(values: Array) -> Array:
        return np.asarray((values - values.min()) / (np.ptp(values) or 1))

    color = split(x)[0]
    value = color.max(axis=-1).astype(FLOAT32)
    tile = np.array(_tile_shape(value.shape, tiles))
    bins = np.round(stretched(value) * GRAYS).astype(int) // BIN_WIDTH
    counts = -(-np.array(value.shape) // tile)
    padded = np.pad(bins, [(0, more) for more in counts * tile - value.shape], "reflect")
    levels, clip = np.zeros((*counts, BINS)), _clip(clip_limit, tile.prod())
    for at in np.ndindex(*counts):
        own = padded[tuple(map(slice, at * tile, (at * tile) + tile))]
        histogram = np.bincount(own.ravel(), minlength=BINS)
        raises = np.unique([0, *(clip - histogram).clip(0)])
        totals = np.minimum(histogram + raises[:, None], clip).sum(axis=1)
        levels[at] = np.minimum(histogram + np.interp(own.size, totals, raises), clip).cumsum()
    places = [(at + k // 2) / k - 1 for at, k in zip(np.indices(value.shape), tile, strict=True)]
    blended = ndimage.map_coordinates(levels, [*places, bins], order=1, mode="nearest")
    # Rounded, so that a level picture stays level.
    new = stretched(blended.round(6))
    old = value[..., None].astype(np.float64)
    return recolored(x, new[..., None] * np.where(old == 0, 1, color / np.where(old == 0, 1, old)))


@node(reference=reference, examples=[{}, {"tiles": 2, "clip_limit": 0}])
def equalize(
    x: Buffer,
    tiles: Annotated[Tiles, Range(1, 32)] = 8,
    clip_limit: Annotated[float, Field(ge=0), Range(0, 0.1)] = 0.01,
) -> Term:
    """Even out the contrast by CLAHE, as `skimage.exposure.equalize_adapthist`, into 0…1.

    What is clipped from a histogram is spread in fractions, where scikit-image deals out whole
    counts, so the two differ by about a hundredth.

    Args:
        x: A picture or a volume. A colour keeps its hue, saturation and alpha, and NaN stays NaN.
        tiles: How many tiles, each with a histogram of its own, lie along an axis: one number, or
            one for each. With 1 and no clip_limit, this is plain histogram equalization.
        clip_limit: The largest part of a tile that one of 256 bins may hold. More gives more
            contrast, and 0 is no limit.
    """
    layer = ColorLayer.of(x)
    shape, tile = layer.space, _tile_shape(layer.space, tiles)
    if not x.size:
        return layer.recolored(layer.values)
    warn_across_channels(x, range(len(shape)))
    value = layer.plane(0)
    for channel in range(1, layer.colors):
        value = apply("max", value, layer.plane(channel))
    grays = term(apply("round", _stretched(reshaped(value, shape)) * GRAYS), INT32)
    bins = evaluate(apply("floor_divide", apply("clip", grays, 0, GRAYS), BIN_WIDTH))
    levels = _levels(bins, tile, _clip(clip_limit, prod(tile)))
    new = reshaped(_stretched(_blended(levels, bins, tile)), value.shape)
    new = apply("where", apply("isnan", value), value, new)
    if layer.colors == 1:
        return layer.recolored(new)
    return layer.recolored(new * apply("where", apply("equal", value, 0), 1, layer.values / value))


def _stretched(x: Term) -> Term:
    """The finite values brought to 0…1."""
    finite = apply("where", apply("less", apply("abs", x), np.inf), x, np.nan)
    low, high = (term(reduce(finite, end, skip_nan=True)) for end in ("min", "max"))
    return (x - low) / apply("where", apply("greater", high, low), high - low, 1)


def _levels(bins: Buffer, tile: Shape, clip: int) -> Buffer:
    """For each tile, the running total of its clipped histogram."""
    form = Form((*map(ceil_div, bins.shape, tile), BINS), INT32)
    whole = tuple(count * side for count, side in zip(form.shape, tile, strict=False))
    places = shifted(bins, [0] * len(tile), "mirror", shape=whole)
    for axis, side in enumerate(tile):
        places += apply("floor_divide", coordinate(whole, axis), side) * strides(form.shape)[axis]
    (levels,) = LEVELS(
        replace(cover(form.size // BINS, 64), work=26 * BINS),
        counts=atomically("add", zeros(form), places, broadcast(1, whole), main=False),
        clip=float(clip),
        levels=New(Form(form.shape, FLOAT32)),
    )
    return levels


def _blended(levels: Buffer, bins: Buffer, tile: Shape) -> Term:
    """Each element's level, mixed from the tiles whose centres lie around it."""

    def mixed(axis: int, place: Term) -> Term:
        if axis == len(tile):
            return take(levels, place)
        at, side = coordinate(bins.shape, axis) + tile[axis] // 2, tile[axis]
        after, last = apply("floor_divide", at, side), levels.shape[axis] - 1
        low, high = (
            mixed(axis + 1, place + apply("clip", number, 0, last) * strides(levels.shape)[axis])
            for number in (after - 1, after)
        )
        return low + (high - low) * (term(at - after * side, FLOAT32) / side)

    return term(evaluate(mixed(0, term(bins))))
