"""`Binding`: one buffer or image of a spec, and how an array is fitted to it."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import Literal, get_type_hints

import numpy as np

from ..dtypes import GLSL_QUADS, DType, DTypeName, named
from ..errors import GraphError, NodeError
from ..ir.elementwise import coordinate, take
from ..ir.terms import Operand, Term, apply, reshaped, term
from ..ir.texels import Texels
from ..kernel.signature import Param

Format = Literal[
    "rgba32f", "rg32f", "r32f", "rgba16f", "rg16f", "r16f", "rgba8", "rg8", "r8",
    "rgba32i", "rg32i", "r32i", "rgba32ui", "rg32ui", "r32ui",
]  # fmt: skip


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else value


def check_fields(instance: object) -> None:
    """Give each field of a frozen dataclass the type that it is annotated with, or say why not."""
    hints = get_type_hints(type(instance), include_extras=True)
    for field in fields(instance):  # type: ignore[arg-type]
        value = getattr(instance, field.name)
        # A NumPy integer would pass for a float.
        value = (
            _plain(value)
            if not isinstance(value, dict)
            else {k: _plain(v) for k, v in value.items()}
        )
        value = Param(field.name, hints[field.name]).validate(value)
        object.__setattr__(instance, field.name, value)


@dataclass(frozen=True)
class Binding:
    """An input, an output, or both under one name.

    It is a buffer, unless `image` gives the GLSL format of a 2-D image. Without a `dtype`, an input
    has that of what is wired, and an output that of the result. With 2 to 4 `components`, a
    buffer's last axis makes vectors, as an image's channels do.
    """

    name: str
    direction: Literal["input", "output", "both"] = "input"
    _: KW_ONLY
    dtype: DTypeName | None = None
    components: Literal[1, 2, 3, 4] = 1
    image: Format | None = None

    def __post_init__(self) -> None:
        if self.dtype is not None:
            object.__setattr__(self, "dtype", named(self.dtype).name)
        check_fields(self)
        if self.image:
            texels = Texels(self.image, 2)
            if self.dtype not in (None, texels.dtype.name) or self.components not in (
                1,
                texels.channels,
            ):
                raise GraphError(
                    f"{self.name}: the format {self.image} has {texels.channels} of "
                    f"{texels.dtype.name} a texel. Leave out `dtype` and `components`."
                )
            object.__setattr__(self, "dtype", texels.dtype.name)
            object.__setattr__(self, "components", texels.channels)

    @property
    def reads(self) -> bool:
        return self.direction != "output"

    @property
    def writes(self) -> bool:
        return self.direction != "input"

    @property
    def vector(self) -> tuple[int, ...]:
        """The last axis that its components take, if it has several."""
        return (self.components,) if self.components > 1 else ()

    def type_for(self, natural: DType) -> DType:
        dtype = named(self.dtype) if self.dtype else natural
        if self.vector and dtype not in GLSL_QUADS:
            raise NodeError(f"{self.name}: a vector has 32-bit components, not {dtype.name}.")
        return dtype

    def converted(self, value: Operand) -> Term:
        return term(value, self.type_for(term(value).dtype))

    def fitted(self, value: Operand) -> Term:
        """What is wired to it, in its type. A gray or RGB picture is widened to RGBA."""
        given = self.converted(value)
        if self.image and given.ndim in (2, 3):
            size, channels = given.shape[:2], given.shape[2:] or (1,)
            if self.components == 4 and channels in ((1,), (3,)):
                return _with_alpha(given, size, channels[0])
            if channels == (self.components,):
                return reshaped(given, size + self.vector, bool(self.vector))
        if self.image or (self.vector and given.shape[-1:] != self.vector):
            axes = "×".join(["H×W" if self.image else "N", *map(str, self.vector)])
            raise NodeError(f"{self.name} takes {axes} values, not {given.describe()}.")
        return given


def _with_alpha(picture: Term, size: tuple[int, ...], channels: int) -> Term:
    shape = (*size, 4)
    pixel = coordinate(shape, 0) * size[1] + coordinate(shape, 1)
    channel = coordinate(shape, 2)
    colour = take(picture, pixel * channels + apply("min", channel, channels - 1))
    return reshaped(apply("where", apply("less", channel, 3), colour, 1), shape, True)
