"""The results of nodes, by content.

A node's key hashes what it is and its parents' identities. Its identity adds what it turned out to
depend on while it ran: files, and the number of the pass.
"""

from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path

from ..kernel.buffer import Buffer
from ..kernel.trace import Stamp, stamp
from .report import NodeReport

DEFAULT_BYTES = 2**30
MAX_ENTRIES = 2**14
# The pool's alignment, so that many tiny results count for something.
LEAST_BYTES = 256


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=16).hexdigest()


@dataclass(frozen=True)
class Facts:
    """What a node's result depends on besides its key."""

    files: tuple[tuple[Path, Stamp], ...]
    step: int | None

    def hold(self, step: int) -> bool:
        return self.step in (None, step) and all(stamp(path) == then for path, then in self.files)


@dataclass(frozen=True)
class Entry:
    facts: Facts
    buffers: dict[str, Buffer]
    reports: tuple[NodeReport, ...]
    warnings: tuple[tuple[str, str], ...]

    @property
    def nbytes(self) -> int:
        return sum(max(buffer.storage.nbytes, LEAST_BYTES) for buffer in self.buffers.values())


def as_cached(report: NodeReport) -> NodeReport:
    return replace(report, status="cached", launches=[], cached_launches=report.launches)


class Cache:
    """Keeps what was used last, within a budget of GPU memory."""

    def __init__(self, budget: int = DEFAULT_BYTES) -> None:
        self.budget, self.nbytes = budget, 0
        self._entries: OrderedDict[str, Entry] = OrderedDict()
        # One result for each node, and a few older ones for undo, are all that will be asked for.
        self._keys: dict[str, list[str]] = {}

    def get(self, key: str, ports: Collection[str], step: int) -> Entry | None:
        entry = self._entries.get(key)
        if entry is None or not (entry.buffers.keys() >= set(ports) and entry.facts.hold(step)):
            return None
        self._entries.move_to_end(key)
        return entry

    def put(self, id: str, key: str, entry: Entry, versions: int = 4) -> None:
        self._drop(key)
        self._entries[key] = entry
        self.nbytes += entry.nbytes
        keys = [*(old for old in self._keys.get(id, []) if old != key), key]
        for old in keys[:-versions]:
            self._drop(old)
        self._keys[id] = keys[-versions:]
        while self.nbytes > self.budget or len(self._entries) > MAX_ENTRIES:
            self._drop(next(iter(self._entries)))

    def retain(self, ids: Collection[str]) -> None:
        """Forget the nodes that are gone."""
        for id in self._keys.keys() - set(ids):
            for key in self._keys.pop(id):
                self._drop(key)

    def _drop(self, key: str) -> None:
        if entry := self._entries.pop(key, None):
            self.nbytes -= entry.nbytes
