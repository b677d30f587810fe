"""Spells out zeros: for `= {}`, and for what GLSL leaves undefined and WebGL does not."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import repeat

from tree_sitter import Node

from ...glsl.constants import Unknown
from ...glsl.source import Source, fault
from ...glsl.syntax import Syntax, child, children, declarators, functions, parameters, walk
from ...glsl.templates import render
from ...glsl.types import Type
from .reader import Reader

# The most numbers that one initialiser spells out.
MAX_ZEROS = 16384

_NOT_OURS = {"in", "out", "buffer"}
# The grammar knows no `{}`, and sees this name in its place.
_EMPTY = "kw_empty"


def zeroed(source: Source) -> Source:
    """With a zero for each variable without an initialiser, each `out` parameter, and the result
    of a function that ends without a `return`.
    """
    return replace(source, text=_read(Syntax(source), undefined=True).edits.apply())


def with_empty_initializers_filled(source: Source, entry: str) -> Source:
    """With zeros for each `= {}`. Shared memory is cleared at the start of `entry`."""

    def marked(initializer: re.Match[str]) -> str:
        return re.sub(r"\{\s*\}", lambda m: f" {_EMPTY}" + "\n" * m[0].count("\n"), initializer[0])

    text = re.sub(r"=\s*\{[^;]*", marked, source.text)
    if text == source.text:
        return source
    reader = _read(syntax := Syntax(replace(source, text=text)), undefined=False)
    for function in functions(syntax).get(entry, []):
        if body := child(function, "compound_statement"):
            clears = re.findall(r"void (kw_clear\d+)", reader.edits.apply())
            reader.edits.wrap(body.children[0], "", "".join(f" {name}();" for name in clears))
    if _EMPTY in (text := reader.edits.apply()):
        place = source.place(text.count("\n", 0, text.index(_EMPTY)))
        raise fault(
            place, f"`{{}}` needs a type whose size is a constant of at most {MAX_ZEROS:,}."
        )
    return replace(source, text=text)


def _read(syntax: Syntax, undefined: bool) -> Reader:
    reader = Reader(syntax)
    for node in syntax.root.children:
        if node.type == "declaration":
            _declaration(reader, node, undefined)
        elif node.type == "function_definition":
            outer = dict(reader.scope.values), dict(reader.scope.structs)
            if undefined:
                _results(reader, node)
            for part in walk(node):
                if part.type == "local_declaration":
                    _declaration(reader, part, undefined)
            reader.scope.values, reader.scope.structs = outer
    return reader


def _zero(kind: Type) -> str:
    if kind.has_unsized or kind.nbytes > 4 * MAX_ZEROS or kind.leaf_count > MAX_ZEROS:
        raise Unknown("it is too large to spell out")
    if kind.dims:
        return f"{kind.name}{kind.brackets}({', '.join([_zero(kind.element)] * kind.dims[0])})"
    return f"{kind.name}({', '.join(_zero(member.type) for member in kind.members) or 0})"


def _declaration(reader: Reader, node: Node, undefined: bool) -> None:
    typed = child(node, "declarator_list", "declarator", "type")
    specifier, words = child(typed, "type_specifier"), reader.qualifiers(typed).words
    if specifier is None or node.has_error or words & _NOT_OURS:
        return
    for declarator in declarators(node):
        name = reader.syntax.field(declarator, "name")
        reader.scope.values.pop(name, None)
        # What cannot be worked out from the text is left to the driver.
        with suppress(Unknown):
            value = declarator.child_by_field_name("value")
            is_empty = reader.syntax.text(value) == _EMPTY
            if "shared" in words and is_empty:
                _clear_shared(reader, node, declarator, reader.type(specifier))
                continue
            kind = reader.type(specifier).array(reader.scope.dims(declarator))
            if value and _EMPTY in reader.syntax.text(value):
                _fill(reader, value, kind)
            elif value and "const" in words:
                reader.scope.values[name] = reader.scope.value(value, kind)
            elif undefined and name and kind.name and not (value or words & {"uniform", "shared"}):
                reader.edits.wrap(declarator, "", f" = {_zero(kind)}")


def _fill(reader: Reader, value: Node, kind: Type) -> None:
    """Put a zero for each `{}` in an initialiser."""
    if reader.syntax.text(value) == _EMPTY:
        reader.edits.replace(value, _zero(kind))
    elif listed := child(value, "initializer_list"):
        members = (member.type for member in kind.members)
        kinds = members if kind.members and not kind.dims else repeat(kind.element)
        for part, own in zip(listed.named_children, kinds, strict=False):
            _fill(reader, part, own)


def _clear_shared(reader: Reader, declaration: Node, declarator: Node, base: Type) -> None:
    """A function that does so follows the declaration. The local size may be among its sizes."""
    text = reader.syntax.text(declarator)
    axes = sum(len(children(own, "[")) for own in walk(declarator) if own.type == "array_specifier")
    function = render(
        "user/clear_shared.glsl",
        function=f"kw_clear{declarator.start_byte}",
        name=reader.syntax.field(declarator, "name"),
        axes=axes,
        zero=_zero(replace(base, dims=())),
    )
    reader.edits.replace_span(declarator.start_byte + text.rindex("="), declarator.end_byte, "")
    reader.edits.wrap(declaration, "", f" {' '.join(function.split())}")


def _results(reader: Reader, node: Node) -> None:
    head, body = child(node, "function_declarator"), child(node, "compound_statement")
    if head is None or body is None or head.has_error:
        return
    starts = []
    for parameter in parameters(head):
        name, specifier = reader.syntax.field(parameter, "name"), child(parameter, "type_specifier")
        if name and specifier and "out" in reader.qualifiers(parameter).words:
            with suppress(Unknown):
                kind = reader.type(specifier).array(reader.scope.dims(parameter))
                starts.append(f" {name} = {_zero(kind)};")
    reader.edits.wrap(body.children[0], "", "".join(starts))
    statements = child(body, "statement_list")
    returns = statements and statements.children[-1].type == "return_statement"
    if (specifier := child(head, "type", "type_specifier")) and not returns:
        with suppress(Unknown):
            reader.edits.wrap(body.children[-1], f" return {_zero(reader.type(specifier))}; ")
