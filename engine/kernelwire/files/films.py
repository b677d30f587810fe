"""What GIFs and videos share: frames of one size, taken one by one."""

from abc import ABC, abstractmethod
from pathlib import Path
from types import TracebackType
from typing import Self

from ..dtypes import Array, describe
from ..errors import FileError
from .failures import writing
from .pixels import one_picture
from .samples import Warn, check_real


class Film(ABC):
    """The file appears on `close`, and after `discard` the old one is as it was."""

    def __init__(self, path: Path, warn: Warn) -> None:
        self.path, self._warn = path, warn
        self._warned = False
        self._size: tuple[int, ...] = ()

    def add(self, array: Array, time: float | None = None) -> None:
        """In a video, a frame with a `time` in seconds is shown then, whatever the rate."""
        with writing(self.path):
            check_real(array)
            pixels = one_picture(array)
            self._size = self._size or pixels.shape[:2]
            if pixels.shape[:2] != self._size:
                raise FileError(
                    f"a frame is {describe(pixels.shape[:2])}, "
                    f"and the first was {describe(self._size)}."
                )
            self._add(pixels, time)

    @abstractmethod
    def _add(self, pixels: Array, time: float | None) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def discard(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        if kind:
            self.discard()
        else:
            self.close()

    def _warn_once(self, message: str) -> None:
        if not self._warned:
            self._warned = True
            self._warn(f"{self.path.name}: {message}")
