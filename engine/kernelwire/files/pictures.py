"""PNG, JPEG, EXR and the other single pictures, through OpenImageIO."""

from pathlib import Path
from typing import Any

import numpy as np

from ..dtypes import Array
from ..errors import FileError
from .loaded import Loaded, check_size
from .pixels import one_picture, upright, weighted
from .samples import Warn, as_samples, check_real, chosen

_EIGHT_BIT = ("uint8",)
SAMPLE_TYPES = {
    ".png": ("uint8", "uint16"),
    ".jpg": _EIGHT_BIT,
    ".jpeg": _EIGHT_BIT,
    ".exr": ("float32", "float16"),
}
READABLE = (*SAMPLE_TYPES, ".bmp", ".gif", ".hdr", ".pgm", ".ppm", ".tga", ".webp")


def read(path: Path) -> Loaded:
    import OpenImageIO as oiio

    # Otherwise colours are multiplied by alpha, which rounds them and blackens hidden ones.
    options = oiio.ImageSpec()
    options["oiio:UnassociatedAlpha"] = 1
    # Otherwise the missing rows of a cut-off file are made up.
    oiio.attribute("imageinput:strict", 1)
    source = oiio.ImageInput.open(str(path), options)
    if source is None:
        raise ValueError(oiio.geterror())
    try:
        spec = source.spec()
        check_size((spec.height, spec.width, spec.nchannels))
        pixels = source.read_image(spec.format)
        if pixels is None or source.has_error:
            raise ValueError(source.geterror())
        if source.format_name() == "openexr" and _ends_in_alpha(spec):
            pixels = weighted(pixels, np.divide)
    finally:
        source.close()
    pixels = upright(pixels, spec.get_int_attribute("Orientation", 1))
    return Loaded(pixels[..., 0]) if pixels.shape[-1] == 1 else Loaded(pixels, channels=True)


def _ends_in_alpha(spec: Any) -> bool:
    return spec.nchannels in (2, 4) and bool(spec.alpha_channel == spec.nchannels - 1)


def write(path: Path, suffix: str, array: Array, dtype: str | None, warn: Warn) -> None:
    import OpenImageIO as oiio

    check_real(array)
    pixels = one_picture(array)
    if pixels.shape[2] in (2, 4) and suffix == ".exr":
        # EXR knows only colours that are multiplied by their alpha.
        pixels = weighted(pixels, np.multiply)
    pixels = as_samples(pixels, chosen(dtype, SAMPLE_TYPES[suffix]), warn)
    if suffix in (".jpg", ".jpeg"):
        _write_jpeg(path, without_alpha(pixels, warn))
        return
    spec = specification(pixels)
    # The default level makes encoding the slowest step of a batch, for files little smaller.
    spec["png:compressionLevel"] = 2
    target = oiio.ImageOutput.create(suffix.lstrip("."))
    try:
        check(target, target.open(str(path), spec))
        check(target, target.write_image(np.ascontiguousarray(pixels)))
    finally:
        closed = target.close()
    check(target, closed)


def _write_jpeg(path: Path, pixels: Array) -> None:
    # OpenImageIO's JPEG encoder ends the whole process on an error, such as a full disk.
    import imagecodecs

    samples = np.ascontiguousarray(pixels)
    path.write_bytes(imagecodecs.jpeg8_encode(samples, level=95, subsampling="444"))


def without_alpha(pixels: Array, warn: Warn) -> Array:
    if pixels.shape[2] not in (2, 4):
        return pixels
    if (pixels[..., -1] != 255).any():
        warn("this format has no alpha, so transparency was dropped. A .png keeps it.")
    return pixels[..., :-1]


def specification(pixels: Array) -> Any:
    """OpenImageIO's description of H×W×C pixels with straight alpha."""
    import OpenImageIO as oiio

    height, width, count = pixels.shape
    name = {"float32": "float", "float16": "half"}.get(pixels.dtype.name, pixels.dtype.name)
    spec = oiio.ImageSpec(width, height, count, name)
    spec.channelnames = tuple(("Y", "YA", "RGB", "RGBA")[count - 1])
    spec.alpha_channel = count - 1 if count in (2, 4) else -1
    spec["oiio:UnassociatedAlpha"] = 1
    return spec


def check(target: Any, succeeded: bool) -> None:
    """OpenImageIO reports a failure by its return value."""
    if not succeeded:
        raise FileError(f"{target.geterror().strip().rstrip('.') or 'the encoder failed'}.")
