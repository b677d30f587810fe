"""Images and samplers: a texture is filled from a buffer before a launch, and read back after it.

The buffer holds 32-bit numbers whatever the format. A texture lasts as long as some plan's commands
refer to it. A shader's bindings must list its samplers before its images.
"""

from ctypes import byref, c_uint
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from ..dtypes import GLSL_TYPES
from ..errors import NodeError
from ..glsl.templates import render
from ..glsl.user.interface import Texels
from ..kernel.dispatch import covering, spell
from ..kernel.limits import Limits, Triple
from ..kernel.shader import Binding, Texture
from . import raw
from .device import Device
from .memory import Range
from .raw import Command

_INTERNAL = {
    "rgba32f": 0x8814, "rgba16f": 0x881A, "rg32f": 0x8230, "rg16f": 0x822F, "r32f": 0x822E,
    "r16f": 0x822D, "r11f_g11f_b10f": 0x8C3A, "rgba16": 0x805B, "rgb10_a2": 0x8059,
    "rgba8": 0x8058, "rg16": 0x822C, "rg8": 0x822B, "r16": 0x822A, "r8": 0x8229,
    "rgba16_snorm": 0x8F9B, "rgba8_snorm": 0x8F97, "rg16_snorm": 0x8F99, "rg8_snorm": 0x8F95,
    "r16_snorm": 0x8F98, "r8_snorm": 0x8F94, "rgba32i": 0x8D82, "rgba16i": 0x8D88,
    "rgba8i": 0x8D8E, "rg32i": 0x823B, "rg16i": 0x8239, "rg8i": 0x8237, "r32i": 0x8235,
    "r16i": 0x8233, "r8i": 0x8231, "rgba32ui": 0x8D70, "rgba16ui": 0x8D76, "rgb10_a2ui": 0x906F,
    "rgba8ui": 0x8D7C, "rg32ui": 0x823C, "rg16ui": 0x823A, "rg8ui": 0x8238, "r32ui": 0x8236,
    "r16ui": 0x8234, "r8ui": 0x8232,
}  # fmt: skip
# By the number of channels.
_FLOAT_PIXELS = (0x1903, 0x8227, 0x1907, 0x1908)
_INTEGER_PIXELS = (0x8D94, 0x8228, 0x8D98, 0x8D99)
_NUMBERS = {"f": 0x1406, "i": 0x1404, "u": 0x1405}
# By the number of axes, and whether the last one counts layers.
_TARGETS = {
    (1, False): 0x0DE0, (2, False): 0x0DE1, (3, False): 0x806F, (2, True): 0x8C18, (3, True): 0x8C1A
}  # fmt: skip
_FILTERS = {"nearest": 0x2600, "linear": 0x2601}
_WRAPS = {"clamp": 0x812F, "repeat": 0x2901, "mirror": 0x8370}
_FILTER_SETTINGS, _WRAP_SETTINGS = (0x2800, 0x2801), (0x2802, 0x2803, 0x8072)
_MAX_SIZE, _MAX_3D_SIZE, _MAX_LAYERS = 0x0D33, 0x8073, 0x88FF
_PACK_BUFFER, _UNPACK_BUFFER = 0x88EB, 0x88EC
_READ_WRITE, _MAX_STORAGE_BINDINGS = 0x88BA, 0x90DD

# Launches run one after another, so all that bind a like texture at one point can share it.
_alive: WeakValueDictionary[tuple[str, int, Texture], "_Texture"] = WeakValueDictionary()
_unused: list[c_uint] = []


def texture_commands(
    device: Device, binding: Binding, place: Range
) -> tuple[list[Command], list[Command]]:
    """The calls to make before and after a launch for one image or sampler."""
    assert binding.texture
    while _unused:
        device.gl.DeleteTextures(1, byref(_unused.pop()))
    key = binding.kind, binding.index, binding.texture
    texture = _alive[key] = _alive.get(key) or _Texture(device, binding.texture)
    before: list[Command] = [(texture.bind, (binding, place))]
    return before, [(texture.read, (binding, place))] if binding.writes else []


def copies_by_kernel(limits: Limits) -> bool:
    """Whether a kernel moves the texels, and not the driver through a pixel buffer.

    NVIDIA's driver converts narrow formats on the CPU, and rounds them differently: on an H100 it
    took 145 ms to move 2048² rgba8 texels in and out. On llvmpipe it spares a compilation.
    """
    return not limits.software


def copying_launch(binding: Binding, point: int, fills: bool) -> tuple[str, Triple]:
    """The shader that fills a texture from a storage point, or reads it, and its groups."""
    assert binding.texture
    texture = replace(binding.texture, size=(0, 0, 0))
    groups = covering(binding.texture.size, (32, 8, 1))
    return _copying_kernel(texture, _image_unit(binding), point, fills), groups


def _image_unit(binding: Binding) -> int:
    # Samplers are filled before any image is bound, so they may borrow the first one's unit.
    return binding.index if binding.kind == "image" else 0


