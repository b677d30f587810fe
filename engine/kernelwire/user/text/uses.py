"""Where a shader's functions touch its buffers, images and shared memory, and how."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from tree_sitter import Node

from ...glsl.syntax import Syntax, arguments, functions, parameters, walk
from ...glsl.types import Type, swizzled
from .interface import ShaderPort
from .reader import GlobalVariable

SCOPES = (
    "compound_statement", "for_statement", "while_statement", "switch_statement",
    "function_definition",
)  # fmt: skip
_CHANGING = ("assignment_expression", "update_expression")
# Built-in functions with `out` parameters, and where those start.
_OUT_FROM = {
    "modf": 1, "frexp": 1, "uaddCarry": 2, "usubBorrow": 2, "umulExtended": 2, "imulExtended": 2,
}  # fmt: skip

Mode = Literal["read", "write", "update", "atomic", "passed", "length"]


@dataclass(frozen=True)
class Subscript:
    """`index` picks one of `size` things, which is 0 for an unsized array."""

    index: Node
    size: int
    array: str


@dataclass(frozen=True)
class Use:
    """A path such as `particles.all[i].position`, and what `context` does with it.

    The mode is "passed" for an image that is handed to another function, and "length" for a call
    of `.length()`. `type` is None where the path could not be followed. In an array of blocks,
    images or samplers, `element` is the index, and `ports` has each port that it may pick.
    """

    node: Node
    context: Node
    ports: tuple[ShaderPort, ...]
    type: Type | None
    subscripts: tuple[Subscript, ...]
    mode: Mode
    element: Node | None = None

    @property
    def port(self) -> ShaderPort | None:
        return self.ports[0] if self.ports else None


class Functions:
    """The functions that `entry` can reach, and their uses of `variables`."""

    def __init__(self, syntax: Syntax, variables: dict[str, GlobalVariable], entry: str) -> None:
        self.syntax = syntax
        self.defined = functions(syntax)
        # What the grammar could not make sense of may hold anything.
        self.unreadable = [node for node in syntax.root.children if node.has_error]
        self.reached = self._reach(entry)
        self.uses: list[Use] = []
        self._parents: dict[Node, Node] = {}
        for function in self.reached:
            if not function.has_error:
                self.uses += self._read(function, variables)

    def words(self, nodes: list[Node]) -> set[str]:
        return {word for node in nodes for word in re.findall(r"\w+", self.syntax.text(node))}

    def has_effects(self, expression: Node) -> bool:
        """Whether evaluating it may change anything."""
        calls = not self.words([expression]).isdisjoint(self.defined)
        return calls or changes_anything(expression)

    def _reach(self, entry: str) -> list[Node]:
        others = [node for node in self.syntax.root.children if node.type != "function_definition"]
        # A global's initialiser runs too, and may call a function.
        globals_ = [node for node in others if node.has_error or "=" in self.syntax.text(node)]
        reached = list(globals_)
        waiting, seen = {entry} | self.words(globals_), set()
        while waiting:
            seen.add(name := waiting.pop())
            reached += self.defined.get(name, [])
            waiting |= self.words(self.defined.get(name, [])) - seen
        functions = (node for node in reached if node.type == "function_definition")
        return sorted(functions, key=lambda node: node.start_byte)

    def _read(self, function: Node, variables: dict[str, GlobalVariable]) -> list[Use]:
        text, uses = self.syntax.text, []
        # Where a local variable or a parameter hides a global one.
        hidden: dict[str, list[range]] = defaultdict(list)
        for node in walk(function):
            self._parents |= dict.fromkeys(node.children, node)
            if node.type != "identifier" or text(node) not in variables:
                continue
            parent, spans = self._parents[node], hidden[text(node)]
            while spans and spans[-1].stop <= node.start_byte:
                spans.pop()
            if parent.child_by_field_name("name") == node:
                scope = parent
                while scope.type not in SCOPES:
                    scope = self._parents[scope]
                if parent.type != "field_declarator":
                    spans.append(range(parent.end_byte, scope.end_byte))
            elif not any(node.start_byte in span for span in reversed(spans)):
                uses.append(self._follow(node, variables[text(node)]))
        return uses

    def _follow(self, node: Node, variable: GlobalVariable) -> Use:
        kind: Type | None = variable.type
        ports, subscripts, name = variable.ports, [], self.syntax.text(node)
        element, in_block = None, True
        while True:
            parent = self._parents[node]
            leads = parent.child_by_field_name("argument") == node
            index = parent.child_by_field_name("index")
            if parent.type == "subscript_expression" and leads and index:
                if kind and kind.shape:
                    subscripts.append(Subscript(index, kind.length, name))
                if variable.elements and not element:
                    element, number = index, self.syntax.text(index).rstrip("uU")
                    if number.isdigit() and int(number) < len(variable.elements):
                        ports = variable.elements[int(number)]
                kind = kind.element if kind and kind.shape else None
            elif parent.type == "field_expression" and leads:
                field, call = self.syntax.field(parent, "field"), self._parents[parent]
                if call.type == "function_call" and field == "length":
                    return Use(node, call, ports, kind, tuple(subscripts), "length", element)
                if in_block and len(ports) > 1:
                    ports = tuple(port for port in ports if port.member in (None, field))
                in_block = False
                name = field if kind and kind.members else name
                kind = _member(kind, field)
            elif parent.type != "parenthesized_expression":
                break
            node = parent
        context = self._parents[parent] if parent.type == "argument_list" else parent
        mode = self.mode(node, context, ports[0] if ports else None)
        return Use(node, context, ports, kind, tuple(subscripts), mode, element)

    def mode(self, node: Node, context: Node, port: ShaderPort | None) -> Mode:
        """What the expression `context` does with its operand `node`."""
        if context.type == "assignment_expression" and context.child_by_field_name("left") == node:
            return "write" if self.syntax.field(context, "operator") == "=" else "update"
        if context.type == "update_expression":
            return "update"
        if context.type != "function_call":
            return "read"
        name, given = self.syntax.field(context, "function"), arguments(context)
        position = given.index(node) if node in given else -1
        if name in self.defined:
            if port and port.resource.kind != "storage":
                return "passed"
            words = self.words([*self._parameters(name, position)])
            return "update" if "inout" in words else "write" if "out" in words else "read"
        if position == 0 and re.match(r"atomic(?!Counter$)|imageAtomic", name):
            return "atomic"
        stores = position == 0 and name == "imageStore"
        return "write" if stores or position >= _OUT_FROM.get(name, len(given)) else "read"

    def _parameters(self, function: str, position: int) -> list[Node]:
        """The parameter at `position` of each overload."""
        return [one for own in self.defined[function] for one in parameters(own)[position:][:1]]


def changes_anything(expression: Node) -> bool:
    """Whether it assigns, counts up or down, or has an atomic operation."""
    is_atomic = re.search(rb"\b(atomic|imageAtomic)[A-Z]", expression.text or b"")
    return bool(is_atomic) or any(part.type in _CHANGING for part in walk(expression))


def _member(kind: Type | None, name: str) -> Type | None:
    if kind is None or kind.dims:
        return None
    if kind.members:
        return next((member.type for member in kind.members if member.name == name), None)
    return swizzled(kind, name)
