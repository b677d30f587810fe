"""Commands for images and samplers.

Values live in buffers of 32-bit numbers, whatever the texture's format. So a texture is filled
from its buffer before a launch, and read back into it afterwards. A shader's bindings must list
its samplers before its images.
"""

from dataclasses import replace
from functools import cache

from ..dtypes import GLSL_TYPES
from ..glsl.templates import render
from ..ir.dispatch import covering, triple
from ..ir.limits import Limits, Triple
from ..ir.shader import BindPoint, Texture
from ..ir.texels import Texels
from .data import (
    AttachBuffer,
    Barrier,
    BindBuffer,
    BindLevel,
    BindTexture,
    Command,
    MoveTexels,
    RunShader,
    TextureObject,
)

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
_TARGETS = {
    "1D": 0x0DE0, "2D": 0x0DE1, "3D": 0x806F, "1DArray": 0x8C18, "2DArray": 0x8C1A, "Cube": 0x8513,
    "CubeArray": 0x9009, "2DRect": 0x84F5, "Buffer": 0x8C2A,
}  # fmt: skip
_FIRST_FACE, _DEPTH32F, _DEPTH_PIXELS = 0x8515, 0x8CAC, 0x1902
_FILTERS = {"nearest": 0x2600, "linear": 0x2601}
_WRAPS = {"clamp": 0x812F, "repeat": 0x2901, "mirror": 0x8370}
_MIPMAP_FILTERS = {"nearest": 0x2700, "linear": 0x2703}
_COMPARISONS = {
    "less": 0x0201, "equal": 0x0202, "less_equal": 0x0203, "greater": 0x0204, "not_equal": 0x0205,
    "greater_equal": 0x0206,
}  # fmt: skip
_MAG_FILTER, _MIN_FILTER, _WRAP_SETTINGS = 0x2800, 0x2801, (0x2802, 0x2803, 0x8072)
_COMPARE_MODE, _COMPARE_FUNCTION, _COMPARE_TO_TEXTURE = 0x884C, 0x884D, 0x884E
# Of the kernels that fill textures.
_LOCAL = (32, 8, 1)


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
    assert binding.texture
    texture, made = binding.texture, _texture_object(binding, binding.texture)
    before: list[Command] = [BindTexture(made)]
    # A texture cannot be empty. One that stands for an empty buffer is never filled or read.
    if not all(texture.size):
        return before, []
    written: list[Command] = [Barrier(everything=True)] if binding.writes else []
    if texture.form == "Buffer":
        attach = AttachBuffer(made, slot, binding.nbytes)
        return [attach, *before], [*written, AttachBuffer(made, None, 0)]

    def move(fills: bool) -> list[Command]:
        if copies_by_kernel(limits) and made.image_unit is not None:
            source = _kernel("texels", _any_size(texture), unit=made.image_unit, fills=fills)
            return [
                BindBuffer("storage", 0, slot, binding.storage.padded),
                RunShader(source, covering(texture.size, _LOCAL)),
                Barrier(everything=True),
            ]
        if texture.suffix != "Cube":
            return [MoveTexels(made, slot, fills, made.target)]
        face_bytes = binding.nbytes // 6
        return [MoveTexels(made, slot, fills, _FIRST_FACE + n, n * face_bytes) for n in range(6)]

    before += move(fills=True) + _mipmaps(texture, made)
    return before, written + move(fills=False) if written else []


def _level_sizes(texture: Texture) -> list[Triple]:
    """Each level has half the sides of the one before, and as many layers and faces."""
    sides = texture.dimensions - (texture.layered or texture.form == "Cube")
    count = max(texture.size[:sides]).bit_length() if texture.mipmaps and all(texture.size) else 1
    return [
        triple([*(max(size >> level, 1) for size in texture.size[:sides]), *texture.size[sides:]])
        for level in range(count)
    ]


def _mipmaps(texture: Texture, made: TextureObject) -> list[Command]:
    commands: list[Command] = []
    for finer, size in enumerate(_level_sizes(texture)[1:]):
        commands += [
            BindLevel(made, finer, unit=0),
            BindLevel(made, finer + 1, unit=1),
            RunShader(_kernel("mipmap", _any_size(texture)), covering(size, _LOCAL)),
            Barrier(everything=True),
        ]
    return commands


def _any_size(texture: Texture) -> Texture:
    return replace(texture, size=(0, 0, 0))


@cache
def _kernel(name: str, texture: Texture, **variables: int) -> str:
    texels = Texels(texture.format, texture.dimensions)
    kinds = {"prefix": texels.dtype.kind.strip("f"), "number": GLSL_TYPES[texels.dtype]}
    return render(
        f"user/{name}.comp", texture=texture, channels=texels.channels, **kinds, **variables
    )


def _texture_object(binding: BindPoint, texture: Texture) -> TextureObject:
    texels = Texels(texture.format, texture.dimensions)
    is_float, is_sampler = texels.dtype.kind == "f", binding.kind == "sampler"
    size = texture.size[: texture.dimensions]
    if texture.form == "Cube":
        # Only an array of cubes is told how many faces it has, and an empty one needs six.
        size = (*size[:2], size[2] or 6) if texture.layered else size[:2]
    made = TextureObject(
        sampler=binding.index if is_sampler else None,
        # Samplers are filled before any image is bound, so they may borrow the images' units.
        image_unit=0 if is_sampler else binding.index,
        size=size,
        target=_TARGETS[texture.suffix],
        internal=_INTERNAL[texture.format],
        pixels=(_FLOAT_PIXELS if is_float else _INTEGER_PIXELS)[texels.channels - 1],
        numbers=_NUMBERS[texels.dtype.kind],
        settings=tuple(_settings(texture, is_float).items()),
        levels=len(_level_sizes(texture)),
    )
    if texture.form == "Buffer":
        return replace(made, settings=(), levels=0)
    if texture.compare:
        return replace(made, image_unit=None, internal=_DEPTH32F, pixels=_DEPTH_PIXELS)
    return made


def _settings(texture: Texture, is_float: bool) -> dict[int, int]:
    # An integer texture with a linear filter is incomplete, and reads as zeros.
    filter = texture.filter if is_float else "nearest"
    shrinking = _MIPMAP_FILTERS if texture.mipmaps else _FILTERS
    settings = {_MAG_FILTER: _FILTERS[filter], _MIN_FILTER: shrinking[filter]}
    # A rectangle cannot repeat.
    wrap = "clamp" if texture.form == "2DRect" else texture.wrap
    settings |= dict.fromkeys(_WRAP_SETTINGS, _WRAPS[wrap])
    if texture.compare:
        settings[_COMPARE_MODE] = _COMPARE_TO_TEXTURE
        settings[_COMPARE_FUNCTION] = _COMPARISONS[texture.compare]
    return settings
