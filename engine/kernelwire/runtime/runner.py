"""Running one pass of a graph: by a replay if a recording fits, and else by a trace.

With no cache, every trace is kept for replays, in which any input may differ. With a cache, a trace
looks each node up and runs only what changed, which suits an edit. But when the same things change
twice running, as under a slider or in a simulation, it is they that vary: the rest comes from the
cache once, and the part that depends on them is recorded and replayed.

While the editor plays there is no telling which slider will move, so everything varies from the
start.
"""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import DeviceLostError, KernelwireError
from ..gpu.device import Device
from ..ir.buffer import labels
from ..ir.dispatch import Dispatch
from ..live import Moment
from ..lru import LruCache
from ..trace import Given, Options, Sources, Varying, record
from ..trace.host import CALLS, HostCalls
from ..trace.tunings import saved_stamp
from ..user.dispatch import TooManyGroups
from .cache import RESULTS_OF_A_NODE, Cache, CacheLookup
from .outcome import Outcome, judged
from .replay import Miss, Replayer
from .versions import Structure, Version

# For so many kinds of run, and for each so many recordings, which differ in what they pinned.
KINDS, ALTERNATIVES = 8, 12
# After so many runs in a row that a read-back has cut short, tracing at once is quicker.
PATIENCE = 3
# Among the names of what has changed, that of the pass's number and its live inputs.
MOMENT = ""


class PassRequest(NamedTuple):
    """One pass to run.

    In the passes that follow, only the inputs in `fed` will differ, if that is known.
    """

    version: Version
    given: Mapping[str, Given]
    moment: Moment
    options: Options
    fed: Collection[str] | None = None


@dataclass
class _Recordings:
    """The recordings for one kind of run, the latest first."""

    replayers: list[Replayer] = field(default_factory=list)
    misses: int = 0


@dataclass
class _History:
    """The last pass's inputs and numbers, and the names of those that have been changing."""

    structure: Structure | None = None
    identities: dict[str, Hashable] = field(default_factory=dict)
    changing: frozenset[str] = frozenset()


