"""One pass of a graph: a replay if a recording fits, else a walk, and then its checks."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..dtypes import INT32
from ..errors import KernelwireError
from ..gpu.device import Device
from ..graph import Resolved, affected
from ..kernel.buffer import Buffer, Form, Storage, promised
from ..kernel.told import TooManyGroups
from .cache import Cache, Entry, as_cached
from .collector import uncollected
from .executor import Held, resident
from .ledger import Measured, top_level
from .recording import Aborted, Options, Recording, settled
from .report import Reports
from .sources import Given, Sources
from .top import Caching, walk_graph
from .walk import Walk

RECORDINGS = 8
# After so many replays in a row that a read-back has cut short, walking at once is quicker.
PATIENCE = 2


@dataclass
class Pass:
    """What a pass made. Outputs that depend on a failed node are missing."""

    recording: Recording
    outputs: dict[str, Buffer]
    buffers: dict[str, dict[str, Buffer]]
    measured: Measured
    reports: Callable[[], Reports]


class Runner:
    """Runs passes, keeping recordings and, if it has a cache, results."""

    def __init__(self, device: Device, cache: Cache | None) -> None:
        self.device, self.cache, self.sources = device, cache, Sources(device)
        self._recordings: OrderedDict[Hashable, tuple[Resolved, Recording, int]] = OrderedDict()
        self._split: set[str] = set()

    def forget(self) -> None:
        self._recordings.clear()

    def run(
        self,
        resolved: Resolved,
        given: Mapping[str, Given],
        step: int,
        options: Options,
        changing: Collection[str] | None = None,
    ) -> Pass:
        """With `changing`, only those inputs will differ in the passes to come."""
        while True:
            done = self._attempt(resolved, given, step, options, changing)
            errors = done.measured.errors.values()
            if self.device.fences.lost:
                self.device.fences.check(next((error.node for error in errors), None))
            large = {str(error.node) for error in errors if isinstance(error, TooManyGroups)}
            if large <= self._split:
                return done
            self._split |= large
            self.forget()

    def _attempt(
        self,
        resolved: Resolved,
        given: Mapping[str, Given],
        step: int,
        options: Options,
        changing: Collection[str] | None,
    ) -> Pass:
        varying = given if changing is None else {n: given[n] for n in changing if n in given}
        if self.cache and changing is None:
            caching = partial(Caching, self.cache, step, given)
            return self._walk(resolved, given, {}, step, options, False, caching)
        key = (id(resolved), options, changing is None, *[
            (name, (b := value.buffer).shape, b.dtype, b.channels, b.tag, b.storage.nbytes,
             value.rate, name in varying or b.storage.serial)
            for name, value in given.items()
        ])  # fmt: skip
        _, recording, misses = self._recordings.get(key, (None, None, 0))
        if recording and recording.replayable and (not recording.files or recording.is_current):
            if misses < PATIENCE or misses % 16 == 0:
                held = self._held(recording, given, step, recording.uses_step)
                if self._replayed(recording, held):
                    self._recordings[key] = resolved, recording, 0
                    return self._judged(recording, resolved, held)
            misses += 1
        done = self._walk(resolved, given, varying, step, options, changing is not None, None)
        if not done.recording.ledger.errors:
            self._recordings[key] = resolved, done.recording, misses
            self._recordings.move_to_end(key)
            if len(self._recordings) > RECORDINGS:
                self._recordings.popitem(last=False)
        return done

    def _replayed(self, recording: Recording, held: Held) -> bool:
        try:
            return recording.replay(held)
        except KernelwireError:
            # A walk meets the failure again, and knows how to carry on around it.
            return False

    def _held(
        self, recording: Recording, given: Mapping[str, Given], step: int, counts: bool
    ) -> Held:
        held = {
            stand_in.storage: resident(given[name].buffer.storage, self.device)
            for name, stand_in in recording.inputs.items()
        }
        if counts:
            storage = recording.step.storage
            held[storage] = self.device.upload(np.array([step], INT32), storage.padded)
        return held

    @uncollected()
    def _walk(
        self,
        resolved: Resolved,
        given: Mapping[str, Given],
        varying: Mapping[str, Given],
        step: int,
        options: Options,
        bake: bool,
        caching_of: Callable[[], Caching] | None,
    ) -> Pass:
        failed: dict[str, KernelwireError] = {}
        while True:
            stand_ins = {
                name: replace(value.buffer, storage=Storage(value.buffer.storage.nbytes))
                for name, value in varying.items()
            }
            seen = {
                n: Given(stand_ins.get(n, value.buffer), value.rate) for n, value in given.items()
            }
            recording = Recording(
                self.device, options, stand_ins, promised(Form((), INT32)), bake, self._split
            )
            held, caching = (
                self._held(recording, given, step, True),
                caching_of() if caching_of else None,
            )
            try:
                with closing(Walk(recording, held, self.sources)) as walk:
                    walk_graph(walk, resolved, seen, failed, caching)
            except Aborted as aborted:
                culprit = top_level(aborted.error.node or "")
                if culprit in failed or culprit not in resolved.nodes:
                    raise aborted.error from None
                failed[culprit] = aborted.error
                continue
            done = self._judged(recording, resolved, held)
            if caching:
                _store(caching, done, resolved)
            return done

    def _judged(self, recording: Recording, resolved: Resolved, held: Held) -> Pass:
        ledger = recording.ledger
        errors, skipped, found = ledger.errors, ledger.skipped, []
        for check in recording.checks:
            if top_level(check.node) in skipped or top_level(check.node) in errors:
                continue
            try:
                said = check.judge(*(settled(buffer, held).numpy() for buffer in check.buffers))
                said = [said] if isinstance(said, str) else said or ()
                found += [(check.node, message) for message in said]
            except KernelwireError as error:
                error.node, top = error.node or check.node, top_level(check.node)
                errors = {**errors, top: error}
                skipped = skipped | affected(resolved.document, [top])
        outputs = {
            name: settled(buffer, held)
            for name, buffer in recording.outputs.items()
            if name not in skipped
        }
        buffers = {
            id: {port: settled(buffer, held) for port, buffer in ports.items()}
            for id, ports in recording.retained.items()
            if id not in skipped
        }
        times = self.device.timer.collect() if recording.options.profile else {}
        measured = Measured(times, dict(recording.passes), errors, skipped, ledger.warnings, found)
        if not ledger.has_indirect:
            return Pass(recording, outputs, buffers, measured, partial(ledger.reports, measured))
        # The groups that ran are known only until the next run.
        reports = ledger.reports(measured)
        return Pass(recording, outputs, buffers, measured, lambda: reports)


def _store(caching: Caching, done: Pass, resolved: Resolved) -> None:
    reports, warnings = defaultdict(list), defaultdict(list)
    for id, report in done.reports()[0].items():
        if top_level(id) in caching.fresh:
            reports[top_level(id)].append(as_cached(report))
    for warning in done.measured.warnings:
        warnings[top_level(warning[0])].append(warning)
    caching.cache.retain(resolved.document.nodes)
    for id, (key, facts) in caching.fresh.items():
        if id in done.buffers:
            entry = Entry(facts, done.buffers[id], tuple(reports[id]), tuple(warnings[id]))
            caching.cache.put(id, key, entry)
