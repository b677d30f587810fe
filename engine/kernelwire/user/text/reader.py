"""What the readers of declarations share: the scope so far, the interface, and the edits."""

from dataclasses import dataclass

from tree_sitter import Node

from ...glsl.constants import ConstantScope, Unknown
from ...glsl.syntax import Edits, Syntax, child, children
from ...glsl.types import Member, Type
from ...ir.texels import Texels
from .interface import Interface, Kind, Resource, ShaderPort

MAX_MEMBERS = 4096
MAX_AXES = 16
MAX_RESOURCES = 256

MAJORS = ("row_major", "column_major")
PLACEMENT = (*MAJORS, "offset", "align")


@dataclass(frozen=True)
class GlobalVariable:
    """A global name behind which lies memory. A block's instance has all of the block's ports.

    An array of blocks, images or samplers has those of all its `elements`.
    """

    type: Type
    ports: tuple[ShaderPort, ...] = ()
    elements: tuple[tuple[ShaderPort, ...], ...] = ()
    is_shared: bool = False


@dataclass
class Qualifiers:
    node: Node | None
    words: set[str]
    layout: dict[str, Node | None]


class Reader:
    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.variables: dict[str, GlobalVariable] = {}
        self.scope = ConstantScope(syntax)
        self.interface = Interface()
        self.edits = Edits(syntax.source.text)

    def declare(self, name: str, variable: GlobalVariable) -> None:
        self.variables[name], self.scope.variables[name] = variable, variable.type

    def qualifiers(self, holder: Node | None) -> Qualifiers:
        node, text = child(holder, "type_qualifier"), self.syntax.text
        layout = {
            text(argument.children[0]).lower(): argument.child_by_field_name("value")
            for group in children(node, "layout_qualifier")
            for argument in children(group, "layout_argument")
        }
        return Qualifiers(node, {text(part) for part in node.children} if node else set(), layout)

    def number(self, node: Node | None) -> int:
        value = self.scope.value(node) if node else None
        if value is None or value.shape or value.dtype.kind not in "iu":
            raise Unknown("a layout qualifier needs a whole number")
        return int(value)

    def spelled(self, layout: dict[str, Node | None], wanted: tuple[str, ...]) -> list[str]:
        """The `wanted` ones among layout qualifiers, with their values worked out."""
        kept = [(name, value) for name, value in layout.items() if name in wanted]
        return [f"{name} = {self.number(value)}" if value else name for name, value in kept]

    def type(self, specifier: Node) -> Type:
        """The type that a specifier names or defines."""
        struct = child(specifier, "struct_specifier")
        if struct is None:
            return self.scope.named(specifier)
        made = self.scope.structs[self.syntax.field(struct, "name")] = self.struct(struct)
        return made.array(self.scope.dims(specifier))

    def struct(self, node: Node, placement: tuple[str, ...] = PLACEMENT) -> Type:
        """The type of a struct or a block, whose members keep their `placement` qualifiers."""
        members = []
        for declaration, name in fields(node):
            specifier = child(declaration, "type_specifier") or declaration
            kind = self.type(specifier).array(self.scope.dims(name))
            layout = ", ".join(self.spelled(self.qualifiers(declaration).layout, placement))
            members.append(Member(self.syntax.field(name, "name"), kind, layout))
        if not members or len({member.name for member in members}) < len(members):
            raise Unknown("it needs members, each with a name of its own")
        return sized(Type(self.syntax.field(node, "name"), members=tuple(members)))

    def has_narrow(self, block: Node) -> bool:
        """Whether any of a block's numbers is declared with 8 or 16 bits."""
        return any(way[-1].type.is_narrow for way in self.struct(block).leaves())

    def bind(
        self, kind: Kind, made: Type, node: Node, layout: str = "", texels: Texels | None = None
    ) -> Resource:
        resources, place = self.interface.resources, self.syntax.place(node)
        if len(resources) == MAX_RESOURCES:
            raise Unknown(f"a shader may bind {MAX_RESOURCES} things at most")
        binding = self.interface.next_binding(kind)
        resources.append(Resource(kind, binding, made, place, layout, texels))
        return resources[-1]


def sized(kind: Type) -> Type:
    """The type, unless it is past the limits."""
    if kind.leaf_count > MAX_MEMBERS or kind.axes > MAX_AXES or kind.nbytes >= 2**31:
        raise Unknown(f"it has more than {MAX_MEMBERS:,} members, {MAX_AXES} axes or 2 GiB")
    return kind


def fields(node: Node) -> list[tuple[Node, Node]]:
    """(declaration, declarator) for each member of a struct or a block."""
    return [
        (declaration, name)
        for declaration in children(child(node, "field_declaration_list"), "field_declaration")
        for name in children(child(declaration, "field_declarator_list"), "field_declarator")
    ]
