"""What makes an array a picture: its channel axis, and the samples that are black and white."""

from typing import Any, NamedTuple

import numpy as np

from ..dtypes import FLOAT32, Array, DType, Shape, Warn, has_mask
from ..errors import GraphError
from ..files import Loaded

# Pillow's modes whose samples are not gray or RGB with straight alpha, and what they become.
_CONVERTED = {
    **dict.fromkeys(("P", "CMYK", "YCbCr", "LAB", "HSV", "RGBX"), "RGB"),
    **{"PA": "RGBA", "RGBa": "RGBA", "La": "LA"},
}
_ORIENTATION = 0x0112


class Levels(NamedTuple):
    """The samples that become 0 and 1, and a warning if their type did not say so."""

    black: int
    white: int
    warning: str | None = None

    def apply(self, array: Array, has_gaps: bool) -> Array:
        """The samples in the small type that has these ends, else as floats, which take NaN."""
        for name in ("uint8", "int8", "uint16", "int16"):
            if (np.iinfo(name).min, np.iinfo(name).max) == self[:2] and not has_gaps:
                return array.astype(name, copy=False)
        scaled: Array = (array.astype(np.float64) - self.black) / (self.white - self.black)
        return scaled.astype(FLOAT32)


def has_channels(shape: Shape) -> bool:
    """The guess for a picture that comes as a bare array."""
    return len(shape) > 2 and shape[-1] <= 4


def needs_levels(dtype: DType) -> bool:
    """NumPy, Pillow and widening give any whole numbers 32 or 64 bits, which thus say little."""
    return dtype.kind in "iu" and dtype.itemsize > 2


def levels_of(dtype: DType, *extremes: Any) -> Levels:
    """For integer samples, with their least and greatest value if the type `needs_levels`."""
    ends = np.iinfo(dtype)
    if not extremes or not all(map(np.isscalar, extremes)):
        # Where all is masked, so are the extremes.
        return Levels(ends.min, ends.max)
    low, high = map(int, extremes)
    if low >= 0 and high < 2**16:
        fitted = np.min_scalar_type(high)
        warning = f"its {dtype.name} samples were scaled as {fitted}, which they fit."
        return Levels(0, np.iinfo(fitted).max, warning)
    # By the type's range, anything smaller would be within one 8-bit level of black or mid gray.
    if max(-low, high) >= 2 ** (ends.bits - 8):
        return Levels(ends.min, ends.max)
    warning = (
        f"its {dtype.name} samples, from {low:,} to {high:,}, were stretched to 0…1. "
        "To choose the scale, pass floats."
    )
    return Levels(low, max(high, low + 1), warning)


def samples(array: Array, warn: Warn) -> Array:
    """Floats, or integers of 8 or 16 bits whose type spans black to white."""
    if array.dtype.kind not in "iu" or not array.size:
        return array
    extremes = (array.min(), array.max()) if needs_levels(array.dtype) else ()
    levels = levels_of(array.dtype, *extremes)
    if levels.warning:
        warn(levels.warning)
    return levels.apply(array, has_mask(array) and np.ma.is_masked(array))


def from_pillow(image: Any, picture: bool, colours: bool) -> Loaded:
    """Upright, as its file is read. As a `picture` it is gray or RGB, with straight alpha.

    Otherwise its samples are as stored: a palette's indices, unless `colours` are asked for.
    """
    from PIL import ImageOps

    picture |= colours and image.mode in ("P", "PA")
    try:
        image.load()
        if image.getexif().get(_ORIENTATION, 1) != 1:
            image = ImageOps.exif_transpose(image)
        if picture and "transparency" in image.info and image.mode in ("P", "L", "RGB"):
            image = image.convert("LA" if image.mode == "L" else "RGBA")
        elif picture and image.mode in _CONVERTED:
            with_alpha = image.has_transparency_data and image.mode == "P"
            image = image.convert("RGBA" if with_alpha else _CONVERTED[image.mode])
    except (OSError, ValueError) as error:
        raise GraphError(f"Pillow cannot give the picture's pixels: {error}.") from None
    array = np.asarray(image)
    return Loaded(array, channels=array.ndim > 2)
