"""Captured passes as the data that run.py reads: plan.json, shaders and arrays."""

import io
import re
from hashlib import blake2b
from typing import Any, TypeAlias

import numpy as np

from ...dtypes import BOOL, INT32, UINT32, Array, DType
from ...errors import KernelwireError
from ...glsl import spirv as spirv_tools
from ...gpu import textures
from ...gpu.commands import dispatches
from ...gpu.uniforms import loose_call
from ...kernel.buffer import Buffer, Form, Shaped, Storage
from ...kernel.ops import Clear, Copy, Launch, Loop
from ...kernel.shader import Binding, Shader
from ...plan import Plan, rotation
from ...runtime.executor import Segment
from .capture import Captured, Fixed, Pass

Json: TypeAlias = dict[str, Any]
Places: TypeAlias = dict[Storage, int]

FORMAT = 1


class Program:
    """`plan` is the JSON, and `files` the contents of the files that it names.

    A file's name ends in a digest of its contents, so a new export never changes a file that the
    old plan needs. Nothing but letters and digits of a node's name reaches a file's name.
    """

    def __init__(self, captured: Captured, spirv: bool) -> None:
        self.files: dict[str, bytes] = {}
        self._captured, self._spirv = captured, spirv
        self._sizes: list[int] = []
        self._constants: list[Json] = []
        self._sources: dict[str | bytes, Json] = {}
        self._shaders: dict[Launch, Shader] = {}
        self._places: Places = {}
        first, later = captured.passes[0], captured.passes[1:]
        inputs = {
            name: {
                **self._form(first.inputs[name]),
                "picture": given.node.type.name == "image",
                "casts": bool(given.node.params.get("dtype")),
                "file": self._array(name, given.value),
            }
            for name, given in captured.inputs.items()
        }
        step = self._form(first.step)
        for one in later:
            self._places[one.step.storage] = step["buffer"]
            for name in captured.inputs.keys() - captured.feeds.keys():
                self._places[one.inputs[name].storage] = inputs[name]["buffer"]
        passes = list(map(self._pass, captured.passes, [*later, captured.passes[-1]]))
        self.plan: Json = {
            "kernelwire_export": FORMAT,
            "device": captured.limits.name,
            "software": captured.limits.software,
            "inputs": inputs,
            "step": step,
            "shaders": list(self._sources.values()),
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

    def _place(self, storage: Storage) -> int:
        """The buffer of a value from outside a plan. One that exists already is a constant."""
        if storage not in self._places:
            self._places[storage] = self._new(storage.padded)
            if storage.nbytes and (storage.data is not None or storage.memory is not None):
                words = Buffer((storage.nbytes // 4,), UINT32, storage).numpy()
                file = self._array("constant", words)
                self._constants.append({"buffer": self._places[storage], "file": file})
        return self._places[storage]

    def _form(self, buffer: Buffer) -> Json:
        return _form(buffer, self._place(buffer.storage))

    def _pass(self, one: Pass, following: Pass) -> Json:
        steps = [step for stage in one.stages for step in self._stage(stage)]
        # Through spare buffers, since one output may be the very input that another feeds.
        out, back = [], []
        for name, output in self._captured.feeds.items():
            source, target = one.outputs[output].storage, following.inputs[name].storage
            spare = self._new(source.padded)
            out.append(_copy(output, self._place(source), spare, source.padded))
            back.append(_copy(output, spare, self._place(target), source.padded))
        checks = [
            {**{k: v for k, v in vars(alarm).items() if k != "buffer"}, **self._form(alarm.buffer)}
            for alarm in one.alarms
        ]
        outputs = {name: self._form(buffer) for name, buffer in one.outputs.items()}
        return {"steps": steps, "checks": checks, "outputs": outputs, "feeds": out + back}

    def _stage(self, stage: Segment | Fixed) -> list[Json]:
        if isinstance(stage, Fixed):
            form = self._form(stage.buffer)
            return [{"do": "compare", "node": stage.node, **form, "value": stage.value.hex()}]
        self._shaders |= {launch: shader for launch, shader, _ in stage.launches()}
        plan = stage.plan
        slots = [self._new(p) if isinstance(p, int) else self._place(p) for p in plan.places]
        self._places |= {storage: slots[plan.slots[storage]] for storage in plan.results}
        return self._steps(plan, slots)

    def _steps(self, plan: Plan, slots: list[int]) -> list[Json]:
        places = {storage: slots[slot] for storage, slot in plan.slots.items()}
        steps = []
        for step in plan.steps:
            match op := step.op:
                case Launch():
                    steps += self._launch(op, step.barrier, places)
                case Clear():
                    buffer, size = places[op.target], op.target.padded
                    steps.append({"do": "clear", "node": op.node, "buffer": buffer, "bytes": size})
                case Copy():
                    size = min(op.source.padded, op.target.padded)
                    steps.append(_copy(op.node, places[op.source], places[op.target], size))
                case Loop() if step.body:
                    steps.append(self._loop(op, step.body, places))
        return steps

    def _loop(self, loop: Loop, body: Plan, outside: Places) -> Json:
        slots = [self._new(p) if isinstance(p, int) else outside[p] for p in body.places]
        inside = {storage: slots[slot] for storage, slot in body.slots.items()}
        sources = [slots[source] for source in rotation(loop, body)]
        return {
            "do": "loop",
            "node": loop.node,
            "count": loop.count,
            "start": [
                _copy(loop.node, outside[carry.initial], slot, carry.current.padded)
                for carry, slot in zip(loop.carries, slots, strict=False)
            ],
            "body": self._steps(body, slots),
            "until": loop.until and _form(Form((), BOOL), inside[loop.until]),
            "swaps": [[to, of] for to, of in zip(slots, sources, strict=True) if to != of],
            "end": [
                _copy(loop.node, inside[inner], outside[outer], min(inner.padded, outer.padded))
                for outer, inner in loop.results.items()
            ],
            "passes": _form(Form((), INT32), outside[loop.passes]),
        }

    def _launch(self, launch: Launch, barrier: bool, places: Places) -> list[Json]:
        shader, groups = self._shaders[launch], launch.geometry.indirect
        special = groups is not None or any(one.kind != "storage" for one in shader.bindings)
        step = {
            "do": "launch",
            "node": launch.node,
            "shader": self._shader(launch, shader),
            # The plan's barriers order storage blocks only.
            "barrier": barrier or special,
            "bindings": [
                self._binding(launch, one, places[one.storage]) for one in shader.bindings
            ],
            "dispatches": [
                {"groups": counts, "uniforms": {at: data.hex() for at, data in blocks.items()}}
                for blocks, counts in dispatches(shader, launch.geometry, self._captured.limits)
            ],
        }
        if groups is not None:
            step["indirect"] = places[groups.storage]
        if shader.loose:
            step["loose"] = [
                {"function": function, "arguments": [location, *arguments], "data": data.hex()}
                for location, value in shader.loose.items()
                for function, arguments, data in [loose_call(value)]
            ]
        return [step]

    def _binding(self, launch: Launch, binding: Binding, buffer: int) -> Json:
        size, texture = max(binding.nbytes, 1), binding.texture
        found: Json = {
            "kind": binding.kind,
            "index": binding.index,
            "buffer": buffer,
            "bytes": size,
        }
        if texture is None:
            return found
        constants = textures.texture_constants(texture)._asdict()
        found["texture"] = constants | {"size": texture.size[: texture.dimensions]}
        found["writes"] = binding.writes
        if textures.copies_by_kernel(self._captured.limits):
            point = sum(one.kind == "storage" for one in self._shaders[launch].bindings)
            for way in ("fill", "read")[: 1 + binding.writes]:
                text, groups = textures.copying_launch(binding, point, way == "fill")
                shader = self._shader(launch, Shader(text))
                found[way] = {"shader": shader, "point": point, "groups": groups}
        return found

    def _shader(self, launch: Launch, shader: Shader) -> int:
        source, name = shader.binary or shader.text, f"{launch.node} {launch.kernel.name}"
        if source not in self._sources:
            found = self._sources[source] = {}
            if not shader.binary:
                found["glsl"] = self._file("shaders", name, ".comp", shader.text.encode())
            if shader.binary or self._spirv:
                try:
                    binary = shader.binary or spirv_tools.compile(shader.text)
                except KernelwireError as error:
                    error.node = launch.node
                    raise
                found["spirv"] = self._file("shaders", name, ".spv", binary)
        return list(self._sources).index(source)


def _copy(node: str, source: int, target: int, nbytes: int) -> Json:
    return {"do": "copy", "node": node, "from": source, "to": target, "bytes": nbytes}


def _form(form: Shaped, buffer: int) -> Json:
    return {"buffer": buffer, "shape": form.shape, "dtype": _spelled(form.dtype)}


def _spelled(dtype: DType) -> str | list[Json]:
    fields = [
        {"name": name, "shape": dtype[name].shape, "dtype": _spelled(dtype[name].base)}
        for name in dtype.names or ()
    ]
    return fields or dtype.name
