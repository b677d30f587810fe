"""Declarations that become ports: storage blocks, images, samplers and atomic counters."""

import re
from dataclasses import replace
from typing import cast

from tree_sitter import Node

from ...dtypes import UINT32, Shape
from ...glsl.constants import Unknown
from ...glsl.names import shown
from ...glsl.syntax import child, walk
from ...glsl.types import UNSIZED, Type, numeric
from ...ir.texels import Texels, TextureForm
from .interface import (
    FORMATS,
    WIDEST_FORMATS,
    Kind,
    Pairing,
    Resource,
    ShaderPort,
)
from .reader import MAJORS, MAX_RESOURCES, PLACEMENT, GlobalVariable, Qualifiers, Reader, fields

OPAQUE = re.compile(r"[iu]?(image|sampler)(\d|Cube|Buffer)|atomic_uint\b")

_TEXTURE = re.compile(
    r"([iu]?)(image|sampler)(?:([123])D|(Cube|2DRect|Buffer))"
    r"((?<=[12]D)Array|(?<=Cube)Array)?((?<!3D)(?<!Buffer)Shadow)?"
)
_AXES = {"Cube": 3, "2DRect": 2, "Buffer": 1}
_MEMORY = ("coherent", "volatile", "restrict", "readonly", "writeonly")


def storage_block(reader: Reader, node: Node, qualifiers: Qualifiers) -> None:
    # The shader cannot tell one packing from another, and this one pads least.
    layout = ", ".join(["std430", *reader.spelled(qualifiers.layout, PLACEMENT)])
    # Offsets that were worked out for tighter packing, or for narrow numbers, would overlap here.
    is_tight = "scalar" in qualifiers.layout or reader.has_narrow(node)
    made = _storage_type(reader, node, MAJORS if is_tight else PLACEMENT)
    instance = reader.syntax.field(node, "instance_name")
    own = [qualifiers.words | reader.qualifiers(part).words for part, _ in fields(node)]
    dims, names = _elements(reader, node, instance)
    blocks = [reader.bind("storage", made, node, layout) for _ in names]
    elements = [
        tuple(reader.interface.add_block_ports(block, name, own))
        for block, name in zip(blocks, names, strict=True)
    ]
    block, ports = blocks[0], elements[0]
    if instance:
        reader.declare(instance, _variable(made.array(dims), elements))
    if brackets := child(node, "array_specifier"):
        reader.edits.replace(brackets, f"[{dims[0]}]")
    for member in () if instance else block.type.members:
        behind = tuple(port for port in ports if port.member in (None, member.name))
        reader.declare(member.name, GlobalVariable(member.type, behind))
    # People use atomics on a writeonly block, which some drivers refuse.
    kept = [word for word in _MEMORY if word in qualifiers.words - {"writeonly"}]
    for part in walk(child(node, "field_declaration_list") or node):
        if part.type == "writeonly":
            reader.edits.replace(part, "")
        elif part.type == "layout_qualifier" and is_tight:
            majors = [word for word in MAJORS if word in reader.syntax.text(part)]
            reader.edits.replace(part, " ".join(f"layout({word})" for word in majors))
    head = [f"layout({layout}, binding = {block.binding})", *kept, "buffer"]
    reader.edits.replace(qualifiers.node or node, " ".join(head))


def _storage_type(reader: Reader, node: Node, placement: tuple[str, ...]) -> Type:
    made = reader.struct(node, placement)
    *leading, last = made.members
    # `[1]` is an old way to write `[]`, unless the array is only ever used as one value.
    roams = re.compile(rf"\b{last.name}\s*(\[(?!\s*0[uU]?\s*\])|\.\s*length)")
    if last.type.dims[:1] == (1,) and roams.search(reader.syntax.source.text, node.end_byte):
        declaration, name = fields(node)[-1]
        after_type = child(declaration, "type_specifier", "array_specifier")
        if brackets := child(name, "array_specifier") or after_type:
            reader.edits.replace(brackets.named_children[0], "")
        last = replace(last, type=last.type.element.array((UNSIZED,)))
    inner = replace(last.type, dims=last.type.dims[1:])
    if any(kind.has_unsized for kind in [inner, *(member.type for member in leading)]):
        raise Unknown("only the first axis of a block's last member can be unsized")
    return replace(made, members=(*leading, last))


