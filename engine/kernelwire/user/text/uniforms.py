"""Declarations that become uniforms: uniform blocks, and loose uniforms.

Loose uniforms move into a block too. Every argument then takes one path, of any type and whether
it comes from the host or from a wire, and none is lost when the driver finds it unused.
"""

from dataclasses import replace

from tree_sitter import Node

from ...dtypes import BOOL, Array
from ...glsl.constants import MAX_VALUE_BYTES, Unknown
from ...glsl.names import shown
from ...glsl.types import Member, Type, numeric
from .controls import control_of
from .interface import Resource, Uniform
from .reader import MAJORS, PLACEMENT, GlobalVariable, Qualifiers, Reader, fields, sized


def uniform_block(reader: Reader, node: Node, qualifiers: Qualifiers) -> None:
    layout = qualifiers.layout
    # Vulkan packs these more tightly than OpenGL can, so their offsets would overlap.
    tight = bool(layout.keys() & {"push_constant", "std430", "scalar"})
    made = _fixed(reader.struct(node, MAJORS if tight or reader.has_narrow(node) else PLACEMENT))
    packing = "shared" if "shared" in layout else "std140"
    spelled = ", ".join([packing, *reader.spelled(layout, PLACEMENT)])
    block = reader.bind("uniform", made, node, spelled)
    comments = {reader.syntax.field(own, "name"): _comment(reader, own) for _, own in fields(node)}
    reader.interface.add_block_uniforms(block, comments)
    instance = reader.syntax.field(node, "instance_name")
    reader.edits.replace(node, declaration(block, instance))
    for member in [Member(instance, made)] if instance else made.members:
        reader.declare(member.name, GlobalVariable(member.type))


def _comment(reader: Reader, declarator: Node) -> str:
    return reader.syntax.source.comments.get(reader.syntax.place(declarator), "")


def declaration(block: Resource, instance: str = "") -> str:
    members = " ".join(member.declaration for member in block.type.members)
    head = f"layout({block.layout}, binding = {block.binding}) uniform {block.type.name}"
    return f"{head} {{ {members} }} {instance};"


def _fixed(kind: Type) -> Type:
    if kind.has_unsized or sized(kind).nbytes > MAX_VALUE_BYTES:
        raise Unknown("a uniform needs a fixed size of 1 MiB at most. Use a buffer")
    return kind


class Loose:
    """Gathers loose uniforms. Those of struct types get a block each, after their struct."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._members: list[Member] = []
        self._first: Node | None = None

    def add(self, declarator: Node, kind: Type, default: Array | None) -> str:
        """Take in a uniform, and give the text that stands in its place."""
        reader, uniforms = self._reader, self._reader.interface.uniforms
        name = reader.syntax.field(declarator, "name")
        initializer = reader.syntax.line(declarator.child_by_field_name("value"))
        reader.declare(name, GlobalVariable(_fixed(kind)))
        control = control_of(_comment(reader, declarator), kind)
        uniform = Uniform(shown(name), kind, name, None, default, control=control)
        members, text = [Member(name, kind)], ""
        if initializer and default is None:
            # Only the compiler can work it out, so the shader itself chooses.
            uniform = replace(uniform, member=f"kw_set_{name}", switch=f"kw_is_set_{name}")
            members = [Member(uniform.member, kind), Member(f"kw_is_set_{name}", numeric(BOOL))]
            text = (
                f"{kind.widened} kw_own_{name} = {initializer}; {kind.widened} {name} = "
                f"{uniform.switch} ? {uniform.member} : kw_own_{name};"
            )
        if kind.members:
            block = self._bind(f"Kw_{name}", members, declarator)
            uniforms.append(replace(uniform, block=block))
            return f"{declaration(block)} {text}"
        uniforms.append(uniform)
        self._members += members
        self._first = self._first or declarator
        return text

    def finish(self) -> str:
        """The declaration of their block, to go ahead of the shader."""
        if self._first is None:
            return ""
        block = self._bind("KwUniforms", self._members, self._first)
        uniforms = self._reader.interface.uniforms
        uniforms[:] = [replace(uniform, block=uniform.block or block) for uniform in uniforms]
        return declaration(block)

    def _bind(self, name: str, members: list[Member], node: Node) -> Resource:
        return self._reader.bind(
            "uniform", sized(Type(name, members=tuple(members))), node, "std140"
        )
