"""A finished shader with all that it is bound to: what a launch becomes for the device."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ..dtypes import Array
from ..errors import KernelwireError
from .buffer import Storage
from .limits import Triple
from .texels import TextureForm
from .variables import Variable

# Two uvec4 at the start of one uniform block: a dispatch's first group, and the launch's groups.
SPLIT_BYTES = 32

Comparison: TypeAlias = Literal[
    "less_equal", "less", "greater_equal", "greater", "equal", "not_equal"
]


@dataclass(frozen=True)
class Texture:
    """The texture that stands for a buffer during a launch. The buffer holds its texels in order.

    `format` is GLSL's name for it, such as "rgba32f"; `size` is (width, height, depth). A cube's
    depth counts its faces. With a `compare`, it holds depths for a shadow sampler.
    """

    format: str
    size: Triple
    dimensions: int = 2
    layered: bool = False
    filter: Literal["nearest", "linear"] = "linear"
    wrap: Literal["clamp", "repeat", "mirror"] = "clamp"
    form: TextureForm = ""
    compare: Comparison | None = None
    mipmaps: bool = False

    @property
    def suffix(self) -> str:
        """What follows "image" or "sampler" in the name of its type."""
        axes = self.form or f"{self.dimensions - self.layered}D"
        return f"{axes}Array" if self.layered else axes


@dataclass(frozen=True)
class BindPoint:
    """The first `nbytes` of a storage, at one binding point."""

    kind: Literal["storage", "uniform", "counter", "image", "sampler"]
    index: int
    storage: Storage
    nbytes: int
    reads: bool = True
    writes: bool = False
    texture: Texture | None = None


@dataclass(frozen=True)
class Patch:
    """The bytes of a variable, which holds an array, lie `offset` bytes into a uniform block."""

    block: int
    offset: int
    variable: Variable


@dataclass(frozen=True)
class Fetching:
    """A shader's text with some inputs as buffer textures, and the words in a texel of each."""

    text: str
    words: Mapping[int, int]


@dataclass(frozen=True)
class Shader:
    """GLSL `text`, or a SPIR-V `binary`, and its arguments.

    `blocks` holds the bytes of uniform blocks by binding point, and `loose` a module's other
    uniforms by location. The block `split_block` starts with SPLIT_BYTES that the engine fills in;
    a shader without one cannot be split. `explain` turns a compiler's log into an error.
    A shader that is not `trusted` may crash or never end, so a worker waits for it by name.
    """

    text: str
    bindings: tuple[BindPoint, ...] = ()
    blocks: Mapping[int, bytes] = field(default_factory=dict)
    loose: Mapping[int, Array] = field(default_factory=dict)
    split_block: int | None = None
    shared_bytes: int = 0
    binary: bytes | None = None
    explain: Callable[[str], KernelwireError] | None = None
    trusted: bool = True
    patches: tuple[Patch, ...] = ()
    # What to compile in place of `text`, where that is quicker.
    fetching: Fetching | None = None
