"""The results of nodes, by content.

A node's key hashes what it is and its parents' identities. Its identity adds what it turned out to
depend on while it ran: files, and the pass with its live inputs.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..digest import digest
from ..graph import Bound
from ..kernel.trace import stamp
from ..live import Moment
from ..lru import LruCache
from ..result import NodeReport, top_level
from ..trace import Given, Hit, Options, Varying
from ..trace.record import Files
from ..trace.tunings import saved_stamp
from .outcome import Outcome

DEFAULT_BYTES = 2**30
MAX_ENTRIES = 2**14
# The pool's alignment, so that many tiny results count for something.
LEAST_BYTES = 256
# One result for each node, and a few older ones for undo, are all that will be asked for.
RESULTS_OF_A_NODE = 4


@dataclass(frozen=True)
class Entry:
    """A node's results. With a `moment`, they hold only for that pass, with those live inputs."""

    hit: Hit
    moment: Moment | None


class Cache:
    """Keeps what was used last, within a budget of GPU memory. It counts its `changes`."""

    def __init__(self, budget: int = DEFAULT_BYTES) -> None:
        self.changes = 0
        self._entries = LruCache[str, Entry](MAX_ENTRIES, budget)
        self._keys: dict[str, list[str]] = {}

    def get(self, key: str) -> Entry | None:
        return self._entries.get(key)

    def put(self, id: str, key: str, entry: Entry) -> None:
        keys = [*(old for old in self._keys.get(id, []) if old != key), key]
        for old in keys[:-RESULTS_OF_A_NODE]:
            self._entries.discard(old)
        self._keys[id] = keys[-RESULTS_OF_A_NODE:]
        sizes = [max(buffer.storage.nbytes, LEAST_BYTES) for buffer in entry.hit.buffers.values()]
        self._entries.put(key, entry, sum(sizes))
        self.changes += 1

    def retain(self, ids: Collection[str]) -> None:
        """Forget the other nodes."""
        for id in self._keys.keys() - set(ids):
            self.changes += 1
            for key in self._keys.pop(id):
                self._entries.discard(key)


class CacheLookup:
    """Looks up each node's outputs in the cache during one trace, and stores the new ones after it.

    A trace for replays has something `varying`. The nodes that depend on that, or on the number of
    the pass, are neither looked up nor stored.
    """

    def __init__(
        self,
        cache: Cache,
        given: Mapping[str, Given],
        moment: Moment,
        options: Options,
        folder: Path,
        varying: Varying | None,
    ) -> None:
        self._cache, self._given, self._moment = cache, given, moment
        self._modes = folder, options.fuse, options.check, options.profile, saved_stamp()
        self._replayed = varying is not None
        self._varying = {*varying.inputs, *map(top_level, varying.numbers)} if varying else set()
        self._identities: dict[str, str] = {}
        self._traced: dict[str, tuple[str, Files, Moment | None]] = {}

    def _key(self, node: Bound) -> str | None:
        """None for a node whose results vary between replays."""
        if node.id in self._varying or any(w.node in self._varying for w in node.wires.values()):
            self._varying.add(node.id)
            return None
        parents = [(at, self._identities[wire.node], wire.port) for at, wire in node.wires.items()]
        given = self._given.get(node.id)
        value = given and (given.buffer.storage.serial, given.buffer.form, given.rate, given.grid)
        return digest(node.id, node.spelling, parents, value, self._modes)

    def find(self, node: Bound, ports: Collection[str]) -> Hit | None:
        self._traced.pop(node.id, None)
        key = self._key(node)
        if key is None or (entry := self._cache.get(key)) is None:
            return None
        hit, moments = entry.hit, (None,) if self._replayed else (None, self._moment)
        if entry.moment not in moments or not hit.buffers.keys() >= set(ports):
            return None
        if any(stamp(path) != then for path, then in hit.files):
            return None
        self._identities[node.id] = digest(key, tuple(hit.files), entry.moment)
        return hit

    def keeps(self, node: Bound, files: Files, uses_step: bool) -> bool:
        if uses_step and self._replayed:
            self._varying.add(node.id)
        if (key := self._key(node)) is None:
            return False
        moment = self._moment if uses_step else None
        self._traced[node.id] = key, tuple(files), moment
        self._identities[node.id] = digest(key, tuple(files), moment)
        return True

    def store(self, outcome: Outcome) -> None:
        self._cache.retain(outcome.recording.graph.document.nodes)
        if not self._traced:
            return
        reports, warnings = defaultdict(list), defaultdict(list)
        for id, report in outcome.measured.reports()[0].items():
            if top_level(id) in self._traced:
                reports[top_level(id)].append(_as_cached(report))
        for warning in outcome.measured.warnings:
            warnings[top_level(warning[0])].append(warning)
        for id, (key, files, moment) in self._traced.items():
            if id in outcome.buffers:
                live = outcome.recording.notes.live.get(id, frozenset())
                hit = Hit(outcome.buffers[id], reports[id], warnings[id], files, live)
                self._cache.put(id, key, Entry(hit, moment))


def _as_cached(report: NodeReport) -> NodeReport:
    return replace(report, status="cached", launches=[], cached_launches=report.launches)
