"""The end of a pass: judging its checks, and handing over its outputs."""

from dataclasses import dataclass
from functools import cached_property

from ..errors import DeviceLostError, KernelwireError
from ..gpu.device import Device
from ..graph import affected
from ..ir.alarms import verdict
from ..ir.buffer import Buffer, Storage
from ..ir.dispatch import triple
from ..ir.limits import Triple
from ..kernel.padding import Count
from ..result import top_level
from ..result.notes import Measured
from ..trace import Recording, RunState


@dataclass
class Outcome:
    """What a pass made. Outputs that depend on a failed node are missing."""

    recording: Recording
    outputs: dict[str, Buffer]
    measured: Measured
    _state: RunState

    @cached_property
    def buffers(self) -> dict[str, dict[str, Buffer]]:
        """The retained outputs, by node and port."""
        settled, rows = self._state.settled, self.recording.rows
        return {
            id: {port: settled(buffer, rows.get(buffer)) for port, buffer in ports.items()}
            for id, ports in self.recording.retained.items()
            if id not in self.measured.skipped
        }


def judged(recording: Recording, state: RunState, device: Device) -> Outcome:
    """This waits for the GPU only if there are checks or times to read."""
    errors, skipped = recording.notes.errors, recording.notes.skipped
    found: list[tuple[str, str]] = []
    groups: dict[Storage, Triple] = {}
    for check in recording.checks:
        top = top_level(check.node)
        if top in skipped or top in errors:
            continue
        try:
            values = [state.settled(buffer).numpy() for buffer in check.buffers]
            if check.groups is not None:
                groups[check.groups] = triple(values[0][:3].tolist())
            found += [(check.node, message) for message in verdict(check.judge, *values)]
        except KernelwireError as error:
            error.node = error.node or check.node
            if isinstance(error, DeviceLostError):
                raise
            errors = {**errors, top: error}
            skipped = skipped | affected(recording.graph.document, [top])
    outputs = {
        name: state.settled(buffer, recording.rows.get(buffer))
        for name, buffer in recording.outputs.items()
        if name not in skipped
    }
    measured = Measured(
        notes=recording.notes,
        errors=errors,
        skipped=skipped,
        found=found,
        times=device.timer.collect() if recording.options.profile else {},
        passes=state.passes or {},
        groups=groups,
        values=state.values,
    )
    for rows, (count, most) in recording.loose.items():
        measured.counts[rows] = Count(state.settled(count), most)
    return Outcome(recording, outputs, measured, state)
