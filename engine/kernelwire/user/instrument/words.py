"""Values of any GLSL type as 32-bit words, in the shader, and as NumPy arrays again on the host.

Words follow each other with no padding: elements, members, a matrix's columns, components.
"""

import numpy as np

from ...dtypes import Array
from ...glsl.names import shown
from ...glsl.types import Type

_BITS = {
    "float32": ["floatBitsToUint({})"],
    "float64": ["unpackDouble2x32({}).x", "unpackDouble2x32({}).y"],
    "int64": ["uint({})", "uint({} >> 32)"],
    "uint64": ["uint({})", "uint({} >> 32)"],
}


def size_of(kind: Type) -> int:
    """Its words, an unsized array counting as one element."""
    return kind.nbytes // 4


def spelled(kind: Type) -> str:
    """As a declaration starts."""
    return kind.widened.name + kind.brackets


def words_of(kind: Type, value: str) -> list[str]:
    """An expression for each word of `value`."""
    if kind.shape:
        parts = (f"{value}[{at}]" for at in range(kind.length))
        return [word for part in parts for word in words_of(kind.element, part)]
    if kind.members:
        return [word for own in kind.members for word in words_of(own.type, f"{value}.{own.name}")]
    return [form.format(value) for form in _BITS.get(kind.dtype.name, ["uint({})"])]


def decoded(kind: Type, words: Array) -> Array:
    """The values whose words lie along the last axis."""
    shape = (*words.shape[:-1], *kind.dims)
    if kind.members:
        rows, table, start = words.reshape(*shape, -1), np.empty(shape, kind.dtype), 0
        for member in kind.members:
            end = start + size_of(member.type)
            table[shown(member.name)], start = decoded(member.type, rows[..., start:end]), end
        return table
    values = words != 0 if kind.dtype == bool else np.ascontiguousarray(words).view(kind.dtype)
    values = values.reshape((*shape, *kind.cell[::-1]))
    return values.swapaxes(-1, -2) if len(kind.cell) == 2 and not kind.transposed else values