@cache
def _copying_kernel(texture: Texture, unit: int, binding: int, fills: bool) -> str:
    texels = Texels(texture.format, texture.dimensions)
    kinds = {"prefix": texels.dtype.kind.strip("f"), "number": GLSL_TYPES[texels.dtype]}
    places = {"unit": unit, "binding": binding, "channels": texels.channels}
    return render("user/texels.comp", texture=texture, fills=fills, **kinds, **places)


class TextureConstants(NamedTuple):
    """OpenGL's numbers for a texture's kind and format, its buffer's, and its settings."""

    target: int
    internal: int
    pixels: int
    numbers: int
    settings: dict[int, int]


def texture_constants(texture: Texture) -> TextureConstants:
    texels = Texels(texture.format, texture.dimensions)
    is_float = texels.dtype.kind == "f"
    # An integer texture with a linear filter is incomplete, and reads as zeros.
    filters = dict.fromkeys(_FILTER_SETTINGS, _FILTERS[texture.filter if is_float else "nearest"])
    return TextureConstants(
        _TARGETS[texture.dimensions, texture.layered],
        _INTERNAL[texture.format],
        (_FLOAT_PIXELS if is_float else _INTEGER_PIXELS)[texels.channels - 1],
        _NUMBERS[texels.dtype.kind],
        filters | dict.fromkeys(_WRAP_SETTINGS, _WRAPS[texture.wrap]),
    )


class _Texture:
    def __init__(self, device: Device, texture: Texture) -> None:
        self._device, self._name = device, c_uint()
        self._size = texture.size[: texture.dimensions]
        self._target, self._internal, *self._transfer, settings = texture_constants(texture)
        self._check_size(texture)
        self._call("GenTextures", 1, byref(self._name))
        self._select(None)
        # A texture cannot be empty. One that stands for an empty buffer is never filled or read.
        sizes = (max(size, 1) for size in self._size)
        self._call(f"TexStorage{len(self._size)}D", self._target, 1, self._internal, *sizes)
        for setting, value in settings.items():
            self._call("TexParameteri", self._target, setting, value)
        device.check()

    def _check_size(self, texture: Texture) -> None:
        integer = self._device.gl.integer
        side = integer(_MAX_3D_SIZE if self._target == _TARGETS[3, False] else _MAX_SIZE)
        most = [side] * (len(self._size) - 1) + [integer(_MAX_LAYERS) if texture.layered else side]
        if any(size > limit for size, limit in zip(self._size, most, strict=True)):
            raise NodeError(
                f"an image of {spell(self._size)} texels is too large: this device allows "
                f"{spell(most)}. Use a storage buffer."
            )

    def _call(self, name: str, *arguments: Any) -> None:
        getattr(self._device.gl, name)(*arguments)

    def _select(self, sampler: int | None) -> None:
        """Bind it to a sampler's unit, or else to one that no sampler uses."""
        spare = self._device.context.default_texture_unit
        self._call("ActiveTexture", raw.TEXTURE0 + (spare if sampler is None else sampler))
        self._call("BindTexture", self._target, self._name)

    def bind(self, binding: Binding, place: Range) -> None:
        self._select(binding.index if binding.kind == "sampler" else None)
        whole = (0, 1, 0, _READ_WRITE, self._internal)
        self._call("BindImageTexture", _image_unit(binding), self._name, *whole)
        if all(self._size) and copies_by_kernel(self._device.limits):
            self._launch(binding, place, fills=True)
        elif all(self._size):
            axes = len(self._size)
            region = (self._target, 0, *[0] * axes, *self._size)
            self._copy(_UNPACK_BUFFER, place, f"TexSubImage{axes}D", *region)

    def read(self, binding: Binding, place: Range) -> None:
        self._device.context.memory_barrier(raw.ALL_BARRIER_BITS)
        if all(self._size) and copies_by_kernel(self._device.limits):
            self._launch(binding, place, fills=False)
        elif all(self._size):
            self._select(None)
            self._copy(_PACK_BUFFER, place, "GetTexImage", self._target, 0)

    def _copy(self, target: int, place: Range, function: str, *arguments: int) -> None:
        self._device.gl.BindBuffer(target, place.arena.buffer.glo)
        self._call(function, *arguments, *self._transfer, place.offset)
        self._device.gl.BindBuffer(target, 0)

    def _launch(self, binding: Binding, place: Range, fills: bool) -> None:
        device = self._device
        # The last binding point, which the launch's own blocks do not reach.
        point = device.gl.integer(_MAX_STORAGE_BINDINGS) - 1
        text, groups = copying_launch(binding, point, fills)
        place.arena.buffer.bind_to_storage_buffer(point, offset=place.offset, size=place.size)
        device.programs.get(text).shader.run(*groups)
        device.context.memory_barrier(raw.ALL_BARRIER_BITS)

    def __del__(self) -> None:
        # This may run on any thread, so it makes no GL call.
        _unused.append(self._name)
