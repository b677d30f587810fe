"""Reading inputs through buffer textures on llvmpipe.

It reads a storage block one word of one thread at a time, but fetches texels for eight threads at
once: negating 2²² floats took 32 ms of processor time the first way and 6 ms the second.
"""

import ctypes
from functools import cache

from ..glsl.fetches import fetching
from ..kernel.shader import Binding, Shader
from . import raw
from .device import Device
from .memory import Range

# In a launch whose buffers are all smaller, binding a texture costs more than it saves.
LEAST_BYTES = 2**14

TEXTURE_BUFFER = 0x8C2A
MAX_TEXTURE_BUFFER_SIZE = 0x8C2B
FORMATS = {1: raw.R32UI, 4: raw.RGBA32UI}


def with_texels(device: Device, shader: Shader) -> tuple[str, dict[int, int]]:
    """The text to compile, and the words in a texel of each binding that is now a texture."""
    if not (device.limits.software and shader.trusted) or any(b.texture for b in shader.bindings):
        return shader.text, {}
    most = 4 * device.gl.integer(MAX_TEXTURE_BUFFER_SIZE)
    read = frozenset(b.index for b in shader.bindings if not b.writes and b.nbytes <= most)
    large = any(binding.nbytes >= LEAST_BYTES for binding in shader.bindings)
    return fetching(shader.text, read) if large else (shader.text, {})


@cache
def _texture(gl: raw.Functions, unit: int) -> int:
    name = ctypes.c_uint()
    gl.GenTextures(1, ctypes.byref(name))
    return name.value


def _show(gl: raw.Functions, unit: int, *store: int) -> None:
    gl.ActiveTexture(raw.TEXTURE0 + unit)
    gl.BindTexture(TEXTURE_BUFFER, _texture(gl, unit))
    gl.TexBufferRange(TEXTURE_BUFFER, *store)


def texel_commands(device: Device, binding: Binding, words: int, place: Range) -> list[raw.Command]:
    """The command before the launch, and the one after it that lets go of the memory."""
    unit = device.gl, binding.index, FORMATS[words]
    store = place.arena.buffer.glo, place.offset, binding.nbytes
    return [(_show, (*unit, *store)), (_show, (*unit, 0, 0, 0))]
