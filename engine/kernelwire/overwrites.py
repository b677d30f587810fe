"""Refusing, before any work is done, to write over a file that a user would miss.

Every command lists what it reads and what it will write in one `Overwrites`. Files are compared by
what they are, not by how they are spelled: through links, and whatever their case where the file
system ignores it. This module is light, since the command line uses it without the engine.
"""

import os
import re
import tempfile
from collections.abc import Hashable, Iterable
from contextlib import suppress
from pathlib import Path

from .atomic import check_destination
from .errors import FileError

# The most that a graph file holds.
_GRAPH_BYTES = 2**25
_GRAPH_MARK = re.compile(rb'"kernelwire"\s*:\s*\d')


class Overwrites:
    """The files that one call reads, and those that it has been found free to write."""

    def __init__(self, read: Iterable[Path] = ()) -> None:
        self._read: set[Hashable] = set()
        self._writers: dict[str, dict[str, str]] = {}
        self.protect(read)

    def protect(self, read: Iterable[Path]) -> None:
        self._read.update(filter(None, map(identity, read)))

    def check(self, path: Path, *, allow_read: bool = False, advice: str = "") -> None:
        """Refuses a graph, a file that is read, and a place where no file can be."""
        check_destination(path)
        if (key := identity(path)) is None:
            return
        if is_graph(path):
            raise FileError(f"will not write over the graph {path}. Choose another name.")
        if key in self._read and not allow_read:
            advice = advice or "Choose another name."
            raise FileError(f"will not write over the input {path}. {advice}")

    def claim(self, path: Path, writer: str) -> str | None:
        """Note who writes a file. If another does already, give that one."""
        place = os.path.realpath(path)
        alike = self._writers.setdefault(place.lower(), {})
        for spelling, other in alike.items():
            if spelling == place or ignores_case(Path(os.path.commonpath([spelling, place]))):
                return other
        alike[place] = writer
        return None


def identity(path: Path) -> Hashable | None:
    """What is equal for all names of one file, or None if there is no such file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    # A file is replaced by name, which spares its other hard links. Some shares have no inodes.
    if status.st_ino and status.st_nlink == 1:
        return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def is_graph(path: Path) -> bool:
    """Whether a file holds a graph, even one with a mistake that keeps it from loading."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(4096)
                # Past a byte order mark. UTF-16 has a zero beside each of these letters.
                if start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"{", b"/")):
                    text = (start + file.read(_GRAPH_BYTES)).replace(b"\0", b"")
                    return bool(_GRAPH_MARK.search(text))
    return False


def ignores_case(folder: Path) -> bool:
    """Found by trying, since it can differ from one disk, or one folder, to the next."""
    nearest = next((place for place in (folder, *folder.parents) if place.is_dir()), folder)
    with suppress(OSError), tempfile.NamedTemporaryFile(prefix=".case", dir=nearest) as probe:
        return Path(nearest, Path(probe.name).name.upper()).exists()
    return False
