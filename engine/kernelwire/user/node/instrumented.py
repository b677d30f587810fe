"""Compiles a user's shader with its guards and its instrument, and serves that in the launch."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...dtypes import UINT32, Array
from ...errors import NodeError
from ...glsl.source import Place
from ...ir.alarms import verdict
from ...ir.dispatch import triple
from ...ir.findings import Finding, FindingText
from ...ir.ops import Check
from ...kernel import Buffer, Form, Geometry, Status, Update, warn, zeros
from ...kernel.trace import Answered, Probe, current, read
from ..instrument.base import Extent, Instrument
from ..instrument.races import Races
from ..text.checks import Ignored
from ..text.editing import Fitting
from ..text.shader import Rewritten
from .elements import Elements

# A driver may name only its first error, and each try is a compilation.
_MOST_TRIES = 4

# Finishes the text, with or without guards, an instrument, and lines to leave alone.
Rewrite = Callable[[bool, Fitting | None, frozenset[Place]], Rewritten]


def guarded(rewrite: Rewrite, ignore: tuple[Ignored, ...]) -> Rewritten | None:
    """The shader of checked mode, with as much as the driver takes."""
    if rewritten := _accepted(rewrite, Fitting(Races, (ignore,))):
        return rewritten
    if rewritten := _accepted(rewrite, None):
        warn("unchecked: the driver does not take this shader with what watches its threads.")
    return rewritten


def probed(rewrite: Rewrite, probe: Probe) -> Rewritten | None:
    """The shader with a debugger's instrument, if the driver takes it."""
    if current().checked and (rewritten := _accepted(rewrite, probe.fitting)):
        return rewritten
    rewritten = rewrite(False, probe.fitting, frozenset())
    return rewritten if _refusal(rewritten) is None else None


def _accepted(rewrite: Rewrite, fitting: Fitting | None) -> Rewritten | None:
    """The shader with guards on every line where the driver takes them, if it takes it at all."""
    refused = frozenset[Place]()
    for _ in range(_MOST_TRIES):
        blamed = _refusal(rewritten := rewrite(True, fitting, refused))
        if blamed is None:
            return rewritten
        if blamed <= refused:
            break
        refused |= blamed
    return None


def _refusal(rewritten: Rewritten) -> frozenset[Place] | None:
    """The lines that the driver blames, if it does not take the text."""
    if rewritten.storage_blocks > current().limits.storage_blocks:
        return frozenset()
    try:
        current().compiled(rewritten.text)
    except NodeError as error:
        return rewritten.blamed(getattr(error, "log", ""))
    return None


class Instrumented:
    """One launch with an instrument: its `storages` and `block` by binding, and what they say."""

    def __init__(
        self,
        instrument: Instrument,
        geometry: Geometry,
        elements: Mapping[str, Elements],
        probe: Probe | None,
    ) -> None:
        self._instrument, self._probe = instrument, probe
        groups = None if geometry.indirect is not None else geometry.groups
        if probe and geometry.indirect is not None:
            groups = triple(read(geometry.indirect).reshape(-1)[:3].tolist())
        spaces = {name: own.space for name, own in elements.items()}
        forms = {name: own.value for name, own in elements.items()}
        self._extent = extent = Extent(geometry.local, groups, spaces, forms)
        binding, room = instrument.code.side_binding, current().limits.buffer_bytes // 4 - 4
        side = instrument.side(extent, probe.question if probe else room)
        self.storages: dict[int, Any] = {binding: Update(zeros(Form((side.words + 1,), UINT32)))}
        self._words = side.words
        rows = [(value, 0, 0, 0) for value in [*side.arguments, 0]]
        self.blocks = {instrument.code.side_block: np.array(rows, UINT32).tobytes()}
        if isinstance(instrument, Races):
            for note in instrument.unchecked:
                warn(note)
            self.storages[binding + 1] = Status(
                instrument.report_words, lambda report: instrument.warnings(report, extent)
            )

    def answer(self, side: Buffer) -> Any:
        """Run the launch now, for a debugger."""
        words: Array = read(side)[: self._words]
        return self._instrument.answer(words, self._extent, self._probe and self._probe.question)


def seek(probe: Probe, checks: list[Check]) -> None:
    """End the trace if these checks, of one launch, find what the probe is after."""
    assert probe.sought
    found: list[Finding] = []
    for check in checks:
        try:
            said = verdict(check.judge, *map(read, check.buffers))
            found += [text.finding for text in said if isinstance(text, FindingText)]
        except NodeError as error:
            found += getattr(error, "findings", ())
    if any((own.kind, own.place) == (probe.sought.kind, probe.sought.place) for own in found):
        raise Answered(probe.launches - 1)
