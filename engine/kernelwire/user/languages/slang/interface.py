"""Declares a compiled shader's ports and uniforms as one would by hand.

The compiler writes them in the order of their first use, inside blocks of its own naming. Here they
come in the user's order, each at the user's line, where its comment is. The members of cbuffers
become loose uniforms, which can have initialisers; on a wire no layout can be seen anyway.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tree_sitter import Node

from ....glsl.names import escaped, shown
from ....glsl.source import Place, Source
from ....glsl.syntax import Edits, Syntax, arguments, child, children, walk
from ....glsl.types import builtin
from ...text.reader import fields
from .buffers import Buffers
from .files import Declared

_CHECKS = ("KW_ASSERT", "KW_PRINT")
_NUMBER = re.compile(r"(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)[fhu]?|(true|false)", re.IGNORECASE)


def redeclared(syntax: Syntax, declared: Iterable[Declared]) -> Source:
    return _Interface(syntax, {own.name: own for own in declared}).source()


class _Interface:
    def __init__(self, syntax: Syntax, declared: Mapping[str, Declared]) -> None:
        self._syntax, self._declared = syntax, declared
        self._edits = Edits(syntax.source.text)
        raw = {name for name, own in declared.items() if own.type.endswith("ByteAddressBuffer")}
        self._buffers = Buffers(syntax, raw)
        self._structs: list[tuple[str, Place]] = []
        self._uniform_blocks: list[Node] = []
        # The text of each declaration, by the identifier that it declares.
        self._globals: dict[str, str] = {}
        # The loose uniform for each (instance, member) of a block.
        self._members: dict[tuple[str, str], str] = {}

    def source(self) -> Source:
        syntax = self._syntax
        for node in children(syntax.root, "declaration"):
            if self._take(node):
                self._edits.replace(node, "")
        members = (name for block in self._uniform_blocks for _, name in fields(block))
        counts = Counter(shown(syntax.field(member, "name")) for member in members)
        for block in self._uniform_blocks:
            self._add_uniforms(block, counts)
        self._globals |= self._buffers.declarations()
        for function in children(syntax.root, "function_definition"):
            self._rewrite(function, self._edits, 0)
        body = zip(self._edits.apply().split("\n"), _places(syntax), strict=True)
        lines = [pair for pair in [*self._structs, *self._in_order(), *body] if pair[0].strip()]
        text = "\n".join(line for line, _ in lines)
        return replace(syntax.source, text=text, places=tuple(place for _, place in lines))

    def _take(self, node: Node) -> bool:
        """Whether it is a declaration that moves to the top."""
        text = self._syntax.line(node)
        words = self._syntax.text(child(node, "type_qualifier")).split()
        is_block = child(node, "field_declaration_list") and not child(node, "array_specifier")
        if text.startswith("struct "):
            self._structs.append((text, self._syntax.place(node)))
        elif is_block and "buffer" in words:
            self._buffers.add(node, "readonly" in words)
        elif is_block:
            self._uniform_blocks.append(node)
        elif match := re.search(r"\buniform \w+ (\w+)", text):
            self._globals[match[1]] = text
        else:
            return False
        return True

    def _add_uniforms(self, block: Node, counts: Counter[str]) -> None:
        """A member is named after its block too, if `counts` has its name more than once."""
        syntax, instance = self._syntax, self._syntax.field(block, "instance_name")
        for declaration, declarator in fields(block):
            member = name = syntax.field(declarator, "name")
            if counts[shown(name)] > 1 and shown(instance) in self._declared:
                name = escaped(f"{shown(instance)}_{shown(member)}")
            kind = syntax.text(child(declaration, "type_specifier"))
            sizes = syntax.text(declarator).removeprefix(member)
            own = self._declared.get(shown(name))
            value = _initializer(own.initializer, kind) if own and not sizes else ""
            self._globals[name] = f"uniform {kind} {name}{sizes}{value};"
            self._members[instance, member] = name

    def _in_order(self) -> list[tuple[str, Place]]:
        order = {name: number for number, name in enumerate(self._declared)}
        places = [
            *(own.place for own in self._declared.values()),
            _first_own(self._syntax.source.places),
        ]

        def number(identifier: str) -> int:
            name = shown(identifier)
            return order.get(name, order.get(name.removesuffix("_counter"), len(order)))

        names = sorted(self._globals, key=lambda name: (number(name), len(shown(name))))
        return [(self._globals[name], places[number(name)]) for name in names]

    def _rewrite(self, root: Node, edits: Edits, start: int) -> None:
        """Change each use of a block's member, in `edits` of the text from `start` on."""
        done = 0
        for node in walk(root):
            if node.start_byte >= done and (text := self._rewritten(node)):
                edits.replace_span(node.start_byte - start, node.end_byte - start, text)
                done = node.end_byte

    def _rewritten(self, node: Node) -> str | None:
        field = self._syntax.field
        if node.type == "field_expression":
            if member := self._members.get((field(node, "argument"), field(node, "field"))):
                return member
        elif node.type == "function_call" and (name := field(node, "function")) in _CHECKS:
            # Each value is labelled with its text, which the compiler has put in brackets.
            given = (self._text_of(_bare(own)) for own in arguments(node))
            return f"{name}({', '.join(given)})"
        return self._buffers.rewritten(node, self._text_of)

    def _text_of(self, node: Node) -> str:
        edits = Edits(self._syntax.text(node))
        self._rewrite(node, edits, node.start_byte)
        return " ".join(edits.apply().split())


def _bare(node: Node) -> Node:
    return node.named_children[0] if node.type == "parenthesized_expression" else node


def _initializer(written: str, kind: str) -> str:
    """GLSL's for one that is a number, or a list of numbers. HLSL itself ignores them all."""
    listed = re.fullmatch(r"(?:(?:float|half|u?int|bool)[1-4]? ?\(|\{)(.*)[)}]", written)
    numbers = [
        _NUMBER.fullmatch(one.strip()) for one in (listed[1] if listed else written).split(",")
    ]
    own = builtin(kind)
    if not (own and len(own.cell) < 2 and len(numbers) in (1, *own.cell) and all(numbers)):
        return ""
    return f" = {kind}({', '.join(number[1] or number[2] for number in numbers if number)})"


def _first_own(places: tuple[Place, ...]) -> Place:
    return next((place for place in places if not place.in_library), places[0])


def _places(syntax: Syntax) -> list[Place]:
    """The compiler's library code inside a user's function is on the user's line."""
    places = list(syntax.source.places)
    for function in children(syntax.root, "function_definition"):
        rows = range(function.start_point[0], function.end_point[0] + 1)
        last = _first_own(syntax.source.places[rows.start : rows.stop])
        for row in rows:
            last = places[row] = last if places[row].in_library else places[row]
    return places
