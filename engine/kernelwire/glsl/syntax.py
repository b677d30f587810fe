"""The syntax tree of expanded text, and edits to that text which keep its lines in place."""

import re
import warnings
from collections import deque
from collections.abc import Iterator
from functools import cache

import tree_sitter_glsl_spec
from tree_sitter import Language, Node, Parser

from .source import Place, ShaderError, Source, fault

MAX_BRACKETS = 100
CLOSERS = {"(": ")", "[": "]", "{": "}"}
LOOPS = ("for_statement", "while_statement", "do_statement")

# The grammar knows no 64-bit or half literals. It sees digits in place of their suffixes.
_SUFFIX = re.compile(r"(?<=[\d.])hf\b|\b(?:0x[\da-f]+|\d+)(u?l)\b", re.IGNORECASE)
# It also reserves Vulkan's keywords, which are free names in OpenGL.
_RESERVED = re.compile(
    r"\b(sampler(Shadow)?|[iu]?(texture([123]D|Cube|Buffer)|subpassInput)\w*|demote)\b"
)


@cache
def _language() -> Language:
    with warnings.catch_warnings():
        # The grammar's package hands over its pointer in the older of two ways.
        warnings.simplefilter("ignore", DeprecationWarning)
        return Language(tree_sitter_glsl_spec.language())


class Syntax:
    """A parsed `Source`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        _check_brackets(source)
        plain = _SUFFIX.sub(lambda match: "0" * len(match[0]), source.text)
        plain = _RESERVED.sub(lambda match: "x" * len(match[0]), plain)
        self.root = Parser(_language()).parse(plain.encode("ascii", "replace")).root_node

    def text(self, node: Node | None) -> str:
        return self.source.text[node.start_byte : node.end_byte] if node else ""

    def line(self, node: Node | None) -> str:
        """Its text on one line."""
        return " ".join(self.text(node).split())

    def field(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def place(self, node: Node) -> Place:
        return self.source.place(node.start_point[0])

    def fault(self, node: Node, reason: str) -> ShaderError:
        return fault(self.place(node), reason)

    def syntax_error(self, node: Node) -> ShaderError:
        """The error for the first thing under `node` that could not be parsed."""
        part = next((part for part in walk(node) if part.is_error or part.is_missing), node)
        if part.is_missing:
            return self.fault(part, f"syntax error: {part.type!r} is missing.")
        return self.fault(part, f"syntax error near {self.line(part)[:40]!r}.")


def _check_brackets(source: Source) -> None:
    """One stray bracket makes nonsense of all that follows, so it is named first."""
    opened: list[tuple[str, Place]] = []
    for place, line in zip(source.places, source.text.split("\n"), strict=True):
        for bracket in re.findall(r"[][(){}]", line):
            if bracket in CLOSERS:
                opened.append((bracket, place))
            elif not opened:
                raise fault(place, f"syntax error: this {bracket!r} closes nothing.")
            elif CLOSERS[opened[-1][0]] == bracket:
                opened.pop()
            elif opened[-1][0] == "{":
                raise fault(place, f"syntax error: this {bracket!r} closes nothing.")
            else:
                raise fault(opened[-1][1], f"syntax error: this {opened[-1][0]!r} is not closed.")
            if len(opened) > MAX_BRACKETS:
                raise fault(place, f"brackets are nested more than {MAX_BRACKETS} deep.")
    if opened:
        raise fault(opened[-1][1], f"syntax error: this {opened[-1][0]!r} is not closed.")


def walk(node: Node) -> Iterator[Node]:
    """`node` and all below it, in the order of the text."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += node.children[::-1]


def children(node: Node | None, kind: str) -> list[Node]:
    return [part for part in node.children if part.type == kind] if node else []


def child(node: Node | None, *path: str) -> Node | None:
    """The first descendant that is reached through children of these types."""
    for kind in path:
        node = next(iter(children(node, kind)), None)
    return node


def arguments(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return listed.named_children if listed else []


def parameters(function: Node | None) -> list[Node]:
    """Those of a function's definition or prototype, or of its declarator."""
    head = child(function, "function_declarator") or function
    return children(child(head, "parameter_list"), "parameter_declaration")


def declarators(declaration: Node | None) -> list[Node]:
    """One for each name that it declares. The first holds their type."""
    return children(child(declaration, "declarator_list"), "declarator")


def functions(syntax: Syntax) -> dict[str, list[Node]]:
    """The definitions of each function, by its name."""
    defined: dict[str, list[Node]] = {}
    for node in children(syntax.root, "function_definition"):
        name = syntax.field(child(node, "function_declarator") or node, "name")
        defined.setdefault(name, []).append(node)
    return defined


class Edits:
    """Changes to a text. A replacement hides the edits that lie inside it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._edits: deque[tuple[int, int, int, int, str]] = deque()

    def copy(self) -> "Edits":
        edits = Edits(self._text)
        edits._edits = self._edits.copy()
        return edits

    def replace(self, node: Node, text: str) -> None:
        self.replace_span(node.start_byte, node.end_byte, text)

    def replace_span(self, start: int, end: int, text: str) -> None:
        self._edits.append((start, 2, -end, end, text + "\n" * self._text.count("\n", start, end)))

    def wrap(self, node: Node, before: str, after: str = "") -> None:
        self.wrap_span(node.start_byte, node.end_byte, before, after)

    def wrap_span(self, start: int, end: int, before: str, after: str) -> None:
        # Where wrappers meet, the one around the longer text opens first and closes last.
        # Around the same text, the one that was added first is the outer one.
        self._edits.append((start, 1, -end, start, before))
        self._edits.appendleft((end, 0, -start, end, after))

    def apply(self) -> str:
        parts, done = [], 0
        for start, _, _, end, text in sorted(self._edits, key=lambda edit: edit[:3]):
            if start >= done:
                parts += [self._text[done:start], text]
                done = end
        return "".join([*parts, self._text[done:]])
