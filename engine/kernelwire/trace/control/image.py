"""`image`: a picture as float32 in 0…1, converted on the GPU."""

from typing import Literal

import numpy as np

from ...algorithms.reduce import reduce
from ...dtypes import FLOAT32
from ...errors import NodeError
from ...grid import Unit
from ...intake import has_channels, levels_of, needs_levels
from ...ir.reduction import MAX, MIN
from ...kernel import (
    Buffer,
    File,
    Term,
    apply,
    coordinate,
    evaluate,
    node,
    position,
    read,
    reshaped,
    strided,
    strides,
    take,
    term,
    wanted,
    warn,
)
from ...kernel.channels import inherited
from .ports import SPACING, given_or_file, missing
from .spacing import spacing_of

# ITU-R BT.709, as scikit-image's rgb2gray rounds it.
LUMINANCE = (0.2125, 0.7154, 0.0721)


@node(outputs=("out", SPACING), family="graph", reach=0)
def image(
    path: File | None = None,
    channels: Literal["keep", "gray", "rgb", "rgba"] = "keep",
    channels_last: bool = False,
    key: str | None = None,
    unit: Unit | None = None,
) -> dict[str, Buffer | Term]:
    """A picture: upright, with straight alpha, as float32. Integer samples are scaled to 0…1.

    Args:
        path: A picture file, relative to the graph. An array that is passed in takes its place.
        channels: The channels to convert to.
        channels_last: Move the channel axis that the file names to the end, and mark it.
        key: The array of an npz, HDF5 or Zarr file, the number of a DICOM series, the layer,
            channel or part of an EXR, or "frames" for all of an animation.
        unit: The unit to give the spacing in. Unset, it is the file's own.

    Returns:
        out: The picture.
        spacing: The size of a pixel along each axis but the channels. Ones if the file has none.
    """
    given = given_or_file(path)
    if given is None:
        raise missing("a path")
    out = _with_channels(given.buffer, channels)
    if wanted("spacing"):
        return {"out": out, "spacing": spacing_of(given, out.space, unit)}
    return {"out": out}


def _with_channels(samples: Buffer, channels: str) -> Buffer | Term:
    picture = scaled(samples)
    if channels == "keep":
        return inherited(evaluate(picture, main=True), [samples])
    if samples.channel_axis is not None:
        warn(f"the file's channels were not made {channels}, since channels_last is not set.")
    if picture.cell > 4:
        raise NodeError(f"a picture with {picture.cell} channels cannot be made {channels}.")
    return _gray(picture) if channels == "gray" else _colour(picture, len(channels))


def scaled(samples: Buffer) -> Term:
    """A picture's samples as floats, an integer type's range becoming 0…1."""
    if samples.ndim < 2 or samples.dtype.names or samples.dtype.kind == "c":
        raise NodeError(f"a picture is H×W or H×W×C real numbers, not {samples.describe()}.")
    mark = samples.channels or (not samples.channels_known and has_channels(samples.shape))
    values = term(samples.view(channels=mark), FLOAT32)
    stored = samples.tag if isinstance(samples.tag, np.dtype) else samples.dtype
    if stored.kind not in "iu":
        return values
    # Wide integers that come this far were on the GPU already, so the door has not seen them.
    operations = (MIN, MAX) if needs_levels(stored) and samples.size else ()
    extremes = [reduce(samples, operation)[0] for operation in operations]
    black, white, warning = levels_of(stored, *(read(value).item() for value in extremes))
    if warning:
        warn(warning)
    if warning and black:
        # A narrow range far from 0 would not survive float32.
        return term(term(samples.view(channels=mark)) - black, FLOAT32) / float(white - black)
    return (values - float(black) if black else values) / float(white - black)


def _gray(picture: Term) -> Term:
    if not picture.channels:
        return picture
    steps = strides(picture.shape)[:-1]
    planes = [strided(picture, picture.space, steps, plane) for plane in range(picture.cell)]
    if len(planes) < 3:
        return planes[0]
    red, green, blue = (plane * weight for plane, weight in zip(planes, LUMINANCE, strict=False))
    return red + green + blue


def _colour(picture: Term, count: int) -> Term:
    have, shape = picture.cell, (*picture.space, count)
    if have == count:
        return picture
    pixel = position(shape, [*(step * have for step in strides(picture.space)), 0])
    channel = coordinate(shape, -1)
    is_alpha = apply("equal", channel, 3)
    source = apply("where", is_alpha, have - 1, channel if have >= 3 else 0)
    values = take(picture, pixel + source)
    return reshaped(apply("where", is_alpha, 1.0, values) if have % 2 else values, shape, True)
