"""Running a recording again, on new inputs and new numbers."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import INT32, Array
from ..gpu.device import Device
from ..gpu.executor import resident
from ..ir.buffer import Storage
from ..ir.variables import Variable
from ..live import Moment
from ..trace import Given, Readback, Recording, RunState, Segment
from ..trace.host import CALLS


class Miss(NamedTuple):
    """A recording does not hold. `readings` are what it had read back by then, each by a node."""

    readings: list[tuple[str, Array]]


class Replayer:
    """Replays one recording. It remembers the last numbers, so only a new one costs anything.

    `numbers` are those that the recording was traced with, where they were not the graph's own.
    """

    def __init__(self, recording: Recording, device: Device, numbers: Mapping[str, Any]) -> None:
        assert recording.stages is not None
        self.recording, self._stages, self._device = recording, recording.stages, device
        self._spelled = {name: repr(value) for name, value in numbers.items()}
        self._values: dict[Variable, Any] = {}
        self._uploaded = [
            place
            for stage in self._stages
            if isinstance(stage, Segment)
            for place in stage.executable.commands.slots
            if isinstance(place, Storage) and place.variable is not None
        ]

    def replay(
        self,
        given: Mapping[str, Given],
        moment: Moment,
        numbers: Mapping[str, Any],
        originals: Mapping[str, Any],
    ) -> RunState | Miss:
        """`originals` has the graph's own value for each of the `numbers`."""
        recording, device = self.recording, self._device
        changed: dict[Variable, Any] = {}
        spelled = {name: repr(value) for name, value in numbers.items()} if numbers else {}
        for name, text in spelled.items():
            if text != (self._spelled.get(name) or repr(originals[name])):
                variable = recording.numbers.get(name)
                if variable is None or not variable.admits(numbers[name]):
                    return Miss([])
                changed[variable] = numbers[name]
        if (now := recording.moment) and moment != self._values.get(now, now.value):
            changed[now] = moment
        if recording.host_calls:
            changed[recording.host_calls] = CALLS.get()
        state = RunState({}, self._values)
        readings: list[tuple[str, Array]] = []
        for name, stand_in in recording.inputs.items():
            state.held[stand_in.storage] = resident(given[name].buffer.storage, device)
        if recording.step is not None:
            storage = recording.step.storage
            state.held[storage] = device.upload(np.array(moment.step, INT32), storage.padded)
        for stage in self._stages:
            if isinstance(stage, Segment):
                self._run(stage, state, changed)
            elif isinstance(stage, Readback):
                readings.append((stage.node, state.settled(stage.buffer).numpy()))
                if not _read(stage.variable, readings[-1][1], self._values, changed):
                    return Miss(readings)
            elif changed and not _derive(stage, self._values, changed):
                return Miss(readings)
        if changed:
            # A new dictionary, since the reports of earlier runs are made from the old one.
            state.values = self._values = self._values | changed
        self._spelled = spelled
        return state

    def _run(self, segment: Segment, state: RunState, changed: Mapping[Variable, Any]) -> None:
        values = {**self._values, **changed} if changed else self._values
        segment.executable.patch(values)
        for storage in self._uploaded:
            if storage.variable in values and storage in segment.plan.slots:
                state.held[storage] = self._device.packer.upload(values[storage.variable], storage)
        state.run(segment.executable)
        for storage in segment.dropped:
            state.held.pop(storage, None)

    def expects(self, readings: list[tuple[str, Array]]) -> bool:
        """Whether a replay could get past these read-backs, which another one has made."""
        changed: dict[Variable, Any] = {}
        left = readings[::-1]
        for stage in self._stages:
            if isinstance(stage, Readback):
                if not left:
                    return True
                node, array = left.pop()
                if node != stage.node or not _read(stage.variable, array, self._values, changed):
                    return False
            elif isinstance(stage, tuple) and not _derive(stage, self._values, changed):
                return False
        return not left


def _read(
    variable: Variable, array: Array, last: Mapping[Variable, Any], changed: dict[Variable, Any]
) -> bool:
    if array.tobytes() == last.get(variable, variable.value).tobytes():
        return True
    changed[variable] = array
    return variable.admits(array)


def _derive(
    variables: Iterable[Variable], last: Mapping[Variable, Any], changed: dict[Variable, Any]
) -> bool:
    """Add to `changed` what follows from it. False if the trace does not hold for some of that."""
    for variable in variables:
        if changed.keys().isdisjoint(variable.parents):
            continue
        sources = [
            changed.get(one, last.get(one, one.value)) if isinstance(one, Variable) else one
            for one in variable.sources
        ]
        assert variable.function
        try:
            changed[variable] = variable.function(*sources)
        except Exception:
            # A trace meets the failure again, and names its node.
            return False
        if not variable.admits(changed[variable]):
            return False
    return True
