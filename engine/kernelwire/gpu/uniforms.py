"""Loose uniforms by location, which is all that a SPIR-V module knows them by."""

from ctypes import c_int, c_ubyte, c_uint, c_void_p

import numpy as np

from ..dtypes import Array, stored
from .raw import Functions

_SUFFIXES = {"f4": "fv", "f8": "dv", "i4": "iv", "u4": "uiv", "i8": "i64vARB", "u8": "ui64vARB"}
_LOCATION_OF, _UNIFORM, _ACTIVE_RESOURCES = 0x930E, 0x92E1, 0x92F5


def loose_call(value: Array) -> tuple[str, tuple[int, ...], bytes]:
    """The function that sets a uniform, its arguments after the location, and the data.

    `value` is elements × rows × columns, a vector being one column.
    """
    count, rows, columns = value.shape
    data = np.ascontiguousarray(value, stored(value.dtype))
    suffix = _SUFFIXES[data.dtype.str[1:]]
    if columns == 1:
        return f"ProgramUniform{rows}{suffix}", (count,), data.tobytes()
    size = f"{columns}" if rows == columns else f"{columns}x{rows}"
    # Transposed, since the rows come first.
    return f"ProgramUniformMatrix{size}{suffix}", (count, 1), data.tobytes()


def set_loose(gl: Functions, program: int, location: int, value: Array) -> None:
    # The driver drops a uniform that the shader does not use, and then refuses a value for it.
    if location in _locations(gl, program):
        name, numbers, data = loose_call(value)
        function = gl.load(name, None, c_uint, c_int, *(c_int, c_ubyte)[: len(numbers)], c_void_p)
        function(program, location, *numbers, data)


def _locations(gl: Functions, program: int) -> set[int]:
    count_of = gl.load("GetProgramInterfaceiv", None, c_uint, c_uint, c_uint, c_void_p)
    resource = (c_uint, c_uint, c_uint, c_int, c_void_p, c_int, c_void_p, c_void_p)
    values_of = gl.load("GetProgramResourceiv", None, *resource)
    count, value, found = (c_int * 1)(), (c_int * 1)(), set()
    count_of(program, _UNIFORM, _ACTIVE_RESOURCES, count)
    for index in range(count[0]):
        values_of(program, _UNIFORM, index, 1, (c_uint * 1)(_LOCATION_OF), 1, None, value)
        found.add(value[0])
    return found
