"""What a shader shows to the outside: its resources, ports, uniforms and local size."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from ...dtypes import Array
from ...glsl.names import shown
from ...glsl.source import Place
from ...glsl.types import Type
from ...ir.texels import Texels
from .controls import Control, control_of

Kind: TypeAlias = Literal["storage", "uniform", "counter", "image", "sampler"]

# In the order in which SPIR-V numbers them, from 1.
FORMATS = [
    "rgba32f", "rgba16f", "r32f", "rgba8", "rgba8_snorm", "rg32f", "rg16f", "r11f_g11f_b10f",
    "r16f", "rgba16", "rgb10_a2", "rg16", "rg8", "r16", "r8", "rgba16_snorm", "rg16_snorm",
    "rg8_snorm", "r16_snorm", "r8_snorm", "rgba32i", "rgba16i", "rgba8i", "r32i", "rg32i", "rg16i",
    "rg8i", "r16i", "r8i", "rgba32ui", "rgba16ui", "rgba8ui", "r32ui", "rgb10_a2ui", "rg32ui",
    "rg16ui", "rg8ui", "r16ui", "r8ui",
]  # fmt: skip
# For a sampler, or an image that names no format, by the prefix of its type.
WIDEST_FORMATS = {"": "rgba32f", "i": "rgba32i", "u": "rgba32ui"}


@dataclass(frozen=True)
class Pairing:
    """A separate texture, and the separate samplers that one combined sampler stands for."""

    texture: str
    samplers: frozenset[str]


@dataclass(frozen=True, eq=False)
class Resource:
    """Something that is bound. A block's type is a struct of its members, under its own name."""

    kind: Kind
    binding: int
    type: Type
    place: Place | None = None
    layout: str = ""
    texels: Texels | None = None

    @property
    def is_queue(self) -> bool:
        """A queue's block is one port, whose buffer has the block's own layout."""
        is_ours = self.place is not None and self.place.in_library
        return self.kind == "storage" and (is_ours or self.type.name.startswith("KwQueue"))


@dataclass(frozen=True, eq=False)
class ShaderPort:
    """A resource, or one `member` of a block, as a value on a wire.

    A member ahead of a block's unsized array is a `header`, and has a port of its own.
    """

    name: str
    resource: Resource
    type: Type
    is_input: bool
    is_output: bool
    member: str | None = None
    header: bool = False

    @property
    def is_queue(self) -> bool:
        return self.resource.is_queue

    @property
    def is_required(self) -> bool:
        return self.is_queue or not (self.is_output or self.header)

    @property
    def is_array(self) -> bool:
        """Whether it holds data that other ports, and a dispatch, can take their size from."""
        has_elements = self.resource.texels or (self.type.dims and self.resource.kind == "storage")
        return bool(has_elements) and not (self.header or self.is_queue)


@dataclass(frozen=True, eq=False)
class Uniform:
    """The `member` of a uniform `block`, or in SPIR-V a loose uniform at a `location`.

    One with an initialiser that only the compiler can work out has no `default`. It has a `switch`
    instead: the member that tells the shader to use the given value.
    """

    name: str
    type: Type
    member: str
    block: Resource | None = None
    default: Array | None = None
    switch: str | None = None
    location: int | None = None
    control: Control = field(default_factory=Control)

    @property
    def start(self) -> Array:
        return np.zeros(self.type.shape, self.type.dtype) if self.default is None else self.default


@dataclass
class Interface:
    resources: list[Resource] = field(default_factory=list)
    ports: list[ShaderPort] = field(default_factory=list)
    uniforms: list[Uniform] = field(default_factory=list)
    # Specialization constants, and their defaults.
    constants: dict[str, Array] = field(default_factory=dict)
    written: set[ShaderPort] = field(default_factory=set)
    # Those that only atomic operations write.
    accumulated: set[ShaderPort] = field(default_factory=set)
    # "x" if only the x of its global and group ids is used, and "xy" if another is named.
    ids: Literal["x", "xy", "any"] = "any"
    local: tuple[int, int, int] | None = None
    shared_bytes: int = 0
    # Why the local size cannot be overridden, if it cannot.
    fixed_by: str | None = None
    has_loops: bool = False
    # The samplers of which the shader asks for other levels than the first.
    mipmapped: set[ShaderPort] = field(default_factory=set)
    # For a separate texture, the names of the samplers that it is read with.
    samplers: dict[Resource, frozenset[str]] = field(default_factory=dict)
    # The bindings that read a port's texture again, with another sampler.
    aliases: dict[Resource, ShaderPort] = field(default_factory=dict)

    @property
    def inputs(self) -> list[ShaderPort]:
        return [port for port in self.ports if port.is_input]

    @property
    def outputs(self) -> list[ShaderPort]:
        """In the order declared, except that those the shader never writes come last."""
        outputs = [port for port in self.ports if port.is_output]
        return sorted(outputs, key=lambda port: port not in self.written)

    def next_binding(self, kind: Kind) -> int:
        """Files reuse binding numbers or leave them out, so each kind is numbered afresh."""
        return sum(resource.kind == kind for resource in self.resources)

    def add_port(self, name: str, resource: Resource, qualifiers: Iterable[str]) -> None:
        self.ports.append(
            ShaderPort(shown(name), resource, resource.type, *_directions(qualifiers))
        )

    def add_block_ports(
        self, block: Resource, instance: str, qualifiers: list[set[str]]
    ) -> list[ShaderPort]:
        """The ports of a storage block, given the qualifiers that apply to each member."""
        *leading, last = members = block.type.members
        name = shown(instance or (block.type.name if leading else last.name))
        if block.is_queue:
            self.ports.append(
                ShaderPort(name, block, last.type, True, "readonly" not in qualifiers[-1])
            )
            return self.ports[-1:]
        if leading and not last.type.is_unsized:
            self.add_port(name, block, set.intersection(*qualifiers))
            return self.ports[-1:]
        self.ports.append(
            ShaderPort(name, block, last.type, *_directions(qualifiers[-1]), last.name)
        )
        for member, own in zip(leading, qualifiers, strict=False):
            taken = any(port.name == member.name for port in self.ports)
            label = f"{name}_{member.name}" if taken else member.name
            self.ports.append(
                ShaderPort(label, block, member.type, *_directions(own), member.name, True)
            )
        return self.ports[-len(members) :]

    def add_block_uniforms(self, block: Resource, comments: Mapping[str, str] = {}) -> None:
        """`comments` has what is written beside each member."""
        for member in block.type.members:
            taken = any(uniform.name == shown(member.name) for uniform in self.uniforms)
            name = shown(f"{block.type.name}_{member.name}" if taken else member.name)
            control = control_of(comments.get(member.name, ""), member.type)
            self.uniforms.append(Uniform(name, member.type, member.name, block, control=control))


def _directions(qualifiers: Iterable[str]) -> tuple[bool, bool]:
    words = set(qualifiers)
    return "writeonly" not in words or "readonly" in words, "readonly" not in words
