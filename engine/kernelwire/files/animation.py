"""The frames of a played graph as one file: a GIF, or a video."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from ..atomic import replacing
from ..dtypes import Array
from . import pictures, video
from .failures import check_room, writing
from .films import Film
from .samples import Warn, as_samples

# Frames a second. GIF counts time in hundredths of a second, which its rate divides.
GIF_RATE, VIDEO_RATE = 25, 30


class Animation(Film):
    """A GIF."""

    def __init__(self, path: Path, warn: Warn) -> None:
        super().__init__(path, warn)
        self._draft = ExitStack()
        self._name = ""
        self._target: Any = None

    def _add(self, pixels: Array, time: float | None) -> None:
        import OpenImageIO as oiio

        pixels, mode = self._colours(pixels), "AppendSubimage"
        if self._target is None:
            self._name = str(self._draft.enter_context(replacing(self.path)))
            self._target, mode = oiio.ImageOutput.create("gif"), "Create"
        spec = pictures.specification(pixels)
        spec.attribute("FramesPerSecond", oiio.TypeRational, (GIF_RATE, 1))
        pictures.check(self._target, self._target.open(self._name, spec, mode))
        pictures.check(self._target, self._target.write_image(pixels))

    def close(self) -> None:
        target, self._target = self._target, None
        with self._draft, writing(self.path):
            if target is not None:
                pictures.check(target, target.close())
                check_room(Path(self._name))

    def discard(self) -> None:
        target, self._target = self._target, None
        if target is not None:
            target.close()
        self._draft.__exit__(GeneratorExit, GeneratorExit(), None)

    def _colours(self, pixels: Array) -> Array:
        pixels = as_samples(pixels, np.dtype("uint8"), self._warn_once)
        pixels = pictures.without_alpha(pixels, self._warn_once)
        return np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))


def is_animation(path: Path) -> bool:
    return path.suffix.lower() in (".gif", *video.WRITABLE)


def film(path: Path, rate: float | None, warn: Warn, dtype: str | None = None) -> Film:
    """What writes frames in the format of this suffix. A GIF has one rate and one type."""
    if path.suffix.lower() not in video.WRITABLE:
        return Animation(path, warn)
    with writing(path):
        video.check_installed()
    from .video.writer import VideoFilm

    return VideoFilm(path, VIDEO_RATE if rate is None else rate, warn, dtype)
