"""Uniform values: checked against their declared types, and packed into their blocks."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from ...dtypes import UINT32, Array
from ...errors import NodeError, suggest
from ...ir.parameters import written
from ...ir.shader import Patch
from ...ir.variables import Variable, as_traced, derived, fixed
from ...kernel import Buffer, ceil_div, constant, is_wired, warn
from ...kernel.trace import read_variable
from ..program import Program
from ..text.interface import Interface, Resource, Uniform
from ..text.layout import Slot, tight
from ..text.values import converted
from .repack import matched, repack

# A variable holds an array.
Value: TypeAlias = Array | Variable | Buffer


def values_of(interface: Interface, given: Mapping[str, Any]) -> dict[str, Value]:
    """The value of each uniform, except those that the shader is to work out itself."""
    known = [uniform.name for uniform in interface.uniforms]
    for name, value in given.items():
        if name in interface.constants and not isinstance(value, int | float):
            raise NodeError(f"{name} is a specialization constant, and takes a plain number.")
        if name not in known and name not in interface.constants:
            is_port = any(port.name == name for port in interface.inputs)
            advice = "It is an input." if is_port else suggest(name, known)
            warn(f"the shader has no uniform {name!r}, so its value is not used. {advice}")
    values: dict[str, Value] = {}
    for uniform in interface.uniforms:
        value = given.get(uniform.name)
        if isinstance(value, Buffer) and _stays_on_device(uniform, value):
            values[uniform.name] = value
        elif value is not None:
            plain = read_variable(value) if is_wired(value) else written(value)
            values[uniform.name] = derived(
                converted, uniform.name, plain, uniform.type, uniform.start
            )
        elif not uniform.switch:
            if uniform.default is None:
                warn(f"the uniform {uniform.name} has no value, so it is zero.")
            values[uniform.name] = uniform.start
    return values


def _stays_on_device(uniform: Uniform, value: Buffer) -> bool:
    fits = value.shape == uniform.type.shape or value.size == 1 == np.prod(uniform.type.shape)
    return bool(uniform.block and fits and value.storage.data is None)


def packed(
    program: Program, block: Resource, values: Mapping[str, Value]
) -> tuple[bytes | Buffer, list[Patch]]:
    """A uniform block's bytes with their patches, or a buffer if some value is on the device."""
    slots = program.slots(block)
    memory = bytearray(16 * ceil_div(max(slot.end for slot in slots), 16))
    members = (uniform for uniform in program.interface.uniforms if uniform.block is block)
    own = {uniform: values[uniform.name] for uniform in members if uniform.name in values}
    for uniform, value in own.items():
        for slot in _slots(slots, uniform.switch):
            slot.view(memory)[...] = True
        for slot in () if isinstance(value, Buffer) else _slots(slots, uniform.member):
            slot.view(memory)[...] = _field(np.asarray(as_traced(value)), slot.path)
    wired = {uniform: value for uniform, value in own.items() if isinstance(value, Buffer)}
    patches = [
        _patch(block, _slots(slots, uniform.member), value)
        for uniform, value in own.items()
        if isinstance(value, Variable)
    ]
    if not wired:
        return bytes(memory), patches
    offsets = [patch.offset for patch in patches]
    buffer = constant(derived(_patched, bytes(memory), offsets, *(p.variable for p in patches)))
    for uniform, value in wired.items():
        kind = uniform.type
        moves = matched(uniform.name, tight(value.dtype, kind.shape), _slots(slots, uniform.member))
        buffer = repack(f"{uniform.name} ({kind})", value, buffer, moves, 1, (0, 0))
    return buffer, []


def _patch(block: Resource, slots: list[Slot], value: Variable) -> Patch:
    """The stretch of a block that one uniform takes."""
    start, end = min(slot.offset for slot in slots), max(slot.end for slot in slots)
    memory = bytearray(end)
    views = [(slot.view(memory), slot.path) for slot in slots]

    def laid_out(numbers: Array) -> Array:
        for view, path in views:
            view[...] = _field(numbers, path)
        return np.frombuffer(memory[start:], np.uint8)

    return Patch(block.binding, start, derived(laid_out, value))


def _patched(block: bytes, offsets: list[int], *stretches: Array) -> Array:
    memory = np.frombuffer(block, np.uint8).copy()
    for offset, stretch in zip(offsets, stretches, strict=True):
        memory[offset : offset + len(stretch)] = stretch
    return memory.view(UINT32)


def _slots(slots: list[Slot], member: str | None) -> list[Slot]:
    return [replace(slot, path=slot.path[1:]) for slot in slots if slot.path[0] == member]


def _field(value: Array, path: tuple[str, ...]) -> Array:
    return _field(value[path[0]], path[1:]) if path else value


def by_location(interface: Interface, values: Mapping[str, Value]) -> dict[int, Array]:
    """A SPIR-V module's loose uniforms, each as elements × rows × columns."""
    return {
        uniform.location: np.asarray(fixed(values[uniform.name])).reshape(
            -1, *(*uniform.type.cell, 1, 1)[:2]
        )
        for uniform in interface.uniforms
        if uniform.location is not None
    }
