"""TIFF, through tifffile: any sample type, and pages as a stack."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..dtypes import Array, describe
from ..errors import FileError
from ..grid import Grid
from . import tiff_grid
from .loaded import Loaded, check_size
from .pixels import NO_PALETTE, check_profile, upright, weighted
from .samples import Warn, as_levels, as_samples, check_real

# Values of the PhotometricInterpretation and ExtraSamples tags.
WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, PALETTE, CMYK, YCBCR = 0, 1, 2, 3, 5, 6
UNSPECIFIED, ASSOCIATED_ALPHA = 0, 1
# The compressions that are JPEG, whose decoder turns YCbCr into RGB.
_JPEG = (6, 7, 33007, 34892)

_FILTERS = threading.Lock()


def read(path: Path, *, as_picture: bool, palette: str | None = None) -> Loaded:
    """The samples as stored, or with `as_picture` the colours that they stand for.

    `palette` is "colors" to apply one in either case, or "indices" to refuse a file in colour.
    """
    import tifffile

    warnings: list[str] = []
    with _complaints() as complaints, tifffile.TiffFile(path) as file:
        # Thumbnails and masks ride along in many files, and are no part of the stack.
        proper = [each for each in file.series if not each.keyframe.subfiletype & 0b101]
        series: list[Any] = proper or list(file.series)
        if not series:
            raise ValueError("no pages")
        check_size((len(series), *series[0].shape) if len(series) > 1 else series[0].shape)
        if series[0].kind in ("generic", "uniform"):
            # These are pages grouped by their compression and the like, which is not their order.
            # Each has its own orientation, palette and depth.
            pages = (page.aspage() for each in series for page in each)
            series = sorted(pages, key=lambda page: page.treeindex)
        parts: list[Array] = []
        for each in series:
            check_size((len(parts) + 1, *each.shape) if parts else each.shape)
            page, samples = each.keyframe, _samples_last(each.asarray(), each.axes)
            if palette == "indices" and page.photometric not in (PALETTE, BLACK_IS_ZERO):
                raise FileError(NO_PALETTE)
            samples = upright(samples, page.tags.valueof("Orientation", 1))
            if as_picture or (palette == "colors" and page.photometric == PALETTE):
                samples = _colours(samples, page, warnings.append)
            parts.append(samples)
        axes = ("I" if len(parts) > 1 else "") + series[0].axes.replace("S", "")
        grid = tiff_grid.read(file, series[0], axes)
    pixels = _stacked(parts, as_picture)
    warnings += [f"it is damaged and may lack pages: {text}" for text in complaints[:1]]
    channels = pixels.shape[-1] > 1
    return Loaded(
        pixels if channels else pixels[..., 0],
        channels,
        warnings=tuple(dict.fromkeys(warnings)),
        channel_axis=axes.index("C") if "C" in axes else None,
        grid=grid,
    )


def _stacked(parts: list[Array], as_picture: bool) -> Array:
    if as_picture and len({part.dtype for part in parts}) > 1:
        parts = [as_levels(part) for part in parts]
    forms = {
        describe(part.shape if part.shape[-1] > 1 else part.shape[:-1], part.dtype): None
        for part in parts
    }
    if len(forms) > 1:
        one, other, *_ = forms
        raise FileError(f"its pages make no stack: one is {one} and another {other}.")
    return np.stack(parts) if len(parts) > 1 else parts[0]


@contextmanager
def _complaints() -> Iterator[list[str]]:
    """tifffile reads what it can of a stack that was cut short, and tells only its log."""
    found: list[str] = []
    thread, log = threading.get_ident(), logging.getLogger("tifffile")

    def take(record: logging.LogRecord) -> bool:
        # Planes that it fills with zeros are only a warning to it.
        is_loss = record.levelno >= logging.ERROR or "missing" in record.getMessage().lower()
        if record.thread == thread and is_loss:
            found.append(record.getMessage())
        return record.thread != thread

    # The list is replaced, not changed, since another thread may be going through it.
    with _FILTERS:
        log.filters = [*log.filters, take]
    try:
        yield found
    finally:
        with _FILTERS:
            log.filters = [other for other in log.filters if other is not take]


def _samples_last(samples: Array, axes: str) -> Array:
    return np.moveaxis(samples, axes.index("S"), -1) if "S" in axes else samples[..., np.newaxis]


def _colours(samples: Array, page: Any, warn: Warn) -> Array:
    space = page.photometric
    check_profile(page.iccprofile or b"", warn)
    if space == PALETTE:
        check_size((*samples.shape[:-1], 3))
        # Some programs fill these 16 bits with 8.
        palette = page.colormap.T * np.uint16(257 if page.colormap.max() < 256 else 1)
        colours: Array = palette[samples[..., 0].astype(np.intp)]
        if samples.shape[-1] == 1:
            return colours
        samples = np.concatenate([as_levels(colours), as_levels(samples[..., 1:])], -1)
    elif samples.dtype.kind == "u" and page.bitspersample in range(1, 8 * samples.itemsize):
        samples = (samples / (2**page.bitspersample - 1)).astype(np.float32)
    if space == WHITE_IS_ZERO:
        samples = as_levels(samples).copy()
        samples[..., 0] = 1 - samples[..., 0]
    elif space == CMYK and samples.shape[-1] > 3 and page.tags.valueof("InkSet", 1) == 1:
        inks = as_levels(samples)
        samples = np.concatenate([(1 - inks[..., :3]) * (1 - inks[..., 3:4]), inks[..., 4:]], -1)
    elif space == YCBCR and samples.shape[-1] > 2:
        if page.compression not in _JPEG or page.planarconfig != 1:
            samples = _from_ycbcr(samples, page)
    elif space not in (BLACK_IS_ZERO, RGB, PALETTE):
        warn(f"its colour space is {getattr(space, 'name', space)}, and was not converted to RGB.")
    if page.extrasamples == (ASSOCIATED_ALPHA,):
        samples = weighted(as_levels(samples), np.divide)
    elif UNSPECIFIED in page.extrasamples and samples.shape[-1] <= 4:
        taken = ("gray and alpha", "RGB", "RGBA")[samples.shape[-1] - 2]
        warn(f"it does not say what all its samples mean, and they were taken as {taken}.")
    return samples


def _from_ycbcr(samples: Array, page: Any) -> Array:
    """By section 21 of TIFF 6.0."""

    def fractions(tag: str, default: list[float]) -> Array:
        pairs = page.tags.valueof(tag)
        return np.divide(pairs[::2], pairs[1::2]) if pairs else np.array(default)

    top = 2**page.bitspersample - 1
    middle = (top + 1) // 2
    black, white = fractions("ReferenceBlackWhite", [0, top, *[middle, top] * 2]).reshape(3, 2).T
    of_red, of_green, of_blue = fractions("YCbCrCoefficients", [0.299, 0.587, 0.114])
    levels = as_levels(samples)
    ranges = np.array([top, middle - 1, middle - 1]) / top
    scaled = (levels[..., :3] * top - black) / (white - black) * ranges
    luma, chroma_blue, chroma_red = np.moveaxis(scaled, -1, 0)
    red, blue = luma + chroma_red * (2 - 2 * of_red), luma + chroma_blue * (2 - 2 * of_blue)
    green = (luma - of_red * red - of_blue * blue) / of_green
    rgb = np.stack([red, green, blue], -1).clip(0, 1)
    return np.concatenate([rgb, levels[..., 3:]], -1, dtype=np.float32)


def write(
    path: Path,
    array: Array,
    channels: bool,
    dtype: str | None,
    warn: Warn,
    grid: Grid | None,
    ome: bool,
) -> None:
    import tifffile

    check_real(array)
    if array.ndim < 2 + channels or array.size == 0:
        raise FileError(f"a picture has rows and columns, and this is {describe(array.shape)}.")
    default = "uint8" if array.dtype.kind == "b" else array.dtype
    samples = as_samples(array, np.dtype(dtype or default), warn)
    if grid:
        grid.check_axes("TIFF")
        tiff_grid.write(path, samples, grid, ome=ome)
        return
    count = samples.shape[-1] if channels else 1
    tifffile.imwrite(
        path,
        samples[..., 0] if channels and count == 1 else samples,
        photometric="rgb" if count in (3, 4) else "minisblack",
        planarconfig="contig" if count > 1 else None,
        extrasamples=["unassalpha"] if count in (2, 4) else None,
    )
