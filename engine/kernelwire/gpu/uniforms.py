"""Loose uniforms by location, which is all that a SPIR-V module knows them by."""

from ctypes import c_int, c_ubyte, c_uint, c_void_p

import numpy as np

from ..dtypes import Array, stored
from .raw import UNIFORM, Functions

_SUFFIXES = {"f4": "fv", "f8": "dv", "i4": "iv", "u4": "uiv", "i8": "i64vARB", "u8": "ui64vARB"}
_LOCATION = 0x930E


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
    if [location] in gl.resources(program, UNIFORM, [_LOCATION]):
        name, numbers, data = loose_call(value)
        function = gl.load(name, None, c_uint, c_int, *(c_int, c_ubyte)[: len(numbers)], c_void_p)
        function(program, location, *numbers, data)
