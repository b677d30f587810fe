"""What every picture format shares: which way is up, and what alpha means."""

import numpy as np

from ..dtypes import Array, describe
from ..errors import FileError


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


def one_picture(array: Array) -> Array:
    """`array` as H×W×C, if it is one picture."""
    pixels = array[..., np.newaxis] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0:
        raise FileError(
            f"a picture is H×W or H×W×C with 1 to 4 channels, and this is {describe(array.shape)}. "
            "A .tif holds a stack, and a .npy any shape."
        )
    return pixels
