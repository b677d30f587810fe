"""`FileWatcher`: notices when a file that the graph read is written."""

import time
from collections.abc import Iterable
from pathlib import Path

from ..engine import Stamp, stamp

# Seconds between looks at the files.
INTERVAL = 0.25


class FileWatcher:
    def __init__(self) -> None:
        self.stamps: dict[Path, Stamp] = {}
        self._checked = 0.0

    def watch(self, paths: Iterable[Path]) -> None:
        """Watch just these. One that was watched before keeps its stamp."""
        self.stamps = {p: self.stamps[p] if p in self.stamps else stamp(p) for p in paths}

    def has_changed(self) -> bool:
        if time.monotonic() - self._checked < INTERVAL:
            return False
        self._checked, last = time.monotonic(), self.stamps
        self.stamps = {path: stamp(path) for path in last}
        return self.stamps != last