def _elements(reader: Reader, node: Node, name: str) -> tuple[Shape, list[str]]:
    """The size of an array of blocks, images or samplers, and the name of each one's port."""
    dims = reader.scope.dims(node)
    if len(dims) > 1:
        raise Unknown(f"an array of blocks, images or samplers has one axis, and {name} has more")
    if dims == (UNSIZED,):
        indices = re.findall(
            rf"\b{name}\s*\[\s*(\d+(?=u?\s*\])|)", reader.syntax.source.text[node.end_byte :]
        )
        if "" in indices:
            raise Unknown(f"each element of {name} is a port, so it needs a size in its brackets")
        dims = (max(map(int, indices), default=0) + 1,)
    # `bind` refuses a count past its limit.
    count = min(dims[0], MAX_RESOURCES + 1) if dims else 0
    return dims, [f"{name}_{number}" for number in range(count)] or [name]


def _variable(kind: Type, elements: list[tuple[ShaderPort, ...]]) -> GlobalVariable:
    ports = tuple(port for element in elements for port in element)
    return GlobalVariable(kind, ports, tuple(elements) if kind.dims else ())


def opaque(
    reader: Reader,
    declarator: Node,
    type_name: str,
    qualifiers: Qualifiers,
    pairing: Pairing | None,
) -> str:
    """Take in images, samplers or a counter, and give their declaration for the driver."""
    name, words = reader.syntax.field(declarator, "name"), qualifiers.words
    if type_name == "atomic_uint":
        made, layout = numeric(UINT32).array(reader.scope.dims(declarator)), "offset = 0, "
        if len(made.dims) > 1 or made.is_unsized:
            raise Unknown(f"an array of counters has one axis and a size, and {name} has not")
        resources = [reader.bind("counter", made, declarator)]
        reader.interface.add_port(name, resources[0], words)
        reader.declare(name, GlobalVariable(made, (reader.interface.ports[-1],)))
    else:
        kind, texels = _texels(type_name, qualifiers)
        dims, names = _elements(reader, declarator, name)
        made = replace(numeric(texels.dtype), name=type_name)
        resources = [reader.bind(kind, made, declarator, texels=texels) for _ in names]
        # A writeonly image needs no format, and NVIDIA would then want one on each parameter too.
        is_named = not qualifiers.layout.keys().isdisjoint(FORMATS)
        has_format = kind == "image" and (is_named or "writeonly" not in words)
        layout, made = f"{texels.format}, " if has_format else "", made.array(dims)
        ports = _ports(
            reader, resources, names, words if kind == "image" else {"readonly"}, pairing
        )
        reader.declare(name, _variable(made, [(port,) for port in ports]))
    memory = "".join(f"{word} " for word in _MEMORY if word in qualifiers.words)
    declared = f"{type_name} {name}{made.brackets}"
    return f"layout({layout}binding = {resources[0].binding}) {memory}uniform {declared};"


def _ports(
    reader: Reader,
    resources: list[Resource],
    names: list[str],
    words: set[str],
    pairing: Pairing | None,
) -> tuple[ShaderPort, ...]:
    """New ports for images or samplers, or those of the texture that they read again."""
    interface = reader.interface
    if pairing:
        interface.samplers |= dict.fromkeys(resources, frozenset(map(shown, pairing.samplers)))
    if pairing and (texture := reader.variables.get(pairing.texture)):
        interface.aliases |= zip(resources, texture.ports, strict=False)
        return texture.ports
    for name, resource in zip(names, resources, strict=True):
        interface.add_port(name, resource, words)
    return tuple(interface.ports[-len(names) :])


def _texels(type_name: str, qualifiers: Qualifiers) -> tuple[Kind, Texels]:
    if not (match := _TEXTURE.fullmatch(type_name)):
        raise Unknown(f"{type_name} cannot be a port. For several samples a texel, use layers")
    prefix, word, axes, form, layered, shadow = match.groups("")
    kind: Kind = "image" if word == "image" else "sampler"
    named = [entry for entry in qualifiers.layout if entry in FORMATS and kind == "image"]
    format = "r32f" if shadow else named[0] if named else WIDEST_FORMATS[prefix]
    count = _AXES.get(form) or int(axes) + bool(layered)
    texels = Texels(format, count, bool(layered), cast(TextureForm, form), bool(shadow))
    if form == "Buffer":
        # It shows the port's own memory, whose numbers have 32 bits.
        channels = {1: "r", 2: "rg"}.get(texels.channels, "rgba")
        texels = replace(texels, format=WIDEST_FORMATS[prefix].replace("rgba", channels))
    return kind, texels
