"""The points of a shader that was translated into GLSL, from the marks that its front end left.

The user's variables are gone from the GLSL, but each value that one takes is shown to `kw_see`.
A global variable, its mirror, keeps the last of them.
"""

from collections import defaultdict
from contextlib import suppress
from functools import partial

from tree_sitter import Node

from ...glsl.constants import Unknown
from ...glsl.names import escaped
from ...glsl.syntax import arguments, child, walk
from ..text.editing import Editing
from .base import readable
from .statements import Local, Point, Statements
from .words import spelled


def points_of(code: Editing) -> tuple[list[Point], list[Local]]:
    """A shader's points in any language, and the global variables that none of them starts."""
    if code.syntax.source.marks:
        return _marked(code), []
    statements = Statements(code)
    return statements.points, statements.globals


def _marked(code: Editing) -> list[Point]:
    syntax, marks = code.syntax, code.syntax.source.marks
    names = {number: name for mark in marks for name, number in mark.scope.items()}
    mirrors: dict[int, Local] = {}
    calls: dict[int, list[Node]] = defaultdict(list)
    for function in readable(code):
        for node in walk(function):
            callee = syntax.field(node, "function")
            if callee not in ("kw_see", "kw_point"):
                continue
            number = int(syntax.text(arguments(node)[0]).strip("() "))
            if callee == "kw_point":
                calls[number].append(node)
                continue
            block = node.parent and node.parent.parent
            declarator = child(block, "local_declaration", "declarator_list", "declarator")
            with suppress(Unknown):
                kind = code.declared.type(child(declarator, "type", "type_specifier") or node)
                if number not in mirrors:
                    # The compiler numbers its own names from 0.
                    name = escaped(names[number], 10**6 + number)
                    mirrors[number] = Local(name, kind, is_global=number < 0)
                    code.edits.wrap(function, f"{spelled(kind)} {mirrors[number].name}; ")
                if mirrors[number].type == kind:
                    code.edits.replace(node, f"{mirrors[number].name} = kw_seen")
    points = []
    for number, nodes in calls.items():
        mark = marks[number]
        scope = {name: mirrors[own] for name, own in mark.scope.items() if own in mirrors}
        point = Point(
            mark.kind,
            mark.place,
            last_line=mark.last_line,
            function=mark.function,
            scope=tuple(scope.values()),
            changed={scope[name]: None for name in mark.changed if name in scope},
            blank=tuple(scope[name] for name in mark.blank if name in scope),
            insert=partial(_insert, code, nodes),
            takes_statements=True,
        )
        points.append(point)
    return points


def _insert(code: Editing, calls: list[Node], added: str) -> None:
    for call in calls:
        code.edits.wrap(call, f"{added}; ")
