"""Recordings as the data that run.py reads: plan.json, shaders and arrays."""

import io
import re
from dataclasses import fields, is_dataclass
from hashlib import blake2b
from typing import Any, TypeAlias

import numpy as np

from ...commands import Task
from ...dtypes import UINT32, Array, DType
from ...errors import naming
from ...glsl import spirv as spirv_tools
from ...ir.alarms import alarms_of
from ...ir.buffer import Buffer, Storage
from ...ir.ops import Launch
from ...ir.variables import Variable
from ...trace import Readback, Recording, Segment
from .capture import Captured

Json: TypeAlias = dict[str, Any]

FORMAT = 2


class ExportWriter:
    """Turns an export's recordings into its plan and its files.

    `plan` is the JSON, and `files` the contents of the files that it names.

    A file's name ends in a digest of its contents, so a new export never changes a file that the
    old plan needs. Nothing but letters and digits of a node's name reaches a file's name.
    """

    def __init__(self, captured: Captured, spirv: bool) -> None:
        self.files: dict[str, bytes] = {}
        self._captured, self._spirv = captured, spirv
        self._sizes: list[int] = []
        self._constants: list[Json] = []
        self._shaders: dict[str | bytes, Json] = {}
        self._buffers: dict[Storage, int] = {}
        first, *later = captured.passes
        inputs = {
            name: {
                **self._form(first.inputs[name]),
                "picture": given.node.type.name == "image",
                "casts": bool(given.node.params.get("dtype")),
                "file": self._array(name, given.value),
            }
            for name, given in captured.inputs.items()
        }
        for recording in later:
            for name in captured.inputs.keys() - captured.feeds.keys():
                self._buffers[recording.inputs[name].storage] = inputs[name]["buffer"]
        passes = list(map(self._pass, captured.passes, [*later, captured.passes[-1]]))
        self.plan: Json = {
            "kernelwire_export": FORMAT,
            "device": captured.limits.name,
            "software": captured.limits.software,
            "inputs": inputs,
            "shaders": list(self._shaders.values()),
            "buffers": self._sizes,
            "constants": self._constants,
            "passes": passes,
        }

    def _file(self, folder: str, name: str, suffix: str, data: bytes) -> str:
        stem = re.sub(r"[^a-z0-9]+", "_", name.lower())[-48:].strip("_") or "node"
        path = f"{folder}/{stem}-{blake2b(data, digest_size=6).hexdigest()}{suffix}"
        self.files[path] = data
        return path

    def _array(self, name: str, array: Array) -> str:
        np.save(stream := io.BytesIO(), array, allow_pickle=False)
        return self._file("data", name, ".npy", stream.getvalue())

    def _new(self, nbytes: int) -> int:
        self._sizes.append(nbytes)
        return len(self._sizes) - 1

    def _buffer(self, storage: Storage) -> int:
        """The buffer of a value from outside a segment. One that exists already is a constant."""
        if storage not in self._buffers:
            self._buffers[storage] = self._new(storage.padded)
            if storage.nbytes and (storage.data is not None or storage.memory is not None):
                words = Buffer((storage.nbytes // 4,), UINT32, storage).numpy()
                file = self._array("constant", words)
                self._constants.append({"buffer": self._buffers[storage], "file": file})
        return self._buffers[storage]

    def _form(self, buffer: Buffer) -> Json:
        place = self._buffer(buffer.storage)
        form = {"buffer": place, "shape": buffer.shape, "dtype": _spelled(buffer.dtype)}
        return form if buffer.narrow is None else form | {"narrow": buffer.narrow.name}

    def _pass(self, recording: Recording, following: Recording) -> Json:
        stages = [
            self._segment(stage) if isinstance(stage, Segment) else self._guard(stage)
            for stage in recording.stages or ()
            if not isinstance(stage, tuple)
        ]
        # Through spare buffers, since one output may be the very input that another feeds.
        out, back = [], []
        for name, output in self._captured.feeds.items():
            source, target = recording.outputs[output].storage, following.inputs[name].storage
            spare = self._new(source.padded)
            out.append([self._buffer(source), spare, source.padded])
            back.append([spare, self._buffer(target), source.padded])
        alarms = [
            {"node": check.node, **self._form(check.buffers[0]), "fatal": alarm.error is not None}
            | {name: getattr(alarm, name) for name in ("start", "stop", "low", "high", "message")}
            for check in recording.checks
            for alarm in alarms_of(check.judge) or ()
        ]
        return {
            "step": None if recording.step is None else self._form(recording.step),
            "stages": stages,
            "alarms": alarms,
            "outputs": {n: self._form(b) for n, b in recording.outputs.items() if "." not in n},
            "feeds": out + back,
        }

    def _guard(self, readback: Readback) -> Json:
        value = readback.variable.value.tobytes().hex()
        return {"node": readback.node, **self._form(readback.buffer), "value": value}

    def _segment(self, segment: Segment) -> Json:
        commands = segment.executable.commands
        slots = [
            self._buffer(place) if isinstance(place, Storage) else place and self._new(place)
            for place in commands.slots
        ]
        self._buffers |= {storage: slots[slot] or 0 for storage, slot in commands.results}
        tasks = list(map(self._task, commands.tasks))
        return {"slots": slots, "uniforms": commands.uniforms.hex(), "tasks": tasks}

    def _task(self, task: Task) -> Json:
        with naming(task.node):
            return {"node": task.node, "commands": self._json(task.commands, task)}

    def _json(self, value: Any, task: Task) -> Any:
        """A command under its own class and field names. A shader's source becomes its number."""
        if isinstance(value, Task):
            return self._task(value)
        if isinstance(value, Variable):
            # A loop's count that was read back. The guard of that read-back holds it to this.
            return value.value
        if isinstance(value, tuple):
            return [self._json(item, task) for item in value]
        if not is_dataclass(value):
            return value.hex() if isinstance(value, bytes) else value
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        if "source" in parts:
            parts["source"] = self._shader(parts["source"], task)
        return {"do": type(value).__name__} | {n: self._json(v, task) for n, v in parts.items()}

    def _shader(self, source: str | bytes, task: Task) -> int:
        if source not in self._shaders:
            assert isinstance(task.op, Launch)
            found, name = self._shaders.setdefault(source, {}), f"{task.node} {task.op.kernel.name}"
            if isinstance(source, str):
                found["glsl"] = self._file("shaders", name, ".comp", source.encode())
            if isinstance(source, bytes) or self._spirv:
                binary = source if isinstance(source, bytes) else spirv_tools.compile(source)
                found["spirv"] = self._file("shaders", name, ".spv", binary)
        return list(self._shaders).index(source)


def _spelled(dtype: DType) -> str | list[Json]:
    columns = [
        {"name": name, "shape": dtype[name].shape, "dtype": _spelled(dtype[name].base)}
        for name in dtype.names or ()
    ]
    return columns or dtype.name
