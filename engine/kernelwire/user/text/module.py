"""A SPIR-V module's interface, read from its instructions, and the few edits that it may need."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from enum import IntEnum

import numpy as np

from ...dtypes import BOOL, Array, Shape
from ...errors import suggest
from ...glsl.constants import Unknown
from ...glsl.source import fault
from ...glsl.types import UNSIZED, Member, Type, numeric
from ...ir.texels import Texels, TextureForm
from .instructions import DERIVATIONS, Decoration, Instruction, Op, decode, encode, string, words_of
from .interface import (
    FORMATS,
    WIDEST_FORMATS,
    Interface,
    Kind,
    Resource,
    Uniform,
)
from .layout import Slot
from .reader import sized

_COMPUTE, _LOCAL_SIZE, _WORKGROUP_SIZE = 5, 17, 25
_ATOMIC_WRITES = {*range(228, 243), 5614, 5615, 6035}
# By their numbers in an image's type.
_DIMENSIONS: list[tuple[int, TextureForm]] = [
    (1, ""), (2, ""), (3, ""), (3, "Cube"), (2, "2DRect"), (1, "Buffer"),
]  # fmt: skip
# Among the operands of an instruction that reads an image.
_LOD, _GRAD = 2, 4


class _Class(IntEnum):
    UNIFORM_CONSTANT = 0
    UNIFORM = 2
    WORKGROUP = 4
    ATOMIC_COUNTER = 10
    STORAGE_BUFFER = 12


class Module:
    """`binary` is the module with fresh bindings, `constants` specialized and `entry` as main."""

    def __init__(
        self, binary: bytes, entry: str = "main", constants: Mapping[str, object] | None = None
    ) -> None:
        self.interface = Interface(fixed_by="a SPIR-V module is compiled for its own local size")
        self.slots: dict[Resource, list[Slot]] = {}
        self._names: dict[tuple[int, int], str] = {}
        # By id and member, which is -1 for the id itself.
        self._marks: dict[tuple[int, int], dict[int, Instruction]] = defaultdict(dict)
        self._defined: dict[int, Instruction] = {}
        self._types: dict[int, Type] = {}
        self._values: dict[int, Array] = {}
        header, self._code = decode(binary)
        try:
            self._read(entry, constants or {})
        except (LookupError, ValueError, TypeError, StopIteration, ArithmeticError, RecursionError):
            raise fault(
                None, "the SPIR-V module is damaged, or has a type that no port can hold."
            ) from None
        except Unknown as reason:
            raise fault(None, f"the SPIR-V module cannot be read: {reason}.") from None
        self.binary = encode(header, self._code)

    def _read(self, entry: str, constants: Mapping[str, object]) -> None:
        for instruction in self._code:
            self._note(instruction, constants)
        self._choose(entry)
        written = self._written()
        for variable in self._code:
            if variable.op == Op.VARIABLE:
                count = len(self.interface.ports)
                self._variable(variable.words[1], variable.words[0], variable.words[2])
                if variable.words[1] in written:
                    own = self.interface.ports[count:]
                    self.interface.written.update(port for port in own if port.is_output)
        self.interface.has_loops = any(part.op == Op.LOOP_MERGE for part in self._code)
        if any(map(self._asks_for_a_level, self._code)):
            self.interface.mipmapped = {
                port
                for port in self.interface.ports
                if port.resource.kind == "sampler" and (texels := port.resource.texels)
                if texels.form in ("", "Cube") and not texels.shadow
            }

    def _asks_for_a_level(self, instruction: Instruction) -> bool:
        match instruction.op, instruction.words[3:]:
            case Op.QUERY_LEVELS, _:
                return True
            case Op.QUERY_SIZE_LOD, [level]:
                return bool(self._values.get(level, 1))
            case Op.SAMPLE_LOD | Op.SAMPLE_PROJ_LOD | Op.IMAGE_FETCH, [_, given, level, *_]:
                return bool(given & _GRAD or (given & _LOD and self._values.get(level, 1)))
        return False

    def _note(self, instruction: Instruction, constants: Mapping[str, object]) -> None:
        words = instruction.words
        match instruction.op:
            case Op.NAME:
                self._names[words[0], -1] = string(words[1:])
            case Op.MEMBER_NAME:
                self._names[words[0], words[1]] = string(words[2:])
            case Op.DECORATE:
                self._marks[words[0], -1][words[1]] = instruction
            case Op.MEMBER_DECORATE:
                self._marks[words[0], words[1]][words[2]] = instruction
            case op if Op.TYPE_BOOL <= op <= Op.TYPE_POINTER:
                self._defined[words[0]] = instruction
            case Op.CONSTANT | Op.SPEC_CONSTANT | Op.SPEC_TRUE | Op.SPEC_FALSE:
                self._constant(instruction, constants)
            case Op.CONSTANT_TRUE | Op.CONSTANT_FALSE:
                self._values[words[1]] = np.array(instruction.op == Op.CONSTANT_TRUE)
            case Op.CONSTANT_COMPOSITE | Op.SPEC_COMPOSITE:
                parts = [self._values.get(part) for part in words[2:]]
                form = self._defined[words[0]].op
                if form != Op.TYPE_STRUCT and all(part is not None for part in parts):
                    sized(self._type(words[0]))
                    axis = -1 if form == Op.TYPE_MATRIX else 0
                    self._values[words[1]] = np.stack([self._values[p] for p in words[2:]], axis)
                if self._mark(words[1], Decoration.BUILT_IN) == _WORKGROUP_SIZE:
                    x, y, z = map(int, self._values[words[1]])
                    self.interface.local = x, y, z

    def _constant(self, instruction: Instruction, constants: Mapping[str, object]) -> None:
        (kind, own, *bits), op = instruction.words, instruction.op
        if self._defined[kind].words[1:2] in ([8], [16]):
            return
        dtype, name = self._type(kind).dtype, self._names.get((own, -1), "")
        value = np.array(bits, "<u4").view(dtype)[0] if bits else np.array(op == Op.SPEC_TRUE)
        if op != Op.CONSTANT and (number := self._mark(own, Decoration.SPEC_ID)) is not None:
            name = name or f"constant{number}"
            self.interface.constants[name] = np.asarray(value)
            value = np.array(constants.get(name, value)).astype(dtype)
            if bits:
                instruction.words[2:] = value.reshape(1).view("<u4").tolist()
            else:
                instruction.op = Op.SPEC_TRUE if value else Op.SPEC_FALSE
        self._values[own] = np.asarray(value)

    def _mark(self, owner: int, decoration: Decoration, member: int = -1) -> int | None:
        found = self._marks[owner, member].get(decoration)
        return found.words[-1] if found else None

    def _choose(self, entry: str) -> None:
        points = [p for p in self._code if p.op == Op.ENTRY_POINT and p.words[0] == _COMPUTE]
        named = {string(point.words[2:]): point for point in points}
        chosen = points[0] if len(points) == 1 and entry == "main" else named.get(entry)
        if chosen is None:
            raise fault(
                None, f"the SPIR-V module has no compute entry {entry!r}. {suggest(entry, named)}"
            )
        # moderngl always starts at the one called main.
        for number, point in enumerate(points):
            name = words_of("main" if point is chosen else f"other{number}")
            point.words[2 : 2 + len(words_of(string(point.words[2:])))] = name
        for mode in self._code:
            if mode.op == Op.EXECUTION_MODE and mode.words[:2] == [chosen.words[1], _LOCAL_SIZE]:
                x, y, z = mode.words[2:]
                self.interface.local = self.interface.local or (x, y, z)
        if not self.interface.local or not all(self.interface.local):
            raise Unknown("it has no local size")

    def _written(self) -> set[int]:
        """The variables that a store, an atomic or a called function may change."""
        roots: dict[int, int] = {}
        written: list[int] = []
        for part in self._code:
            if part.op in DERIVATIONS:
                roots[part.words[1]] = roots.get(part.words[2], part.words[2])
            elif part.op in (Op.STORE, Op.COPY_MEMORY, Op.IMAGE_WRITE, Op.ATOMIC_STORE):
                written.append(roots.get(part.words[0], part.words[0]))
            elif part.op in _ATOMIC_WRITES:
                written.append(roots.get(part.words[2], part.words[2]))
            elif part.op in (Op.FUNCTION_CALL, Op.EXT_INST, Op.SELECT, Op.PHI):
                written += [roots.get(word, word) for word in part.words[2:]]
            # A loaded image is still the image, but a loaded number is only a copy.
            if part.op == Op.LOAD and self._defined[part.words[0]].op != Op.TYPE_IMAGE:
                del roots[part.words[1]]
        return set(written)

    def _type(self, own: int) -> Type:
        if own not in self._types:
            self._types[own] = sized(self._new_type(own))
        return self._types[own]

    def _new_type(self, own: int) -> Type:
        op, (_, *words) = self._defined[own].op, self._defined[own].words
        match op:
            case Op.TYPE_BOOL:
                return numeric(BOOL)
            case Op.TYPE_INT | Op.TYPE_FLOAT if words[0] in (32, 64):
                kind = "float" if op == Op.TYPE_FLOAT else "int" if words[1] else "uint"
                return numeric(np.dtype(f"{kind}{words[0]}"))
            case Op.TYPE_VECTOR | Op.TYPE_MATRIX if 2 <= words[1] <= 4:
                part = self._type(words[0])
                return numeric(part.dtype, (*part.cell, words[1]))
            case Op.TYPE_ARRAY:
                if words[1] not in self._values or self._values[words[1]] < 1:
                    raise Unknown("an array's length is computed from specialization constants")
                return self._type(words[0]).array((int(self._values[words[1]]),))
            case Op.TYPE_RUNTIME_ARRAY:
                return self._type(words[0]).array((UNSIZED,))
            case Op.TYPE_STRUCT if words:
                names = (self._names.get((own, n)) or f"member{n}" for n in range(len(words)))
                members = tuple(map(Member, names, map(self._type, words)))
                return Type(self._names.get((own, -1), ""), members=members)
        raise Unknown("it has a type that no port or uniform can hold")

    def _variable(self, own: int, pointer: int, storage: int) -> None:
        target = self._defined[pointer].words[2]
        name, form = self._names.get((own, -1), ""), self._defined[target].op
        label = name or f"binding{self._mark(own, Decoration.BINDING)}"
        if storage == _Class.WORKGROUP:
            self.interface.shared_bytes += self._type(target).nbytes
        elif storage in (_Class.UNIFORM, _Class.STORAGE_BUFFER):
            self._block(own, target, name, label, storage)
        elif storage == _Class.ATOMIC_COUNTER:
            self.interface.add_port(label, self._bind("counter", self._type(target), own), ())
        elif storage == _Class.UNIFORM_CONSTANT and form in (Op.TYPE_IMAGE, Op.TYPE_SAMPLED_IMAGE):
            self._texture(own, target, label)
        elif storage == _Class.UNIFORM_CONSTANT:
            self._loose(own, self._type(target), name)

    def _loose(self, own: int, kind: Type, name: str) -> None:
        location = self._mark(own, Decoration.LOCATION)
        if kind.members or kind.has_unsized or location is None:
            raise Unknown(f"the uniform {name} needs a location and no struct, or a block")
        variable = next(v for v in self._code if v.op == Op.VARIABLE and v.words[1] == own)
        default = self._values.get(variable.words[-1]) if len(variable.words) > 3 else None
        name = name or f"location{location}"
        self.interface.uniforms.append(
            Uniform(name, kind, name, default=default, location=location)
        )

    def _bind(self, kind: Kind, made: Type, own: int, texels: Texels | None = None) -> Resource:
        resource = Resource(kind, self.interface.next_binding(kind), made, texels=texels)
        self.interface.resources.append(resource)
        marks = self._marks[own, -1]
        if Decoration.BINDING not in marks:
            raise Unknown("each block, image and counter needs a binding")
        marks[Decoration.BINDING].words[-1] = resource.binding
        for start in (Decoration.DESCRIPTOR_SET, Decoration.OFFSET):
            if start in marks:
                marks[start].words[-1] = 0
        return resource

    def _qualifiers(self, own: int, member: int = -1) -> set[str]:
        words = {Decoration.NON_WRITABLE: "readonly", Decoration.NON_READABLE: "writeonly"}
        return {word for mark, word in words.items() if mark in self._marks[own, member]}

    def _block(self, own: int, struct: int, name: str, label: str, storage: int) -> None:
        made = self._type(struct)
        if made.dims or not made.members:
            raise Unknown("an array of blocks cannot be a port")
        made = replace(made, name=made.name or label)
        if storage == _Class.UNIFORM and Decoration.BLOCK in self._marks[struct, -1]:
            block = self._bind("uniform", made, own)
            self.interface.add_block_uniforms(block)
        else:
            block = self._bind("storage", made, own)
            members = range(len(made.members))
            words = [self._qualifiers(own) | self._qualifiers(struct, n) for n in members]
            is_named = self._names.get((struct, 0))
            self.interface.add_block_ports(block, name if is_named else label, words)
        self.slots[block] = self._slots(struct)

    def _slots(self, struct: int) -> list[Slot]:
        found = []
        for number, part in enumerate(self._defined[struct].words[1:]):
            member, strides = self._type(struct).members[number], list[int]()
            while self._defined[part].op in (Op.TYPE_ARRAY, Op.TYPE_RUNTIME_ARRAY):
                strides.append(self._mark(part, Decoration.ARRAY_STRIDE) or 0)
                part = self._defined[part].words[1]
            kind, offset = member.type, self._mark(struct, Decoration.OFFSET, number) or 0
            if kind.members:
                inner = self._slots(part)
            else:
                across = self._mark(struct, Decoration.MATRIX_STRIDE, number) or 0
                cell: Shape = (kind.dtype.itemsize, across)[: len(kind.cell)]
                by_rows = Decoration.ROW_MAJOR in self._marks[struct, number]
                inner = [Slot((), kind.dtype, kind.cell, 0, cell[::-1] if by_rows else cell)]
            found += [slot.inside(member.name, offset, kind.dims, tuple(strides)) for slot in inner]
        return found

    def _texture(self, own: int, target: int, name: str) -> None:
        sampled = self._defined[target].op == Op.TYPE_SAMPLED_IMAGE
        image = self._defined[self._defined[target].words[1] if sampled else target]
        _, scalar, dimension, depth, layered, multisampled, _, form, *_ = image.words
        if multisampled:
            raise Unknown(f"a port has one sample in a texel, and {name} has several")
        axes, shape = _DIMENSIONS[dimension]
        texel = self._type(scalar)
        widest = WIDEST_FORMATS[texel.dtype.kind.strip("f")]
        format = "r32f" if depth == 1 else FORMATS[form - 1] if form else widest
        if shape == "Buffer" and "32" not in format:
            raise Unknown(f"a buffer texture has 32-bit numbers, and {name} is {format}")
        texels = Texels(format, min(axes + layered, 3), bool(layered), shape, depth == 1)
        resource = self._bind("sampler" if sampled else "image", texel, own, texels)
        self.interface.add_port(name, resource, {"readonly"} if sampled else self._qualifiers(own))
