"""PNG, JPEG, EXR and the other single pictures, through OpenImageIO."""

import re
import struct
from pathlib import Path
from typing import Any

import numpy as np

from ..dtypes import Array
from ..errors import FileError
from ..grid import Grid, resolution_steps
from . import exr
from .loaded import Loaded, check_size
from .pixels import NO_PALETTE, check_profile, one_picture, upright, weighted
from .samples import Warn, as_samples, check_real, chosen

_EIGHT_BIT = ("uint8",)
SAMPLE_TYPES = {
    ".png": ("uint8", "uint16"),
    ".jpg": _EIGHT_BIT,
    ".jpeg": _EIGHT_BIT,
    ".exr": ("float32", "float16"),
}
READABLE = (*SAMPLE_TYPES, ".bmp", ".gif", ".hdr", ".pgm", ".ppm", ".tga", ".webp")
_PNG_SCALE = re.compile(rb"\0\0\0\x09pHYs(.{8})\x01", re.DOTALL)
_PNM_MAXIMUM = re.compile(rb"P[2356](?:(?:\s|#[^\r\n]*+)++(\d+)){3}")


def read(path: Path, key: str | None, *, as_picture: bool) -> Loaded:
    """The samples as stored, or with `as_picture` over the whole range of their type.

    A gray PNG of fewer than 8 bits spans 0…255 either way, as it does in most programs.
    """
    import OpenImageIO as oiio

    # Otherwise colours are multiplied by alpha, which rounds them and blackens hidden ones.
    options = oiio.ImageSpec()
    options["oiio:UnassociatedAlpha"] = 1
    source = oiio.ImageInput.open(str(path), options)
    if source is None:
        raise ValueError(oiio.geterror())
    warnings: list[str] = []
    try:
        spec, kind, head = source.spec(), source.format_name(), _head(path)
        if kind == "openexr":
            pixels = exr.read(source, key, as_picture, warnings.append)
        elif kind == "jpeg" and spec.format != "uint8":
            import imagecodecs

            # OpenImageIO applies an Ultra HDR gain map, which gives linear light and an alpha.
            pixels = np.atleast_3d(imagecodecs.jpeg8_decode(path.read_bytes()))
        elif kind in ("gif", "webp", "png") and key == "frames":
            pixels = _frames(path)
        else:
            check_size((spec.height, spec.width, spec.nchannels))
            pixels = source.read_image(spec.format)
            if pixels is None or source.has_error:
                raise ValueError(source.geterror())
            is_animated_png = kind == "png" and b"acTL" in head.partition(b"IDAT")[0]
            if is_animated_png or source.seek_subimage(1, 0):
                warnings.append("only its first frame was read. Set key to 'frames' for all.")
    finally:
        source.close()
    if not as_picture and (bits := _gray_bits(head)) < 8:
        warnings.append(
            f"its {bits}-bit samples were stretched to 0…255. "
            "Set palette to 'indices' for the stored numbers."
        )
    if (white := _PNM_MAXIMUM.match(head)) and int(white[1]) != np.iinfo(pixels.dtype).max:
        maximum = int(white[1])
        # OpenImageIO has stretched the samples over their type, rounding down.
        stored = -(-pixels.astype(np.int64) * maximum // np.iinfo(pixels.dtype).max)
        if not as_picture:
            pixels = stored.astype(bool if maximum == 1 else pixels.dtype)
        elif np.iinfo(pixels.dtype).max % maximum:
            pixels = (stored / maximum).astype(np.float32)
    if as_picture:
        check_profile(bytes(spec.get("ICCProfile", b"")), warnings.append)
    orientation = spec.get_int_attribute("Orientation", 1)
    pixels, grid = upright(pixels, orientation), _png_grid(head, pixels.ndim > 3)
    channels = pixels.shape[-1] > 1
    return Loaded(
        pixels if channels else pixels[..., 0],
        channels,
        warnings=tuple(warnings),
        grid=grid and grid.turned(orientation),
    )


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(2**16)


def _png_grid(head: bytes, is_stack: bool = False) -> Grid | None:
    """The scale of a PNG that starts with these bytes, if it has so many pixels a metre."""
    found = _PNG_SCALE.search(head.partition(b"IDAT")[0]) if head.startswith(b"\x89PNG") else None
    across, down = struct.unpack(">II", found[1]) if found else (0, 0)
    steps = resolution_steps(across, down, "m")
    return Grid.of("TYX" if is_stack else "YX", steps) if steps else None


def _frames(path: Path) -> Array:
    """An animation as a stack in RGBA. OpenImageIO loses what a frame keeps of the one before."""
    from PIL import Image, ImageSequence

    with Image.open(path) as picture:
        check_size((getattr(picture, "n_frames", 1), picture.height, picture.width, 4))
        return np.stack(
            [np.asarray(each.convert("RGBA")) for each in ImageSequence.Iterator(picture)]
        )


def _gray_bits(head: bytes) -> int:
    """The depth of a gray PNG that starts with these bytes. Any other picture counts as 8."""
    return head[24] if head.startswith(b"\x89PNG") and head[25] == 0 else 8


def read_indices(path: Path) -> Loaded:
    """Each pixel's place in the palette. A gray picture counts as its own palette."""
    from PIL import ExifTags, Image, ImageOps

    head = _head(path)
    with Image.open(path) as picture:
        if len(picture.getbands()) > 1:
            raise FileError(NO_PALETTE)
        if picture.mode not in ("P", "1") and _gray_bits(head) >= 8:
            return read(path, None, as_picture=False)
        check_size(picture.size[::-1])
        animated = getattr(picture, "is_animated", False)
        indices = np.asarray(ImageOps.exif_transpose(picture)).astype(np.uint8)
        if picture.mode == "L":
            # Pillow has stretched 2 or 4 bits.
            indices >>= 8 - _gray_bits(head)
        orientation = picture.getexif().get(ExifTags.Base.Orientation, 1)
    grid = _png_grid(head)
    warnings = ("only its first frame was read.",) if animated else ()
    return Loaded(indices, warnings=warnings, grid=grid and grid.turned(orientation))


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
