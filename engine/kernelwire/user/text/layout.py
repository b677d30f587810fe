"""Where a block's numbers lie in memory, as the driver reports it.

Each member that is not a struct is a strided array over the block's bytes, with an axis for every
array around it and for its own rows and columns. A tightly packed buffer is described the same way,
so packing and unpacking are one copy between two such descriptions.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Protocol

import numpy as np

from ...dtypes import Array, DType, Shape, stored
from ...glsl.names import shown
from ...glsl.source import fault
from ...glsl.templates import render
from ...glsl.types import UNSIZED, Member, Type, numeric
from .interface import Resource


@dataclass(frozen=True)
class Slot:
    """The numbers of the member at `path`. Offsets and strides are in bytes.

    `narrow` is their declared type, if that has fewer than the 32 bits that they take.
    """

    path: tuple[str, ...]
    dtype: DType
    shape: Shape
    offset: int
    strides: Shape
    narrow: DType | None = None

    @property
    def end(self) -> int:
        """One past its last byte, an unsized array counting as one element."""
        reach = (
            max(size - 1, 0) * step for size, step in zip(self.shape, self.strides, strict=True)
        )
        return self.offset + sum(reach) + stored(self.dtype).itemsize

    @property
    def element(self) -> "Slot":
        """The first of its rows."""
        return replace(self, shape=self.shape[1:], strides=self.strides[1:])

    def inside(self, name: str, offset: int, shape: Shape, strides: Shape) -> "Slot":
        """The slot as seen from outside the member `name`, which may be an array."""
        path = (name, *self.path)
        return Slot(
            path, self.dtype, shape + self.shape, offset + self.offset, strides + self.strides
        )

    def offsets(self) -> Array:
        grid = np.indices(self.shape, sparse=True)
        return np.asarray(self.offset + sum(map(np.multiply, grid, self.strides)), np.int64)

    def view(self, memory: bytearray) -> Array:
        return np.ndarray(self.shape, stored(self.dtype), memory, self.offset, self.strides)


class Placed(Protocol):
    """What the driver says of one variable of a block."""

    @property
    def offset(self) -> int: ...
    @property
    def array_stride(self) -> int: ...
    @property
    def matrix_stride(self) -> int: ...
    @property
    def row_major(self) -> bool: ...
    @property
    def top_level_stride(self) -> int: ...


def tight(dtype: DType, shape: Shape = ()) -> list[Slot]:
    """The slots of a C-ordered buffer with no padding."""
    memory = stored(dtype)
    strides = tuple(memory.itemsize * prod(shape[axis + 1 :]) for axis in range(len(shape)))
    if not memory.fields:
        return [Slot((), dtype, shape, 0, strides)]
    return [
        slot.inside(name, offset, shape, strides)
        for name, (_, offset, *_) in memory.fields.items()
        for slot in tight(dtype[name].base, dtype[name].shape)
    ]


def probe(block: Resource) -> str:
    """A shader that declares the block and uses all of it, so that the driver forgets no member.

    Its names are made up, so blocks of one form share a probe, and the driver compiles it once.
    """
    structs: dict[Type, str] = {}

    def declare(kind: Type) -> list[str]:
        """The members of a struct, once all structs that they use have been named."""
        lines = []
        for number, member in enumerate(kind.members):
            bare = replace(member.type, dims=())
            if bare.members and bare not in structs:
                members = " ".join(declare(bare))
                structs[bare] = f"struct S{len(structs)} {{ {members} }};"
            name = structs[bare].split()[1] if bare.members else numeric(bare.dtype, bare.cell).name
            renamed = Type(name, dims=member.type.dims)
            lines.append(Member(f"m{number}", renamed, member.layout).declaration)
        return lines

    members, reads = declare(block.type), []
    for way in block.type.leaves():
        zeros = "[0]" * len(way[-1].type.cell)
        reads += [name + zeros for name in _names(block, way) if name]
    return render(
        "user/probe.comp",
        structs=structs.values(),
        layout=block.layout,
        storage=block.kind == "storage",
        members=members,
        reads=reads,
    )


def _names(block: Resource, way: tuple[Member, ...]) -> list[str | None]:
    """The probe's name for a leaf's first element, and for the next one along each axis.

    There is none for an axis of one element, or for one whose stride the driver gives outright.
    """
    parts, sizes, holder = [], list[int](), block.type
    for member in way:
        parts.append(f"m{holder.members.index(member)}" + "[{}]" * len(member.type.dims))
        sizes += member.type.dims
        holder = member.type
    pattern = ".".join(parts)
    names: list[str | None] = [pattern.format(*[0] * len(sizes))]
    for axis, size in enumerate(sizes):
        steps = [int(other == axis) for other in range(len(sizes))]
        given = _is_innermost(way, axis) or _is_top_level(block, way, axis)
        names.append(None if given or size in (1, UNSIZED) else pattern.format(*steps))
    return names


def _is_innermost(way: tuple[Member, ...], axis: int) -> bool:
    return bool(way[-1].type.dims) and axis == sum(len(member.type.dims) for member in way) - 1


def _is_top_level(block: Resource, way: tuple[Member, ...], axis: int) -> bool:
    return block.kind == "storage" and axis == 0 and bool(way[0].type.dims)


def slots(block: Resource, reported: Mapping[str, Placed]) -> list[Slot]:
    """The slots of a block, from what the driver reports for its `probe`."""
    found = []
    for way in block.type.leaves():
        first, *steps = _names(block, way)
        if any(name and name not in reported for name in (first, *steps)):
            raise fault(block.place, f"the driver does not say where {way[-1].name} lies.")
        placed, leaf, strides = reported[first or ""], way[-1].type, []
        for axis, name in enumerate(steps):
            if _is_innermost(way, axis):
                strides.append(placed.array_stride)
            elif _is_top_level(block, way, axis):
                strides.append(placed.top_level_stride)
            else:
                strides.append(reported[name].offset - placed.offset if name else 0)
        cell = [stored(leaf.dtype).itemsize, placed.matrix_stride][: len(leaf.cell)]
        strides += cell[::-1] if placed.row_major != leaf.transposed else cell
        shape = (
            *(size for member in way for size in member.type.dims),
            *leaf.shape[len(leaf.dims) :],
        )
        path = (way[0].name, *(shown(member.name) for member in way[1:]))
        narrow = leaf.scalar if leaf.is_narrow else None
        found.append(Slot(path, leaf.dtype, shape, placed.offset, tuple(strides), narrow))
    return found
