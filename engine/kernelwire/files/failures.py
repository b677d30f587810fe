"""Whatever goes wrong with a file becomes one message that names it."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import FileError, KernelwireError
from .paths import suffix_of

_PACKAGE = Path(__file__).parents[1]
# Python's ways of saying that code is wrong. No reader raises one on purpose.
_SLIPS = (TypeError, AttributeError, NameError, AssertionError)


@contextmanager
def reading(path: Path, *, folder: bool = False) -> Iterator[None]:
    """With `folder`, the data may be one."""
    with _named(f"cannot read {path}", f"it is damaged, or not a {suffix_of(path)} file"):
        # A pipe or a device would keep a reader waiting for ever.
        size = path.stat().st_size
        if path.is_dir() and not folder:
            raise FileError("it is a folder.")
        if not path.is_dir() and not path.is_file():
            raise FileError("it is not an ordinary file.")
        if size == 0 and path.is_file():
            raise FileError("it is empty.")
        yield


@contextmanager
def writing(path: Path) -> Iterator[None]:
    with _named(f"cannot write {path}", "the encoder failed"):
        yield


def check_room(path: Path) -> None:
    """NumPy and the EXR and GIF encoders can miss a failed write, so ask if the disk is full."""
    with path.open("ab", buffering=0) as stream:
        size = stream.tell()
        stream.write(b"\0")
        stream.truncate(size)


@contextmanager
def room_checked(path: Path) -> Iterator[None]:
    """A full disk is the better reason for whatever else an encoder complains of."""
    try:
        yield
    finally:
        check_room(path)


@contextmanager
def _named(subject: str, otherwise: str) -> Iterator[None]:
    try:
        yield
    except KernelwireError as error:
        raise FileError(f"{subject}: {error.reason}") from None
    except MemoryError:
        raise FileError(f"{subject}: there is not enough memory.") from None
    except ImportError as error:
        raise FileError(f"{subject}: the library for this format is missing ({error}).") from None
    # Decoders answer damage with anything from struct.error to ZeroDivisionError.
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise FileError(f"{subject}: {error.strerror}.") from None
        detail = str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__
        raise FileError(f"{subject}: {own_slip(error) or otherwise} ({detail}).") from error


def own_slip(error: Exception) -> str | None:
    """The reason to give if Kernelwire's own code tripped, when the file may well be whole."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    if not (isinstance(error, _SLIPS) and Path(last.filename).is_relative_to(_PACKAGE)):
        return None
    return (
        f"Kernelwire failed on it, with {type(error).__name__} at {Path(last.filename).name}:"
        f"{last.lineno}. If other programs take the file, that is a bug of Kernelwire's"
    )
