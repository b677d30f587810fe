"""What is bound for each port: its value in the shader's own layout, and the way back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...dtypes import BOOL, INT32, UINT32, describe, stored
from ...errors import NodeError
from ...ir.dispatch import triple
from ...ir.shader import Texture
from ...ir.texels import Texels
from ...kernel import Buffer, Form, ceil_div, warn, zeros
from ...kernel.queue import settle_queues
from ..program import Program
from ..text.interface import Resource, ShaderPort
from ..text.layout import Slot, tight
from .elements import Elements, cell_of
from .options import Sampler
from .repack import WORD, MemberCopy, matched, repack


@dataclass(frozen=True)
class _Place:
    """A port within its block: the slots of its first element, and room for `capacity` of them."""

    port: ShaderPort
    elements: Elements
    slots: list[Slot]
    stride: int
    capacity: int

    @property
    def end(self) -> int:
        if self.port.type.dims:
            return min(slot.offset for slot in self.slots) + self.capacity * self.stride
        return max(slot.end for slot in self.slots)

    @property
    def element_bytes(self) -> int:
        return Form(cell_of(self.port), self.port.type.dtype).nbytes

    def is_tight(self, moves: list[MemberCopy], stride: int) -> bool:
        fills = self.capacity == self.elements.count and self.stride in (0, stride)
        return fills and self.end == self.capacity * stride and all(m.is_idle for m in moves)


class Block:
    """A storage block or a counter. Where it has no padding, it is the buffer itself."""

    def __init__(
        self, program: Program, resource: Resource, elements: Mapping[str, Elements]
    ) -> None:
        ports = [port for port in program.interface.ports if port.resource is resource]
        is_counter = resource.kind == "counter"
        slots = tight(UINT32, resource.type.dims) if is_counter else program.slots(resource)
        self._places = [_place(port, elements[port.name], slots) for port in ports]

    @property
    def length(self) -> int:
        """Of its unsized array."""
        return self._places[0].capacity

    def packed(self, wired: Mapping[str, Buffer]) -> Buffer:
        form = Form((ceil_div(max(place.end for place in self._places), WORD),), UINT32)
        block = None
        for place in self._places:
            if (given := wired.get(place.port.name)) is None:
                continue
            name, cell = place.port.name, cell_of(place.port)
            moves = matched(name, tight(given.dtype, cell), place.slots)
            stride = Form(cell, given.dtype).nbytes
            if len(self._places) == 1 and place.is_tight(moves, stride):
                return given.view(form.shape, UINT32)
            label, count = f"{name} ({place.port.type})", place.elements.count
            start = zeros(form) if block is None else block
            block = repack(label, given, start, moves, count, (stride, place.stride))
        return zeros(form) if block is None else block

    def unpacked(self, block: Buffer) -> dict[str, Buffer]:
        values = {}
        for place in self._places:
            if not place.port.is_output:
                continue
            form, stride = place.elements.value, place.element_bytes
            moves = matched(place.port.name, place.slots, tight(form.dtype, cell_of(place.port)))
            value, count, strides = block, place.elements.count, (place.stride, stride)
            if len(self._places) > 1 or not place.is_tight(moves, stride):
                value = repack(place.port.name, block, form, moves, count, strides)
            elif bools := [move for move in moves if move.target.dtype == BOOL]:
                # A driver may store true as any bits but 0.
                value = repack(place.port.name, block, block, bools, count, strides)
            values[place.port.name] = value.view(form.shape, form.dtype, form.channels)
        return values


def _place(port: ShaderPort, elements: Elements, slots: list[Slot]) -> _Place:
    if port.member:
        slots = [replace(s, path=s.path[1:]) for s in slots if s.path[0] == port.member]
    if not port.type.dims:
        return _Place(port, elements, slots, 0, 1)
    stride = slots[0].strides[0] or max(slot.end for slot in slots) - slots[0].offset
    capacity = port.type.dims[0] or elements.count
    return _Place(port, elements, [slot.element for slot in slots], stride, capacity)


class Queue:
    """A queue's block. Its layout is the library's own, so the buffer passes through as it is."""

    def __init__(self, program: Program, port: ShaderPort, elements: Elements) -> None:
        self._name, self._elements = port.name, elements
        self._array = program.slots(port.resource)[-1]
        self._given: Buffer | None = None

    @property
    def length(self) -> int:
        after_header = self._elements.value.nbytes - self._array.offset
        return max(after_header, 0) // self._array.strides[0] if self._array.strides else 0

    def packed(self, wired: Mapping[str, Buffer]) -> Buffer:
        self._given = wired.get(self._name)
        if self._given is None:
            # An optional port then holds no queues.
            return zeros(Form((8,), INT32))
        return self._given

    def unpacked(self, block: Buffer) -> dict[str, Buffer]:
        changed = self._given is not None and block is not self._given
        return {self._name: settle_queues(block, self._name) if changed else block}


class ImageMemory:
    """The texels of an image or a sampler, as 32-bit numbers with all of the format's channels."""

    def __init__(self, port: ShaderPort, texels: Texels, elements: Elements) -> None:
        self._port, self._texels, self._elements = port, texels, elements

    def texture(self, sampler: Sampler, mipmaps: bool) -> Texture:
        name, texels = self._port.name, self._texels
        width, height, depth = size = triple(self._elements.space[::-1])
        has_faces = depth % 6 == 0 if texels.layered else depth == 6
        if texels.form == "Cube" and all(size) and not (width == height and has_faces):
            raise NodeError(
                f"{name} is {self._port.type}, which has six square faces, as in 6×64×64, and it "
                f"is {describe(self._elements.space)}."
            )
        if mipmaps and texels.shadow:
            warn(f"{name} is a shadow sampler, which has no mipmaps, so every level is the first.")
        return Texture(
            texels.format,
            size,
            texels.axes,
            texels.layered,
            sampler.filter,
            sampler.wrap,
            form=texels.form,
            compare=sampler.compare if texels.shadow else None,
            mipmaps=mipmaps and not texels.shadow,
        )

    def packed(self, wired: Mapping[str, Buffer]) -> Buffer:
        name, texels = self._port.name, self._texels
        form = Form((self._elements.count, texels.channels), texels.dtype)
        given = wired.get(name)
        if given is None or not given.size:
            return zeros(form)
        have, number = given.size // self._elements.count, stored(given.dtype).itemsize
        (first,) = matched(name, tight(given.dtype), tight(texels.dtype))
        moves = []
        for channel in range(texels.channels):
            target = replace(first.target, offset=channel * WORD)
            # Gray fills red, green and blue. Anything else that is missing is 0, and alpha is 1.
            taken = 0 if have == 1 and channel < 3 else channel
            source = replace(tight(given.dtype)[0], offset=taken * number)
            moves.append(
                MemberCopy(source if taken < have else int(channel == 3), target, texels.range)
            )
        if have == texels.channels and all(move.is_idle for move in moves):
            return given
        label, strides = f"{name} ({texels.format})", (have * number, texels.channels * WORD)
        return repack(label, given, form, moves, self._elements.count, strides)

    def unpacked(self, block: Buffer) -> dict[str, Buffer]:
        if not self._port.is_output:
            return {}
        form = self._elements.value
        return {self._port.name: block.view(form.shape, form.dtype, form.channels)}
