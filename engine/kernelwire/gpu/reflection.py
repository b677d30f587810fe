"""What the driver says of a compiled shader: where the members of its blocks lie."""

from collections.abc import Iterator, Mapping
from ctypes import c_int, c_uint, c_void_p, create_string_buffer
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from .device import Device
from .programs import Program

_UNIFORM, _BUFFER_VARIABLE = 0x92E1, 0x92E5
_ACTIVE_RESOURCES, _NAME_LENGTH = 0x92F5, 0x92F9
# GL_OFFSET, GL_ARRAY_STRIDE, GL_MATRIX_STRIDE and GL_IS_ROW_MAJOR.
_PLACEMENT = (0x92FC, 0x92FE, 0x92FF, 0x9300)
_TOP_LEVEL_ARRAY_STRIDE = 0x930D


@dataclass(frozen=True)
class Variable:
    """Offsets and strides are in bytes."""

    offset: int
    array_stride: int
    matrix_stride: int
    row_major: bool
    top_level_stride: int


_known: WeakKeyDictionary[Program, dict[str, Variable]] = WeakKeyDictionary()


def reflect(device: Device, source: str | bytes) -> Mapping[str, Variable]:
    """Compile a shader, and give its uniforms and buffer variables by name."""
    program = device.programs.get(source)
    if program not in _known:
        # A SPIR-V module has no names to report, and carries its own offsets.
        _known[program] = dict(_variables(device, program)) if isinstance(source, str) else {}
    if isinstance(source, bytes):
        # moderngl looks a module's blocks up by name all the same, which leaves an error behind.
        device.gl.GetError()
    return _known[program]


def _variables(device: Device, program: Program) -> Iterator[tuple[str, Variable]]:
    load, glo = device.gl.load, program.shader.glo
    count_of = load("GetProgramInterfaceiv", None, c_uint, c_uint, c_uint, c_void_p)
    resource = (c_uint, c_uint, c_uint, c_int, c_void_p)
    name_of = load("GetProgramResourceName", None, *resource, c_void_p)
    values_of = load("GetProgramResourceiv", None, *resource, c_int, c_void_p, c_void_p)
    for interface, more in ((_UNIFORM, ()), (_BUFFER_VARIABLE, (_TOP_LEVEL_ARRAY_STRIDE,))):
        asked = (_NAME_LENGTH, *_PLACEMENT, *more)
        count, values = (c_int * 1)(), (c_int * 6)()
        count_of(glo, interface, _ACTIVE_RESOURCES, count)
        for index in range(count[0]):
            values_of(glo, interface, index, len(asked), (c_uint * 6)(*asked), 6, None, values)
            length, offset, array_stride, matrix_stride, row_major, top_level = values
            name_of(glo, interface, index, length, None, name := create_string_buffer(length))
            variable = Variable(offset, array_stride, matrix_stride, bool(row_major), top_level)
            yield name.value.decode(), variable