class Runner:
    """Runs a session's passes, and keeps their recordings.

    `tunings` stand in for the dispatch settings that this user has saved.
    """

    def __init__(
        self, device: Device, cache: Cache | None, tunings: Mapping[str, Dispatch] | None = None
    ) -> None:
        self.device, self.cache, self.sources = device, cache, Sources(device)
        self.tunings = tunings
        self.split: frozenset[str] = frozenset()
        self._recordings = LruCache[Hashable, _Recordings](2 if cache else KINDS)
        self._latest: tuple[Hashable, _Recordings] | None = None
        self._history = _History()
        # The passes whose results the cache has, and the outcomes that came wholly from it.
        self._stored = LruCache[Hashable, dict[Hashable, Outcome]](RESULTS_OF_A_NODE)
        self._repeats: list[dict[Hashable, Outcome]] = []

    def forget(self) -> None:
        """Let go of every recording, and of the memory that it holds."""
        self._recordings.clear()
        self._latest = None
        self._stored.clear()
        self._repeats.clear()
        self._history = _History()

    def run(self, request: PassRequest) -> Outcome:
        if not request.version.structure.checked.has_host_nodes:
            return self._run(request)
        token = CALLS.set(HostCalls())
        try:
            return self._run(request)
        finally:
            CALLS.reset(token)

    def _run(self, request: PassRequest) -> Outcome:
        while True:
            if self.split:
                request = request._replace(options=request.options._replace(split=self.split))
            if request.options.playing:
                outcome = self._recorded(request, request.given)
            elif self.cache:
                outcome = self._with_cache(request)
            else:
                outcome = self._recorded(request, request.fed)
            if not (errors := outcome.measured.errors):
                return outcome
            large = {str(e.node) for e in errors.values() if isinstance(e, TooManyGroups)}
            if large <= self.split:
                return outcome
            self.split |= large

    def _with_cache(self, request: PassRequest) -> Outcome:
        version, history = request.version, self._history
        now: dict[str, Hashable] = {n: _identity(given) for n, given in request.given.items()}
        now |= {name: repr(value) for name, value in version.numbers.items()}
        now[MOMENT] = request.moment
        if version.structure is not history.structure:
            history = self._history = _History(version.structure, now)
        before = {name: repr(version.structure.adjusted[name]) for name in version.numbers}
        changed = {
            name for name in now if now[name] != history.identities.get(name, before.get(name))
        }
        again = not changed.isdisjoint(history.changing)
        history.identities = now
        if changed:
            history.changing = history.changing | changed if again else frozenset(changed)
        # A number that is the graph's own is named only once some run has changed it.
        state = version.structure, *(pair for pair in now.items() if pair[1] != before.get(pair[0]))
        if request.fed is not None:
            history.changing |= {*request.fed}
        elif not again or self._stored.get(state) is not None:
            return self._looked_up(request, state)
        return self._recorded(request, history.changing)

    def _looked_up(self, request: PassRequest, state: Hashable) -> Outcome:
        """Trace with the cache. If that has every result, the same request needs not even that."""
        assert self.cache
        key, changes = (request.options, saved_stamp()), self.cache.changes
        outcomes = self._stored.get(state)
        if outcomes is None:
            outcomes = self._stored.put(state, {})
        if key in outcomes and outcomes[key].recording.is_current:
            return outcomes[key]
        outcome = self._traced(request, None)
        if self.cache.changes == changes and not outcome.measured.errors:
            outcomes[key] = outcome
            self._repeats.append(outcomes)
        return outcome

    def _traced(self, request: PassRequest, varying: Varying | None) -> Outcome:
        version, given, moment, options, _ = request
        graph, cache = version.checked.resolved, self.cache
        folder = graph.document.folder
        lookup = CacheLookup(cache, given, moment, options, folder, varying) if cache else None
        recording, state = record(
            graph,
            given,
            options,
            sources=self.sources,
            moment=moment,
            varying=varying,
            cache=lookup,
            tunings=self.tunings,
        )
        outcome = judged(recording, state, self.device)
        if cache and lookup:
            changes = cache.changes
            lookup.store(outcome)
            # They would keep results that the cache has dropped.
            while self._repeats and cache.changes != changes:
                self._repeats.pop().clear()
        return outcome

    def _recorded(self, request: PassRequest, changing: Collection[str] | None) -> Outcome:
        """Replay a recording, or make one. With `changing`, only the inputs that it names vary."""
        version, bake = request.version, changing is not None
        inputs = request.given if changing is None else changing
        key = (version.structure, request.options, bake, *[
            (name, (b := given.buffer).shape, b.dtype, b.channels, labels(b), b.channel_axis,
             b.storage.nbytes, b.storage.memory and b.storage.memory.packing, given.rate,
             given.grid, name in inputs or b.storage.serial)
            for name, given in request.given.items()
        ])  # fmt: skip
        # Comparing is quicker than hashing.
        if self._latest is None or self._latest[0] != key:
            self._latest = (
                key,
                self._recordings.get(key) or self._recordings.put(key, _Recordings()),
            )
        kept = self._latest[1]
        if kept.misses < PATIENCE or kept.misses % 16 == 0:
            if outcome := self._replayed(kept, request):
                return outcome
        else:
            kept.misses += 1
        numbers = version.numbers.keys() & inputs if self.cache else version.numbers
        if request.options.playing:
            numbers = version.structure.number_names
        varying = Varying(
            frozenset(request.given.keys() & inputs), frozenset(numbers), not bake, bake
        )
        outcome = self._traced(request, varying)
        recording = outcome.recording
        if recording.stages is not None and not recording.notes.errors:
            replayer = Replayer(recording, self.device, request.version.numbers)
            # One that bakes holds memory, so few are kept.
            kept.replayers = [replayer, *kept.replayers][: 4 if bake else ALTERNATIVES]
        return outcome

    def _replayed(self, kept: _Recordings, request: PassRequest) -> Outcome | None:
        version, readings = request.version, None
        for place, replayer in enumerate(kept.replayers):
            recording = replayer.recording
            if recording.files and not recording.is_current:
                continue
            if readings and not replayer.expects(readings):
                continue
            try:
                state = replayer.replay(
                    request.given, request.moment, version.numbers, version.structure.adjusted
                )
            except DeviceLostError:
                raise
            except KernelwireError:
                # A trace meets the failure again, and knows how to carry on around it.
                return None
            if isinstance(state, Miss):
                readings = state.readings or readings
                continue
            if place:
                kept.replayers.insert(0, kept.replayers.pop(place))
            kept.misses = 0
            outcome = judged(recording, state, self.device)
            # A check words its message with the numbers of the trace.
            return None if outcome.measured.errors and state.values else outcome
        kept.misses += bool(readings)
        return None


def _identity(given: Given) -> Hashable:
    buffer = given.buffer
    return buffer.storage.serial, buffer.form, labels(buffer), given.rate, given.grid
