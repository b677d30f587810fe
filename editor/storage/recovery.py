"""Autosave: a copy of unsaved work that outlives the process, and finding such copies.

A window locks a file beside its copy. The system frees the lock however the process ends, which
tells an abandoned copy from that of another open window.
"""

import json
import secrets
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from platformdirs import user_state_path

from kernelwire.errors import FileError, KernelwireError

from ..engine import Document, from_dict, replacing, to_dict

# The most seconds of work that a kill can cost.
INTERVAL = 1.0


def _folder() -> Path:
    return user_state_path("kernelwire") / "recovery"


def _locked(copy: Path) -> IO[bytes]:
    """The copy's lock, taken. Raises OSError if another window has it."""
    file = copy.with_suffix(".lock").open("ab")
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        file.close()
        raise
    return file


def remove(copy: Path) -> None:
    for path in (copy, copy.with_suffix(".lock")):
        with suppress(OSError):
            path.unlink()


@dataclass(frozen=True)
class Abandoned:
    """Unsaved work: the graph, and the text of each shader file that was being edited."""

    copy: Path
    time: float
    document: Document
    drafts: dict[Path, str]


def abandoned() -> list[Abandoned]:
    """The copies whose windows are gone, the latest first."""
    found = []
    for copy in _folder().glob("[!.]*.json"):
        # One that cannot be read is left where it is, for a version that can.
        unreadable = OSError, ValueError, LookupError, TypeError, AttributeError, KernelwireError
        with suppress(*unreadable), _locked(copy):
            kept = json.loads(copy.read_bytes())
            path = kept["path"] and Path(kept["path"])
            document = from_dict(kept["graph"], Path(kept["folder"]), path)
            drafts = {Path(file): str(text) for file, text in kept["drafts"].items()}
            found.append(Abandoned(copy, copy.stat().st_mtime, document, drafts))
    return sorted(found, key=lambda one: -one.time)


class Autosave:
    def __init__(self) -> None:
        self._copy = _folder() / f"{secrets.token_hex(8)}.json"
        self._lock: IO[bytes] | None = None
        self._kept: tuple[Document | None, dict[Path, str]] = None, {}
        self._written = 0.0

    def keep(self, document: Document, drafts: Mapping[Path, str], *, now: bool = False) -> None:
        """Copy the work if it has changed, though not more often than every INTERVAL."""
        if not now:
            same = self._kept[0] is document and self._kept[1] == drafts
            if same or time.monotonic() - self._written < INTERVAL:
                return
        self._kept, self._written = (document, dict(drafts)), time.monotonic()
        kept = {
            "path": document.path and str(document.path),
            "folder": str(document.folder),
            "graph": to_dict(document),
            "drafts": {str(path): text for path, text in drafts.items()},
        }
        with replacing(self._copy) as draft:
            self._lock = self._lock or _locked(self._copy)
            try:
                draft.write_text(json.dumps(kept), encoding="utf-8")
            except TypeError as error:
                raise FileError(f"cannot keep a copy of the graph: {error}.") from None

    def clear(self) -> None:
        """Delete the copy, since no work is unsaved any more."""
        if self._lock:
            self._lock.close()
            self._lock, self._kept = None, (None, {})
            remove(self._copy)
