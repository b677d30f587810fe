"""Writing a file so that a kill or a full disk leaves the old one or the new one, whole."""

import os
import re
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import FileError

_WINDOWS = sys.platform == "win32"
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|com[1-9¹²³]|lpt[1-9¹²³]) *(\.|$)", re.I)
# With a colon, the data would go unseen into a second stream of another file.
_FORBIDDEN = re.compile(r'[<>:"|?*]')
# ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION.
_IN_USE = (5, 32)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A name beside `path` whose file takes the place of `path` at the end."""
    check_destination(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f"{_draft_stem(target)}.{secrets.token_hex(4)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise FileError(f"cannot write {path}: {_reason(error, target)}.") from None
    finally:
        with suppress(OSError):
            if _WINDOWS:
                # It may have been made read-only, like the file that it was to replace.
                draft.chmod(0o600)
            draft.unlink()


def remove_drafts(paths: Iterable[Path]) -> None:
    """Remove what killed writers of these files have left."""
    stems = {path.with_name(_draft_stem(path)) for path in paths}
    for folder in {stem.parent for stem in stems}:
        with suppress(OSError):
            for draft in folder.glob(".*.part"):
                if draft.with_suffix("").with_suffix("") in stems:
                    draft.unlink()


def _draft_stem(path: Path) -> str:
    """Hidden, short enough for any file system, and different for each name."""
    return f".{path.name[:40]}.{zlib.crc32(os.fsencode(path.name)):08x}"


def check_destination(path: Path) -> None:
    """Refuses a path at which no file can be written."""
    check_name(path)
    try:
        if path.is_dir():
            reason = "it is a folder"
        elif path.exists() and not path.is_file():
            # Replacing /dev/null or a pipe would leave a plain file in its place.
            reason = "it is not an ordinary file"
        elif (nearest := next(filter(Path.exists, path.absolute().parents), None)) is None:
            reason = "there is no such drive"
        elif not nearest.is_dir():
            reason = f"{nearest} is a file, not a folder"
        else:
            return
    except OSError as error:
        reason = _reason(error, path)
    raise FileError(f"cannot write {path}: {reason}.")


def check_name(path: Path) -> None:
    """Refuses a name that this system gives no file."""
    if "\0" in str(path):
        raise FileError(f"{str(path)!r} is not a file name.")
    if not _WINDOWS:
        return
    for part in path.relative_to(path.anchor).parts:
        if device := _DEVICE.match(part):
            reason = f"Windows keeps the name {device[1]} for a device, whatever its suffix"
        elif sign := _FORBIDDEN.search(part):
            reason = f"Windows allows no {sign[0]} in a name"
        else:
            continue
        raise FileError(f"cannot write {path}: {reason}. Choose another name.")


def _reason(error: OSError, target: Path) -> str:
    if getattr(error, "winerror", None) in _IN_USE and error.filename2:
        if not os.access(target, os.W_OK):
            return "it is read-only"
        return "it is open in another program. Close it there, and try again"
    return error.strerror or str(error)
