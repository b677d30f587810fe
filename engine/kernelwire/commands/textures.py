"""Commands for images and samplers.

Values live in buffers of 32-bit numbers, whatever the texture's format. So a texture is filled
from its buffer before a launch, and read back into it afterwards. A shader's bindings must list
its samplers before its images.
"""

from dataclasses import replace
from functools import cache

from ..dtypes import GLSL_TYPES
from ..glsl.templates import render
from ..ir.dispatch import covering
from ..ir.limits import Limits
from ..ir.shader import BindPoint, Texture
from ..user.text.interface import Texels
from .data import Barrier, BindBuffer, BindTexture, Command, MoveTexels, RunShader, TextureObject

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


def copies_by_kernel(limits: Limits) -> bool:
    """Whether a kernel moves the texels, and not the driver through a pixel buffer.

    NVIDIA's driver converts narrow formats on the CPU, and rounds them differently: on an H100 it
    took 145 ms to move 2048² rgba8 texels in and out. On llvmpipe it spares a compilation.
    """
    return not limits.software


def texture_commands(
    binding: BindPoint, slot: int, limits: Limits
) -> tuple[list[Command], list[Command]]:
    """The commands before and after a launch, for one image or sampler."""
    texture = _texture_object(binding)
    before: list[Command] = [BindTexture(texture)]
    # A texture cannot be empty. One that stands for an empty buffer is never filled or read.
    if not all(texture.size):
        return before, []

    def move(fills: bool) -> list[Command]:
        if not copies_by_kernel(limits):
            return [MoveTexels(texture, slot, fills)]
        assert binding.texture
        source = _moving_kernel(replace(binding.texture, size=(0, 0, 0)), texture.image_unit, fills)
        return [
            BindBuffer("storage", 0, slot, binding.storage.padded),
            RunShader(source, covering(binding.texture.size, (32, 8, 1))),
            Barrier(everything=True),
        ]

    after = [Barrier(everything=True), *move(fills=False)] if binding.writes else []
    return before + move(fills=True), after


@cache
def _moving_kernel(texture: Texture, unit: int, fills: bool) -> str:
    texels = Texels(texture.format, texture.dimensions)
    kinds = {"prefix": texels.dtype.kind.strip("f"), "number": GLSL_TYPES[texels.dtype]}
    places = {"unit": unit, "channels": texels.channels}
    return render("user/texels.comp", texture=texture, fills=fills, **kinds, **places)


def _texture_object(binding: BindPoint) -> TextureObject:
    texture = binding.texture
    assert texture
    texels = Texels(texture.format, texture.dimensions)
    is_float, is_sampler = texels.dtype.kind == "f", binding.kind == "sampler"
    # An integer texture with a linear filter is incomplete, and reads as zeros.
    filters = dict.fromkeys(_FILTER_SETTINGS, _FILTERS[texture.filter if is_float else "nearest"])
    return TextureObject(
        sampler=binding.index if is_sampler else None,
        # Samplers are filled before any image is bound, so they may borrow the first one's unit.
        image_unit=0 if is_sampler else binding.index,
        size=texture.size[: texture.dimensions],
        target=_TARGETS[texture.dimensions, texture.layered],
        internal=_INTERNAL[texture.format],
        pixels=(_FLOAT_PIXELS if is_float else _INTEGER_PIXELS)[texels.channels - 1],
        numbers=_NUMBERS[texels.dtype.kind],
        settings=tuple((filters | dict.fromkeys(_WRAP_SETTINGS, _WRAPS[texture.wrap])).items()),
    )
