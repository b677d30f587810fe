"""The OpenGL calls that moderngl lacks, reached through its context's function loader."""

import ctypes
from collections.abc import Iterator, Sequence
from ctypes import c_bool, c_int, c_ssize_t, c_uint, c_uint64, c_void_p
from typing import Any

import moderngl

ACTIVE_RESOURCES = 0x92F5
ALL_BARRIER_BITS = 0xFFFFFFFF
ATOMIC_COUNTER_BUFFER = 0x92C0
CLIENT_STORAGE_BIT = 0x0200
CONTEXT_LOST = 0x0507
COPY_READ_BUFFER = 0x8F36
COPY_WRITE_BUFFER = 0x8F37
DEDICATED_VIDEO_MEMORY = 0x9047
DYNAMIC_STORAGE_BIT = 0x0100
MAP_COHERENT_BIT = 0x0080
MAP_PERSISTENT_BIT = 0x0040
MAP_READ_BIT = 0x0001
MAP_WRITE_BIT = 0x0002
MAX_COMPUTE_SHADER_STORAGE_BLOCKS = 0x90DB
MAX_COMPUTE_SHARED_MEMORY_SIZE = 0x8262
MAX_COMPUTE_WORK_GROUP_COUNT = 0x91BE
MAX_COMPUTE_WORK_GROUP_INVOCATIONS = 0x90EB
MAX_COMPUTE_WORK_GROUP_SIZE = 0x91BF
MAX_SHADER_STORAGE_BLOCK_SIZE = 0x90DE
MAX_TEXTURE_BUFFER_SIZE = 0x8C2B
OUT_OF_MEMORY = 0x0505
QUERY_RESULT = 0x8866
QUERY_RESULT_AVAILABLE = 0x8867
R32UI = 0x8236
RED_INTEGER = 0x8D94
RGBA32UI = 0x8D70
SHADER_STORAGE_BARRIER_BIT = 0x2000
SUBGROUP_SIZE = 0x9532
SYNC_FLUSH_COMMANDS_BIT = 0x0001
SYNC_GPU_COMMANDS_COMPLETE = 0x9117
TEXTURE0 = 0x84C0
TIMEOUT_EXPIRED = 0x911B
TIMESTAMP = 0x8E28
UNIFORM = 0x92E1
UNSIGNED_INT = 0x1405
WAIT_FAILED = 0x911D

# A program, one of its interfaces, and an index there.
_RESOURCE = c_uint, c_uint, c_uint
# The result's type, then those of the arguments.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "ActiveTexture": (None, c_uint),
    "BindBuffer": (None, c_uint, c_uint),
    "BindBufferRange": (None, c_uint, c_uint, c_uint, c_ssize_t, c_ssize_t),
    "BindImageTexture": (None, c_uint, c_uint, c_int, c_bool, c_int, c_uint, c_uint),
    "BindTexture": (None, c_uint, c_uint),
    "BufferData": (None, c_uint, c_ssize_t, c_void_p, c_uint),
    "BufferStorage": (None, c_uint, c_ssize_t, c_void_p, c_uint),
    "BufferSubData": (None, c_uint, c_ssize_t, c_ssize_t, c_void_p),
    "ClearBufferSubData": (None, c_uint, c_uint, c_ssize_t, c_ssize_t, c_uint, c_uint, c_void_p),
    "ClientWaitSync": (c_uint, c_void_p, c_uint, c_uint64),
    "CopyBufferSubData": (None, c_uint, c_uint, c_ssize_t, c_ssize_t, c_ssize_t),
    "DeleteSync": (None, c_void_p),
    "DeleteTextures": (None, c_int, c_void_p),
    "FenceSync": (c_void_p, c_uint, c_uint),
    "Finish": (None,),
    "Flush": (None,),
    "GenQueries": (None, c_int, c_void_p),
    "GenTextures": (None, c_int, c_void_p),
    "GetBufferSubData": (None, c_uint, c_ssize_t, c_ssize_t, c_void_p),
    "GetError": (c_uint,),
    "GetGraphicsResetStatusARB": (c_uint,),
    "GetInteger64v": (None, c_uint, c_void_p),
    "GetIntegeri_v": (None, c_uint, c_uint, c_void_p),
    "GetProgramInterfaceiv": (None, c_uint, c_uint, c_uint, c_void_p),
    "GetProgramResourceName": (None, *_RESOURCE, c_int, c_void_p, c_void_p),
    "GetProgramResourceiv": (None, *_RESOURCE, c_int, c_void_p, c_int, c_void_p, c_void_p),
    "GetQueryObjectui64v": (None, c_uint, c_uint, c_void_p),
    "GetTexImage": (None, c_uint, c_int, c_uint, c_uint, c_void_p),
    "MapBufferRange": (c_void_p, c_uint, c_ssize_t, c_ssize_t, c_uint),
    "ProgramUniform1ui": (None, c_uint, c_int, c_uint),
    "QueryCounter": (None, c_uint, c_uint),
    "TexBufferRange": (None, c_uint, c_uint, c_uint, c_ssize_t, c_ssize_t),
    "TexParameteri": (None, c_uint, c_uint, c_int),
    **{f"TexStorage{n}D": (None, c_uint, c_int, c_uint, *[c_int] * n) for n in (1, 2, 3)},
    **{
        f"TexSubImage{n}D": (None, c_uint, *[c_int] * (1 + 2 * n), c_uint, c_uint, c_void_p)
        for n in (1, 2, 3)
    },
}

PROTOTYPE = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)


class GLFunctions:
    """`gl.FenceSync(…)` calls glFenceSync.

    The loader gives a pointer for any name, so callers check versions and extensions first.
    """

    def __init__(self, context: moderngl.Context) -> None:
        self._address = context.mglo._context.load_opengl_function

    def load(self, name: str, result: Any, *arguments: Any) -> Any:
        """A function that SIGNATURES does not list."""
        return PROTOTYPE(result, *arguments)(self._address(f"gl{name}"))

    def __getattr__(self, name: str) -> Any:
        if name not in SIGNATURES:
            raise AttributeError(name)
        setattr(self, name, self.load(name, *SIGNATURES[name]))
        return getattr(self, name)

    def integer(self, name: int) -> int:
        value = ctypes.c_int64()
        self.GetInteger64v(name, ctypes.byref(value))
        return value.value

    def triple(self, name: int) -> tuple[int, int, int]:
        values = [c_int() for _ in range(3)]
        for axis, value in enumerate(values):
            self.GetIntegeri_v(name, axis, ctypes.byref(value))
        return values[0].value, values[1].value, values[2].value

    def resources(self, program: int, interface: int, asked: Sequence[int]) -> Iterator[list[int]]:
        """The `asked` properties of each of a program's active resources, by index."""
        count, size = c_int(), len(asked)
        names, values = (c_uint * size)(*asked), (c_int * size)()
        self.GetProgramInterfaceiv(program, interface, ACTIVE_RESOURCES, ctypes.byref(count))
        for index in range(count.value):
            self.GetProgramResourceiv(program, interface, index, size, names, size, None, values)
            yield list(values)
