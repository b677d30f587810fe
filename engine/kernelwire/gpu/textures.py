"""OpenGL's textures. One lasts as long as some command list's calls refer to it."""

from ctypes import byref, c_uint
from weakref import WeakValueDictionary

import moderngl

from ..commands import TextureObject
from ..errors import NodeError
from ..ir.dispatch import spell
from . import raw
from .memory import MemoryRange

_LAYERED, _TEXTURE_BUFFER = (0x8C18, 0x8C1A, 0x9009), 0x8C2A
_MAX_SIZE, _MAX_LAYERS = 0x0D33, 0x88FF
# The limits of the targets that have their own: volumes, cubes, rectangles and buffers.
_MAX_SIDES = {
    0x806F: 0x8073, 0x8513: 0x851C, 0x9009: 0x851C, 0x84F5: 0x84F8,
    _TEXTURE_BUFFER: raw.MAX_TEXTURE_BUFFER_SIZE,
}  # fmt: skip
_PACK_BUFFER, _UNPACK_BUFFER, _READ_WRITE = 0x88EB, 0x88EC, 0x88BA
# By the words in a texel.
_BUFFER_FORMATS = {1: raw.R32UI, 4: raw.RGBA32UI}


class Textures:
    def __init__(self, context: moderngl.Context, gl: raw.GLFunctions) -> None:
        self._gl, self._spare_unit = gl, context.default_texture_unit
        self._alive = WeakValueDictionary[TextureObject, DeviceTexture]()
        self._unused: list[c_uint] = []
        self._buffer_textures: dict[int, c_uint] = {}

    def get(self, texture: TextureObject) -> "DeviceTexture":
        while self._unused:
            self._gl.DeleteTextures(1, byref(self._unused.pop()))
        if (found := self._alive.get(texture)) is None:
            found = DeviceTexture(self._gl, texture, self._spare_unit, self._unused)
            self._alive[texture] = found
        return found

    def show_buffer(self, unit: int, words: int, buffer: int, offset: int, nbytes: int) -> None:
        """Make a stretch of a buffer the buffer texture of a unit."""
        if unit not in self._buffer_textures:
            self._gl.GenTextures(1, byref(self._buffer_textures.setdefault(unit, c_uint())))
        self._gl.ActiveTexture(raw.TEXTURE0 + unit)
        self._gl.BindTexture(_TEXTURE_BUFFER, self._buffer_textures[unit])
        self._gl.TexBufferRange(_TEXTURE_BUFFER, _BUFFER_FORMATS[words], buffer, offset, nbytes)


class DeviceTexture:
    """A texture with memory. No sampler uses the `spare_unit`."""

    def __init__(
        self, gl: raw.GLFunctions, texture: TextureObject, spare_unit: int, unused: list[c_uint]
    ) -> None:
        self._gl, self._texture, self._unused, self._name = gl, texture, unused, c_uint()
        self._unit = spare_unit if texture.sampler is None else texture.sampler
        self._check_size()
        gl.GenTextures(1, byref(self._name))
        self._select()
        if texture.levels:
            allocate = getattr(gl, f"TexStorage{len(texture.size)}D")
            sizes = (max(size, 1) for size in texture.size)
            allocate(texture.target, texture.levels, texture.internal, *sizes)
        for setting, value in texture.settings:
            gl.TexParameteri(texture.target, setting, value)

    def _check_size(self) -> None:
        target, sizes, integer = self._texture.target, self._texture.size, self._gl.integer
        side = integer(_MAX_SIDES.get(target, _MAX_SIZE))
        most = [side] * (len(sizes) - 1) + [integer(_MAX_LAYERS) if target in _LAYERED else side]
        if any(size > limit for size, limit in zip(sizes, most, strict=True)):
            raise NodeError(
                f"an image of {spell(sizes)} texels is too large: this device allows "
                f"{spell(most)}. Use a storage buffer."
            )

    def _select(self) -> None:
        self._gl.ActiveTexture(raw.TEXTURE0 + self._unit)
        self._gl.BindTexture(self._texture.target, self._name)

    def bind(self) -> None:
        self._select()
        if self._texture.image_unit is not None:
            self.bind_level(0, self._texture.image_unit)

    def bind_level(self, level: int, unit: int) -> None:
        all_layers = 1, 0, _READ_WRITE, self._texture.internal
        self._gl.BindImageTexture(unit, self._name, level, *all_layers)

    def attach(self, place: MemoryRange | None, nbytes: int) -> None:
        """Have a buffer texture show memory, or let go of it."""
        self._select()
        where = (0, 0) if place is None else (place.arena.buffer.glo, place.offset)
        self._gl.TexBufferRange(_TEXTURE_BUFFER, self._texture.internal, *where, nbytes)

    def move(self, place: MemoryRange, fills: bool, target: int, offset: int) -> None:
        """Fill it, or a face of it, from memory, or read that into memory."""
        gl, texture = self._gl, self._texture
        point = _UNPACK_BUFFER if fills else _PACK_BUFFER
        layout = texture.pixels, texture.numbers, place.offset + offset
        self._select()
        gl.BindBuffer(point, place.arena.buffer.glo)
        if fills:
            axes = len(texture.size)
            fill = getattr(gl, f"TexSubImage{axes}D")
            fill(target, 0, *[0] * axes, *texture.size, *layout)
        else:
            gl.GetTexImage(target, 0, *layout)
        gl.BindBuffer(point, 0)

    def __del__(self) -> None:
        # This may run on any thread, so it makes no GL call.
        self._unused.append(self._name)
