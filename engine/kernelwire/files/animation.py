"""The frames of a played graph as one GIF."""

from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import Any

import numpy as np

from ..atomic import replacing
from ..dtypes import Array, describe
from ..errors import FileError
from . import pictures
from .failures import check_room, writing
from .pixels import one_picture
from .samples import Warn, as_samples, check_real

# GIF counts time in hundredths of a second, which this divides.
FRAMES_A_SECOND = 25


class Animation:
    """Takes frames one by one. The file appears on `close`, and not at all after `discard`."""

    def __init__(self, path: Path, warn: Warn) -> None:
        self.path = path
        self._warn = warn
        self._warned = False
        self._draft = ExitStack()
        self._name = ""
        self._target: Any = None
        self._size: tuple[int, ...] = ()

    def add(self, array: Array) -> None:
        import OpenImageIO as oiio

        with writing(self.path):
            pixels = self._colours(array)
            mode = "AppendSubimage"
            if self._target is None:
                self._name = str(self._draft.enter_context(replacing(self.path)))
                self._target, self._size = oiio.ImageOutput.create("gif"), pixels.shape[:2]
                mode = "Create"
            if pixels.shape[:2] != self._size:
                raise FileError(
                    f"a frame is {describe(pixels.shape[:2])}, "
                    f"and the first was {describe(self._size)}."
                )
            spec = pictures.specification(pixels)
            spec.attribute("FramesPerSecond", oiio.TypeRational, (FRAMES_A_SECOND, 1))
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

    def __enter__(self) -> "Animation":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.discard() if kind else self.close()

    def _colours(self, array: Array) -> Array:
        check_real(array)
        pixels = as_samples(one_picture(array), np.dtype("uint8"), self._warn_once)
        pixels = pictures.without_alpha(pixels, self._warn_once)
        return np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))

    def _warn_once(self, message: str) -> None:
        if not self._warned:
            self._warned = True
            self._warn(f"{self.path.name}: {message}")


def is_animation(path: Path) -> bool:
    return path.suffix.lower() == ".gif"
