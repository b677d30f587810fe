"""Shader files that are being edited in the window."""

import codecs
from pathlib import Path

from kernelwire.errors import FileError

from ..engine import Stamp, replacing, stamp


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise FileError(f"{path.name} is not UTF-8 text, so it cannot be edited here.") from None
    except (OSError, ValueError) as error:
        raise FileError(f"cannot read {path}: {getattr(error, 'strerror', error)}.") from None


class Drafts:
    """`unsaved` has the text of each file that differs from what is on disk."""

    def __init__(self) -> None:
        self.unsaved: dict[Path, str] = {}
        self._read: dict[Path, tuple[Stamp, str]] = {}

    def text(self, path: Path) -> str:
        if path in self.unsaved:
            return self.unsaved[path]
        if path not in self._read or self._read[path][0] != stamp(path):
            self._read[path] = stamp(path), read_text(path)
        return self._read[path][1]

    def edit(self, path: Path, text: str) -> None:
        self.unsaved[path] = text
        if self._read.get(path) == (stamp(path), text):
            del self.unsaved[path]

    def changed_outside(self) -> list[Path]:
        """The files with a draft that another program has written since they were read."""
        return [p for p in self.unsaved if p in self._read and self._read[p][0] != stamp(p)]

    def save(self) -> None:
        """Write every draft, keeping each file's line ends and byte order mark."""
        for path, text in list(self.unsaved.items()):
            with replacing(path) as draft:
                old = path.read_bytes() if path.is_file() else b""
                encoding = "utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8"
                draft.write_text(text, encoding, newline="\r\n" if b"\r\n" in old else "\n")
            del self.unsaved[path]
