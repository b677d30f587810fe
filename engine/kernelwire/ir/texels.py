"""The format of an image or a sampler, and the numbers that it holds."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..dtypes import FLOAT32, INT32, UINT32, DType

# As GLSL names them. The plain ones, which go by their axes, have no name here.
TextureForm: TypeAlias = Literal["", "Cube", "2DRect", "Buffer"]


@dataclass(frozen=True)
class Texels:
    """An image's or a sampler's format and axes. The last axis of a layered one counts layers.

    A cube has three axes, of which the last counts faces. A `shadow` sampler compares depths.
    """

    format: str
    axes: int
    layered: bool = False
    form: TextureForm = ""
    shadow: bool = False

    @property
    def channels(self) -> int:
        return sum(letter in self.format for letter in "rgba")

    @property
    def dtype(self) -> DType:
        return (
            UINT32 if self.format.endswith("ui") else INT32 if self.format[-1] == "i" else FLOAT32
        )

    @property
    def range(self) -> tuple[int, int] | None:
        """The values that the format can hold, where those are fewer than its dtype's."""
        if self.shadow:
            return 0, 1
        if "f" in self.format or "32" in self.format:
            return None
        if self.dtype == FLOAT32:
            return -int("snorm" in self.format), 1
        bits = next(bits for bits in (8, 10, 16) if str(bits) in self.format)
        return (0, 2**bits - 1) if self.dtype == UINT32 else (-(2**bits) // 2, 2**bits // 2 - 1)
