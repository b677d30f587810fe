"""Leaves out what a shared header holds for other stages and other drivers.

Only unused definitions that name something beyond core compute GLSL go, with those that depend on
them. The driver still sees the rest, so a slip in a function that is not called yet is reported.
"""

import re
from dataclasses import replace

from tree_sitter import Node

from ...glsl.source import Source
from ...glsl.syntax import Edits, Syntax, child, declarators
from .narrow import NARROW

_WIDE = re.compile(
    r"\b(u?int64_t|[iu]64vec[234]|(un)?pack(Ui|I)nt2x32|(0x[\da-fA-F]+|\d+)[uU]?[lL])\b"
)
_OF_EXTENSIONS = (
    r"[a-z]\w*(EXT|KHR|ARB|NV|AMD|INTEL|ARM|QCOM)|subgroup[A-Z]\w*|gl_(Num)?Subgroup\w*|[iuf]?coopmat"
    r"|bfloat16_t|bf16vec[234]|floate\dm\d_t|buffer_reference"
)
_OF_OTHER_STAGES = (
    r"dFd[xy]\w*|fwidth\w*|discard|demote|interpolateAt\w+|textureQueryLod|[iu]?subpass\w+|EmitVertex"
    r"|gl_(Frag|Front|Point|Position|Sample|Vertex|Instance|Primitive|Tess|Clip|View|Layer)\w*"
)
_BEYOND_CORE = re.compile(
    rf"{_WIDE.pattern}|{NARROW.pattern}|\b({_OF_EXTENSIONS}|{_OF_OTHER_STAGES})\b"
)


def without_unused(source: Source, entry: str) -> Source:
    if not _BEYOND_CORE.search(source.text):
        return source
    syntax = Syntax(source)
    names = {node: _defined(syntax, node) for node in syntax.root.children}
    words = {node: set(re.findall(r"\w+", syntax.text(node))) for node in names}

    def used(candidates: list[Node]) -> set[Node]:
        found: set[Node] = set()
        more = [node for node in candidates if not names[node] or entry in names[node]]
        while more:
            found.update(more)
            named = set().union(*(words[node] for node in more))
            more = [node for node in candidates if node not in found and names[node] & named]
        return found

    # A call is known only by its name. Where no 64-bit integer is made, it is to another overload.
    heads = {
        node: syntax.text(child(node, "function_declarator", "parameter_list")) for node in names
    }
    plain = [node for node in names if not _WIDE.search(heads[node])]
    overloaded = set().union(*(names[node] for node in plain))
    kept = used([node for node in names if node in plain or not names[node] & overloaded])
    if any(_WIDE.search(syntax.text(node)) for node in kept):
        kept = used(list(names))
    unused, edits = names.keys() - kept, Edits(source.text)
    gone = {node for node in unused if _BEYOND_CORE.search(syntax.text(node))}
    while gone:
        unused -= gone
        for node in gone:
            edits.replace(node, "")
        missing = set().union(*(names[node] for node in gone))
        gone = {node for node in unused if words[node] & missing}
    return replace(source, text=edits.apply())


def _defined(syntax: Syntax, node: Node) -> set[str]:
    """The names of a function, a type or a constant. What can be seen from outside has none."""
    if head := child(node, "function_declarator"):
        return {syntax.field(head, "name")}
    text = syntax.text(node)
    if pointer := re.search(r"\bbuffer_reference\b.*?\bbuffer\s+(\w+)", text, re.DOTALL):
        return {pointer[1]}
    if node.has_error or re.search(r"\b(uniform|buffer|shared|layout)\b", text):
        return set()
    struct = re.findall(r"\bstruct\s+(\w+)", text)
    # A variable's initialiser may call a function for its effect.
    if not (struct or re.match(r"const\b", text)):
        return set()
    return {*struct, *(syntax.field(part, "name") for part in declarators(node))} - {""}
