"""Declarations that become ports: storage blocks, images, samplers and atomic counters."""

import re
from dataclasses import replace

from tree_sitter import Node

from ...dtypes import UINT32
from ...glsl.constants import Unknown
from ...glsl.syntax import child, walk
from ...glsl.types import UNSIZED, Type, numeric
from .interface import FORMATS, WIDEST_FORMATS, Kind, Texels
from .reader import PLACEMENT, GlobalVariable, Qualifiers, Reader, fields

OPAQUE = re.compile(r"[iu]?(image|sampler)(\d|Cube|Buffer)|atomic_uint\b")

_TEXTURE = re.compile(r"([iu]?)(image|sampler)([123])D((?<!3D)Array)?")
_MEMORY = ("coherent", "volatile", "restrict", "readonly", "writeonly")


def storage_block(reader: Reader, node: Node, qualifiers: Qualifiers) -> None:
    # The shader cannot tell one packing from another, and this one pads least.
    layout = ", ".join(["std430", *reader.spelled(qualifiers.layout, PLACEMENT)])
    block = reader.bind("storage", _storage_type(reader, node), node, layout)
    instance = reader.syntax.field(node, "instance_name")
    own = [qualifiers.words | reader.qualifiers(part).words for part, _ in fields(node)]
    ports = reader.interface.add_block_ports(block, instance, own)
    if instance:
        reader.declare(instance, GlobalVariable(block.type, tuple(ports)))
    for member in () if instance else block.type.members:
        behind = tuple(port for port in ports if port.member in (None, member.name))
        reader.declare(member.name, GlobalVariable(member.type, behind))
    # People use atomics on a writeonly block, which some drivers refuse.
    kept = [word for word in _MEMORY if word in qualifiers.words - {"writeonly"}]
    for part in walk(child(node, "field_declaration_list") or node):
        if part.type == "writeonly":
            reader.edits.replace(part, "")
    head = [f"layout({layout}, binding = {block.binding})", *kept, "buffer"]
    reader.edits.replace(qualifiers.node or node, " ".join(head))


def _storage_type(reader: Reader, node: Node) -> Type:
    made = reader.struct(node)
    for member in (way[-1] for way in made.leaves()):
        if member.type.is_narrow:
            raise Unknown(f"a buffer's numbers have 32 or 64 bits, and {member.name} has fewer")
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


def opaque(reader: Reader, declarator: Node, type_name: str, qualifiers: Qualifiers) -> str:
    """Take in an image, a sampler or a counter, and give its declaration for the driver."""
    name, dims = reader.syntax.field(declarator, "name"), reader.scope.dims(declarator)
    words, match = qualifiers.words, _TEXTURE.fullmatch(type_name)
    if type_name == "atomic_uint" and len(dims) < 2 and UNSIZED not in dims:
        resource = reader.bind("counter", numeric(UINT32).array(dims), declarator)
        layout = "offset = 0, "
    elif match and not dims:
        prefix, word, axes, layered = match.groups()
        kind: Kind = "image" if word == "image" else "sampler"
        named = [entry for entry in qualifiers.layout if entry in FORMATS and kind == "image"]
        form = named[0] if named else WIDEST_FORMATS[prefix]
        texels = Texels(form, int(axes) + bool(layered), bool(layered))
        texel = replace(numeric(texels.dtype), name=type_name)
        resource = reader.bind(kind, texel, declarator, texels=texels)
        # A writeonly image needs no format, and NVIDIA would then want one on each parameter too.
        has_format = kind == "image" and (named or "writeonly" not in words)
        layout = f"{form}, " if has_format else ""
        words = words if kind == "image" else {"readonly"}
    else:
        raise Unknown(f"a port is one image or sampler of 1 to 3 axes, and {name} is not")
    reader.interface.add_port(name, resource, words)
    reader.declare(name, GlobalVariable(resource.type, (reader.interface.ports[-1],)))
    memory = "".join(f"{word} " for word in _MEMORY if word in qualifiers.words)
    declared = f"{type_name} {name}{resource.type.brackets}"
    return f"layout({layout}binding = {resource.binding}) {memory}uniform {declared};"
