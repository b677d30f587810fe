"""The one std140 uniform block of a generated kernel."""

import numpy as np

from ..dtypes import FLOAT32, GLSL_QUADS, GLSL_TYPES, INT32, UINT32, Array, from_json, stored
from ..ir.dispatch import ceil_div
from ..ir.shader import SPLIT_BYTES, Patch
from ..ir.variables import Variable


class Uniforms:
    """Declarations and bytes, in the order added."""

    prefix = "kw_"

    def __init__(self) -> None:
        self.members: list[str] = []
        self.arrays: list[str] = []
        self.patches: list[Patch] = []
        self._bytes = bytearray(SPLIT_BYTES)
        self._names: dict[tuple[str, int], str] = {}

    def add(self, name: str, value: object) -> None:
        """A number is a scalar, a tuple of 2 to 4 a vector, and an array is read as name(i)."""
        if isinstance(value, Variable):
            self.add(name, value.value)
            self.patches.append(Patch(0, len(self._bytes) - value.value.nbytes, value))
        elif isinstance(value, np.ndarray) and value.ndim:
            flat = value.astype(value.dtype if value.dtype in (INT32, UINT32) else FLOAT32).ravel()
            quads = max(ceil_div(flat.size, 4), 1)
            member = f"{GLSL_QUADS[flat.dtype]} {name}_quads[{quads}]"
            self._append(member, flat.tobytes().ljust(16 * quads, b"\0"), 16)
            self.arrays.append(name)
        elif isinstance(value, tuple):
            vector = from_json(value)
            data = vector.astype(stored(vector.dtype)).tobytes()
            kind = f"{GLSL_QUADS[vector.dtype][:-1]}{len(value)}"
            self._append(f"{kind} {name}", data, 8 if len(value) == 2 else 16)
        else:
            typed = isinstance(value, np.ndarray | np.generic)
            scalar = np.asarray(value) if typed else from_json(value)
            data = scalar.astype(stored(scalar.dtype)).tobytes()
            kind = "bool" if isinstance(value, bool) else GLSL_TYPES[scalar.dtype]
            self._append(f"{kind} {name}", data, len(data))

    def constant(self, value: Array | Variable) -> str:
        """The member for a term's constant. Equal values stay apart, so the text never varies."""
        return self._named("constant", id(value), value)

    def size(self, value: int) -> str:
        """The member for a length or a stride."""
        return self._named("size", value, value)

    def _named(self, kind: str, key: int, value: object) -> str:
        if (kind, key) not in self._names:
            self._names[kind, key] = f"{self.prefix}{kind}{len(self._names)}"
            self.add(self._names[kind, key], value)
        return self._names[kind, key]

    def _append(self, member: str, data: bytes, alignment: int) -> None:
        self.members.append(member)
        self._bytes += bytes(-len(self._bytes) % alignment) + data

    def packed(self) -> bytes:
        return bytes(self._bytes + bytes(-len(self._bytes) % 16))


class Arguments(Uniforms):
    """Gathers the uniforms of lines that are written before their launch, as its arguments."""

    prefix = "given_"

    def __init__(self) -> None:
        super().__init__()
        self.values: dict[str, object] = {}

    def add(self, name: str, value: object) -> None:
        self.values[name] = value
