"""TIFF, through tifffile: any sample type, and pages as a stack."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from ..dtypes import Array, describe
from ..errors import FileError
from .loaded import Loaded, check_size
from .pixels import upright, weighted
from .samples import Warn, as_levels, as_samples, check_real

# Values of the PhotometricInterpretation and ExtraSamples tags.
WHITE_IS_ZERO, PALETTE, CMYK = 0, 3, 5
ASSOCIATED_ALPHA = 1

_FILTERS = threading.Lock()


def read(path: Path, *, as_picture: bool) -> Loaded:
    """The samples as stored, or with `as_picture` the colours that they stand for."""
    import tifffile

    with _complaints() as complaints, tifffile.TiffFile(path) as file:
        # Thumbnails and masks ride along in many files, and are no part of the stack.
        proper = [each for each in file.series if not each.keyframe.subfiletype & 0b101]
        series: list[Any] = proper or list(file.series)
        if not series:
            raise ValueError("no pages")
        if len(series) > 1 and series[0].kind == "generic":
            # These are pages grouped by their compression and the like, which is not their order.
            series = sorted((page for each in series for page in each), key=attrgetter("index"))
        first, page = series[0], series[0].keyframe
        if odd := [
            each for each in series if (each.shape, each.dtype) != (first.shape, first.dtype)
        ]:
            raise FileError(
                f"its pages make no stack: one is {describe(first.shape, first.dtype)} "
                f"and another {describe(odd[0].shape, odd[0].dtype)}."
            )
        check_size((len(series), *first.shape) if len(series) > 1 else first.shape)
        parts = [_channels_last(each.asarray(), each.axes) for each in series]
        pixels = np.stack(parts) if len(parts) > 1 else parts[0]
        pixels = upright(pixels, page.tags.valueof("Orientation", 1))
        if as_picture:
            pixels = _colours(pixels, page)
    warnings = tuple(f"{path.name} is damaged and may lack pages: {c}" for c in complaints[:1])
    channels = pixels.shape[-1] > 1
    return Loaded(pixels if channels else pixels[..., 0], channels, warnings=warnings)


@contextmanager
def _complaints() -> Iterator[list[str]]:
    """tifffile reads what it can of a stack that was cut short, and tells only its log."""
    found: list[str] = []
    thread, log = threading.get_ident(), logging.getLogger("tifffile")

    def take(record: logging.LogRecord) -> bool:
        if record.thread == thread and record.levelno >= logging.ERROR:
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


def _channels_last(samples: Array, axes: str) -> Array:
    return np.moveaxis(samples, axes.index("S"), -1) if "S" in axes else samples[..., np.newaxis]


def _colours(samples: Array, page: Any) -> Array:
    if page.photometric == PALETTE:
        check_size((*samples.shape[:-1], 3))
        colours: Array = page.colormap.T[samples[..., 0]]
        return colours
    if samples.dtype.kind == "u" and page.bitspersample in range(1, 8 * samples.itemsize):
        samples = (samples / (2**page.bitspersample - 1)).astype(np.float32)
    if page.photometric == WHITE_IS_ZERO:
        samples = as_levels(samples).copy()
        samples[..., 0] = 1 - samples[..., 0]
    elif page.photometric == CMYK:
        inks = as_levels(samples)
        samples = np.concatenate([(1 - inks[..., :3]) * (1 - inks[..., 3:4]), inks[..., 4:]], -1)
    if page.extrasamples == (ASSOCIATED_ALPHA,):
        samples = weighted(as_levels(samples), np.divide)
    return samples


def write(path: Path, array: Array, channels: bool, dtype: str | None, warn: Warn) -> None:
    import tifffile

    check_real(array)
    if array.ndim < 2 + channels or array.size == 0:
        raise FileError(f"a picture has rows and columns, and this is {describe(array.shape)}.")
    default = "uint8" if array.dtype.kind == "b" else array.dtype
    samples = as_samples(array, np.dtype(dtype or default), warn)
    count = samples.shape[-1] if channels else 1
    tifffile.imwrite(
        path,
        samples[..., 0] if channels and count == 1 else samples,
        photometric="rgb" if count in (3, 4) else "minisblack",
        planarconfig="contig" if count > 1 else None,
        extrasamples=["unassalpha"] if count in (2, 4) else None,
    )
