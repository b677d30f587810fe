"""GLSL types, and the NumPy shapes and dtypes that stand for them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

import numpy as np

from ..dtypes import DType, Shape, admitted, stored
from .names import shown

# The first size of an array that takes its length from the buffer.
UNSIZED = 0

_PREFIXES = {"": "float32", "d": "float64", "i": "int32", "u": "uint32", "b": "bool"}
_PREFIXES |= {"f16": "float16", "f32": "float32", "f64": "float64"}
_PREFIXES |= {f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)}
_PREFIXES |= {f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)}
_SCALARS = {"float": "", "double": "d", "int": "i", "uint": "u", "bool": "b"}
_SCALARS |= {f"{name}_t": prefix for prefix, name in _PREFIXES.items() if prefix[1:]}


@dataclass(frozen=True)
class Member:
    name: str
    type: "Type"
    # What its own layout qualifier says about its place in a block, as in "offset = 16".
    layout: str = ""

    @property
    def declaration(self) -> str:
        layout = self.layout and f"layout({self.layout}) "
        return f"{layout}{self.type.widened.name} {self.name}{self.type.brackets};"


@dataclass(frozen=True)
class Type:
    """A number, vector, matrix or struct, or an array of those with the sizes `dims`.

    `cell` is () for a number, (n,) for a vector and (rows, columns) for a matrix. On a
    wire, a `transposed` matrix has GLSL's columns as its rows.
    """

    name: str
    scalar: DType | None = None
    cell: Shape = ()
    members: tuple[Member, ...] = ()
    dims: Shape = ()
    transposed: bool = False

    def array(self, dims: Shape) -> "Type":
        return replace(self, dims=(*dims, *self.dims))

    @property
    def element(self) -> "Type":
        """What one subscript gives: an element, a matrix's column, or a vector's component."""
        if self.dims:
            return replace(self, dims=self.dims[1:])
        return numeric(self.dtype, self.cell[:-1])

    @property
    def length(self) -> int:
        """How many of those one subscript chooses from."""
        return self.dims[0] if self.dims else self.cell[-1]

    @property
    def is_unsized(self) -> bool:
        return self.dims[:1] == (UNSIZED,)

    @property
    def has_unsized(self) -> bool:
        return UNSIZED in self.dims or any(member.type.has_unsized for member in self.members)

    @property
    def is_narrow(self) -> bool:
        """Whether its numbers have 8 or 16 bits."""
        return self.scalar is not None and self.scalar != self.dtype

    @property
    def widened(self) -> "Type":
        """The type as core GLSL names it."""
        return numeric(self.dtype, self.cell).array(self.dims) if self.scalar is not None else self

    @property
    def shape(self) -> Shape:
        return (*self.dims, *(self.cell[::-1] if self.transposed else self.cell))

    @cached_property
    def dtype(self) -> DType:
        """The type of a buffer's values: small numbers are widened, and a struct is a table."""
        if self.scalar is not None:
            return admitted(self.scalar, narrow=False)
        return np.dtype([(shown(own.name), own.type.dtype, own.type.shape) for own in self.members])

    @cached_property
    def nbytes(self) -> int:
        """Its size with no padding, an unsized array counting as one element."""
        one = sum(member.type.nbytes for member in self.members) or stored(self.dtype).itemsize
        return one * prod(size or 1 for size in self.shape)

    @cached_property
    def leaf_count(self) -> int:
        return sum(member.type.leaf_count for member in self.members) + 1

    @cached_property
    def axes(self) -> int:
        """The most axes and levels of nesting on the way to any of its numbers."""
        return len(self.shape) + max((1 + part.type.axes for part in self.members), default=0)

    def leaves(self) -> Iterator[tuple[Member, ...]]:
        """The way through nested structs to each member that is not one."""
        if not self.members:
            yield ()
        for member in self.members:
            yield from ((member, *rest) for rest in member.type.leaves())

    @property
    def brackets(self) -> str:
        return "".join(f"[{size or ''}]" for size in self.dims)

    def __str__(self) -> str:
        return shown(self.name) + self.brackets


def builtin(name: str) -> Type | None:
    """The number, vector or matrix type with this name."""
    if name in _SCALARS:
        return Type(name, np.dtype(_PREFIXES[_SCALARS[name]]))
    match = re.fullmatch(r"(\w*?)(?:vec([234])|mat([234])(?:x([234]))?)", name)
    if not match or match[1] not in _PREFIXES:
        return None
    prefix, length, columns, rows = match.groups()
    cell = (int(length),) if length else (int(rows or columns), int(columns))
    return Type(name, np.dtype(_PREFIXES[prefix]), cell)


def numeric(scalar: DType, cell: Shape = ()) -> Type:
    """The number, vector or matrix type with these values."""
    prefix = next(prefix for prefix, name in _PREFIXES.items() if name == scalar.name)
    if not cell:
        return Type(next(name for name, own in _SCALARS.items() if own == prefix), scalar)
    form = f"vec{cell[0]}" if len(cell) == 1 else f"mat{cell[1]}x{cell[0]}"
    return Type(prefix + form, scalar, cell)


def swizzled(vector: Type, letters: str) -> Type:
    return numeric(vector.dtype, (len(letters),) if len(letters) > 1 else ())


def core_name(word: re.Match[str]) -> str:
    """The name in core GLSL for the type that a regular expression found."""
    return (builtin(word[0]) or Type(word[0])).widened.name
