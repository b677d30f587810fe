"""What every picture format shares: which way is up, and what alpha means."""

import numpy as np

from ..dtypes import Array, describe
from ..errors import FileError
from .samples import Warn

NO_PALETTE = "it stores colours and has no palette. Leave palette unset."


def upright(pixels: Array, orientation: int) -> Array:
    """…×H×W×C pixels turned as the Orientation tag of EXIF and TIFF says."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(-3, -2)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[..., ::-1, :]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[..., ::-1, :, :]
    return pixels


def weighted(pixels: Array, operation: np.ufunc) -> Array:
    """Colours multiplied or divided by their alpha, and left alone where that is 0."""
    result = pixels.astype(np.result_type(pixels, np.float32))
    colours, alpha = result[..., :-1], result[..., -1:]
    with np.errstate(all="ignore"):
        operation(colours, alpha, out=colours, where=alpha != 0)
    return result


def check_profile(profile: bytes, warn: Warn) -> None:
    """Samples are never converted, so say when an ICC profile gives them other colours."""
    # Its name is in ASCII or UTF-16. "Display P3 Gamut with sRGB Transfer" is not sRGB.
    text = profile.replace(b"\0", b"")
    if profile[16:20] in (b"RGB ", b"CMYK") and (b"sRGB" not in text or b"Gamut with" in text):
        warn("its colour profile is not sRGB, and was not applied.")


def one_picture(array: Array) -> Array:
    """`array` as H×W×C, if it is one picture."""
    pixels = array[..., np.newaxis] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0:
        raise FileError(
            f"a picture is H×W or H×W×C with 1 to 4 channels, and this is {describe(array.shape)}. "
            "A .tif holds a stack, and a .npy any shape."
        )
    return pixels
