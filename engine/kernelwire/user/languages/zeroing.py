"""Gives a zero to whatever GLSL leaves undefined and WebGL does not.

That is each variable without an initialiser, each `out` parameter, and the result of a function
that ends without a `return`.
"""

from contextlib import suppress
from dataclasses import replace

from tree_sitter import Node

from ...glsl.constants import Unknown
from ...glsl.source import Source
from ...glsl.syntax import Syntax, child, children, walk
from ...glsl.types import Type
from ..text.reader import Reader

# The most numbers that one initialiser spells out.
MAX_ZEROS = 16384

_NOT_OURS = {"uniform", "in", "out", "buffer", "shared"}


def zeroed(source: Source) -> Source:
    syntax = Syntax(source)
    reader = Reader(syntax)
    for node in syntax.root.children:
        if node.type == "declaration":
            _declaration(reader, node)
        elif node.type == "function_definition":
            outer = dict(reader.scope.values), dict(reader.scope.structs)
            _function(reader, node)
            reader.scope.values, reader.scope.structs = outer
    return replace(source, text=reader.edits.apply())


def _zero(kind: Type) -> str:
    if kind.has_unsized or kind.nbytes > 4 * MAX_ZEROS or kind.leaf_count > MAX_ZEROS:
        raise Unknown("it is too large to spell out")
    if kind.dims:
        return f"{kind.name}{kind.brackets}({', '.join([_zero(kind.element)] * kind.dims[0])})"
    return f"{kind.name}({', '.join(_zero(member.type) for member in kind.members) or 0})"


def _declaration(reader: Reader, node: Node) -> None:
    declarators = children(child(node, "declarator_list"), "declarator")
    typed = child(declarators[0], "type") if declarators else None
    specifier, words = child(typed, "type_specifier"), reader.qualifiers(typed).words
    if specifier is None or node.has_error or words & _NOT_OURS:
        return
    for declarator in declarators:
        name = reader.syntax.field(declarator, "name")
        reader.scope.values.pop(name, None)
        # What cannot be worked out from the text is left to the driver.
        with suppress(Unknown):
            kind = reader.type(specifier).array(reader.scope.dims(declarator))
            value = declarator.child_by_field_name("value")
            if value and "const" in words:
                reader.scope.values[name] = reader.scope.value(value, kind)
            elif name and kind.name and not value:
                reader.edits.wrap(declarator, "", f" = {_zero(kind)}")


def _function(reader: Reader, node: Node) -> None:
    head, body = child(node, "function_declarator"), child(node, "compound_statement")
    if head is None or body is None or head.has_error:
        return
    starts = []
    for parameter in children(child(head, "parameter_list"), "parameter_declaration"):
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
    for part in walk(body):
        if part.type == "local_declaration":
            _declaration(reader, part)
