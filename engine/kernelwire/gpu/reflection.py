"""What the driver says of a compiled shader: where the members of its blocks lie."""

from collections.abc import Iterator, Mapping
from ctypes import create_string_buffer
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from . import raw
from .device import Device
from .programs import CompiledProgram

_BUFFER_VARIABLE, _NAME_LENGTH = 0x92E5, 0x92F9
# GL_OFFSET, GL_ARRAY_STRIDE, GL_MATRIX_STRIDE and GL_IS_ROW_MAJOR.
_PLACEMENT = (0x92FC, 0x92FE, 0x92FF, 0x9300)
_TOP_LEVEL_ARRAY_STRIDE = 0x930D


@dataclass(frozen=True)
class ActiveVariable:
    """A member of a block, as the driver lays it out. Offsets and strides are in bytes."""

    offset: int
    array_stride: int
    matrix_stride: int
    row_major: bool
    top_level_stride: int = 0


_known: WeakKeyDictionary[CompiledProgram, dict[str, ActiveVariable]] = WeakKeyDictionary()


def reflect(device: Device, source: str | bytes) -> Mapping[str, ActiveVariable]:
    """Compile a shader, and give its uniforms and buffer variables by name."""
    program = device.programs.get(source)
    if program not in _known:
        # A SPIR-V module has no names to report, and carries its own offsets.
        _known[program] = dict(_variables(device, program)) if isinstance(source, str) else {}
    if isinstance(source, bytes):
        # moderngl looks a module's blocks up by name all the same, which leaves an error behind.
        device.gl.GetError()
    return _known[program]


def _variables(device: Device, program: CompiledProgram) -> Iterator[tuple[str, ActiveVariable]]:
    gl, glo = device.gl, program.shader.glo
    for interface, more in ((raw.UNIFORM, ()), (_BUFFER_VARIABLE, (_TOP_LEVEL_ARRAY_STRIDE,))):
        found = gl.resources(glo, interface, (_NAME_LENGTH, *_PLACEMENT, *more))
        for index, (length, offset, array, matrix, row_major, *top_level) in enumerate(found):
            name = create_string_buffer(length)
            gl.GetProgramResourceName(glo, interface, index, length, None, name)
            yield (
                name.value.decode(),
                ActiveVariable(offset, array, matrix, bool(row_major), *top_level),
            )
