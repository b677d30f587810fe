"""The points of a shader at which a debugger can stop, and the variables that are in scope there.

A point comes after its statement. A branch or a loop has one after each test of its condition.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from tree_sitter import Node

from ...glsl.constants import Unknown
from ...glsl.names import shown
from ...glsl.source import MarkKind, Place
from ...glsl.syntax import LOOPS, arguments, child, declarators, parameters, walk
from ...glsl.types import UNSIZED, Type
from ..text.editing import Editing
from ..text.reader import Reader
from .accesses import path_of
from .barriers import JUMPS, is_expression, statements_in
from .base import readable, return_type, temporary


@dataclass(frozen=True, eq=False)
class Local:
    """A variable of which each thread has its own. It has no `type` if that cannot be read."""

    name: str
    type: Type | None
    is_global: bool = False

    @property
    def label(self) -> str:
        return shown(self.name)

    @property
    def is_shown(self) -> bool:
        return self.type is not None and not self.label.startswith("kw_")


@dataclass(frozen=True)
class Point:
    """`changed` has the variables that may have been assigned since the point before, and for each
    the index of the one element, if that can be evaluated here. `blank` ones have no value yet.

    `insert` adds code here: an expression, or if it `takes_statements`, those but for the last `;`.
    """

    kind: MarkKind
    place: Place
    last_line: int
    function: str
    scope: tuple[Local, ...]
    changed: dict[Local, str | None]
    blank: tuple[Local, ...]
    insert: Callable[[str], None]
    takes_statements: bool

    @property
    def is_step(self) -> bool:
        return self.kind in ("step", "return")


class Statements:
    """The `points` of the user's own functions, and the shader's `globals`."""

    def __init__(self, code: Editing) -> None:
        self._code, self._syntax, self._edits = code, code.syntax, code.edits
        self._reader = Reader(code.syntax)
        self._reader.scope.values |= code.declared.scope.values
        self._reader.scope.structs |= code.declared.scope.structs
        self.points: list[Point] = []
        scope: dict[str, Local] = {}
        functions = readable(code)
        for node in code.syntax.root.children:
            if node in functions and not code.syntax.place(node).in_library:
                self._read_function(node, dict(scope))
            elif node.type == "declaration" and self._is_private(node):
                self._declare(node, scope, is_global=True)
        self.globals = [own for own in scope.values() if own.is_shown]

    def _is_private(self, declaration: Node) -> bool:
        typed = child(declaration, "declarator_list", "declarator", "type")
        words = self._reader.qualifiers(typed).words
        is_own = not (declaration.has_error or self._syntax.place(declaration).in_library)
        return is_own and words.isdisjoint(("uniform", "shared", "const", "buffer", "in"))

    def _declare(
        self, node: Node, scope: dict[str, Local], is_global: bool = False
    ) -> tuple[list[Local], list[Local]]:
        """Add a declaration's variables to the scope. It gives those with a value, and the rest."""
        valued, blank = list[Local](), list[Local]()
        typed = child(node, "declarator_list", "declarator", "type")
        for declarator in declarators(node):
            value = declarator.child_by_field_name("value")
            kind = self._type(child(typed, "type_specifier"), declarator)
            if name := self._syntax.field(declarator, "name"):
                scope[name] = Local(name, kind, is_global)
                (valued if value else blank).append(scope[name])
            if value and kind and "const" in self._reader.qualifiers(typed).words:
                with suppress(Unknown):
                    self._reader.scope.values[name] = self._reader.scope.value(value, kind)
        return valued, blank

    def _type(self, specifier: Node | None, declarator: Node) -> Type | None:
        try:
            dims = self._reader.scope.dims(declarator)
            kind = self._reader.type(specifier).array(dims) if specifier else None
        except Unknown:
            return None
        if kind and kind.is_unsized and (value := declarator.child_by_field_name("value")):
            listed = child(value, "initializer_list") or value
            parts = listed.named_children if value.type == "initializer" else arguments(value)
            is_listed = value.type == "initializer" or "[" in self._syntax.field(value, "function")
            kind = kind.element.array((len(parts) if is_listed else UNSIZED,))
        return None if kind is None or kind.has_unsized else kind

    def _read_function(self, function: Node, scope: dict[str, Local]) -> None:
        head, body = function.children[0], function.children[-1]
        self._function, self._name = function, shown(self._syntax.field(head, "name"))
        constants, given = dict(self._reader.scope.values), list[Local]()
        for parameter in parameters(head):
            if name := self._syntax.field(parameter, "name"):
                scope[name] = Local(name, self._type(child(parameter, "type_specifier"), parameter))
                if "out" not in self._reader.qualifiers(parameter).words:
                    given.append(scope[name])
        opening, closing = body.children[0], body.children[-1]
        self._add("enter", head, scope, self._around(opening, "", " {};"), valued=given)
        for statement in statements_in(body):
            self._statement(statement, scope)
        self._add("leave", closing, scope, self._around(closing, "{}; ", ""))
        self._reader.scope.values = constants

    def _around(self, node: Node, before: str, after: str) -> Callable[[str], None]:
        """Adds code in place of the {} in some text around a node."""
        return lambda code: self._edits.wrap(
            node, before.replace("{}", code), after.replace("{}", code)
        )

    def _following(self, expression: Node, kind: str) -> Callable[[str], None]:
        function = self._function

        def insert(code: str) -> None:
            value = temporary(self._code, function, kind)
            self._edits.wrap(expression, f"({value} = (", f"), {code}, {value})")

        return insert

    def _statement(self, node: Node, scope: dict[str, Local]) -> None:
        inner, condition = statements_in(node), node.child_by_field_name("condition")
        if node.type == "compound_statement":
            self._block(inner, scope)
        elif node.type in LOOPS:
            self._loop(node, inner[0], dict(scope))
        elif node.type == "if_statement" and condition:
            self._test(condition, "bool", scope, [condition])
            for branch in inner:
                self._block([branch], scope)
        elif node.type == "switch_statement" and condition:
            self._add("step", condition, scope, self._around(node, "{ {}; ", " }"))
            self._block(inner, scope)
        elif node.type in JUMPS:
            self._jump(node, scope)
        elif node.named_children:
            outer = dict(scope)
            valued, blank = self._declare(node, scope)
            is_listed = node.parent is not None and node.parent.type == "statement_list"
            insert = self._around(node, *(("", " {};") if is_listed else ("{ ", " {}; }")))
            changed = self._changed([node], outer)
            changed = {own: index for own, index in changed.items() if scope[own.name] is own}
            self._add("step", node, scope, insert, changed, valued, blank)

    def _block(self, statements: list[Node], scope: dict[str, Local]) -> None:
        scope = dict(scope)
        for statement in statements:
            self._statement(statement, scope)

    def _loop(self, node: Node, body: Node, scope: dict[str, Local]) -> None:
        head = [part for part in node.named_children if part != body]
        first = node.child_by_field_name("initializer")
        valued, _ = self._declare(first, scope) if first else ([], [])
        condition = node.child_by_field_name("condition")
        insert = self._around(body, "{ {}; ", " }")
        if condition and is_expression(condition):
            self._test(condition, "bool", scope, head, valued)
            self._add("pass", node.children[0], scope, insert)
        else:
            self._add("pass", node.children[0], scope, insert, self._changed(head, scope), valued)
        self._block([body], scope)

    def _test(
        self,
        condition: Node,
        kind: str,
        scope: dict[str, Local],
        effects: list[Node],
        valued: list[Local] | None = None,
        point: MarkKind = "step",
    ) -> None:
        insert, changed = self._following(condition, kind), self._changed(effects, scope)
        self._add(point, condition, scope, insert, changed, valued, takes_statements=False)

    def _jump(self, node: Node, scope: dict[str, Local]) -> None:
        kind = return_type(self._code, self._function)
        if node.named_children and kind != "void":
            self._test(node.named_children[0], kind, scope, [node], point="return")
        else:
            point: MarkKind = "return" if node.type == "return_statement" else "step"
            self._add(point, node, scope, self._around(node, "{ {}; ", " }"))

    def _changed(self, nodes: list[Node], scope: dict[str, Local]) -> dict[Local, str | None]:
        syntax, functions = self._syntax, self._code.functions
        targets = [
            path_of(operand)
            for node in nodes
            for part in walk(node)
            for operand in (arguments(part) or part.named_children[:1])
            if functions.mode(operand, part, None) in ("write", "update")
        ]
        names = [syntax.text(path[0]) for path in targets]
        changed: dict[Local, str | None] = {}
        for name, path in zip(names, targets, strict=True):
            index = path[1].child_by_field_name("index") if path[1:] else None
            if index and (names.count(name) > 1 or not self._is_stable(index, names)):
                index = None
            if name in scope:
                changed[scope[name]] = syntax.line(index) or None
        return changed

    def _is_stable(self, index: Node, changed: list[str]) -> bool:
        """Whether an index is still the same after its statement."""
        functions = self._code.functions
        moving = {*changed, *self._code.declared.variables}
        return not functions.has_effects(index) and moving.isdisjoint(functions.words([index]))

    def _add(
        self,
        kind: MarkKind,
        node: Node,
        scope: dict[str, Local],
        insert: Callable[[str], None],
        changed: dict[Local, str | None] | None = None,
        valued: list[Local] | None = None,
        blank: list[Local] | None = None,
        takes_statements: bool = True,
    ) -> None:
        assigned = {**(changed or {}), **dict.fromkeys(valued or ())}
        place, last = self._syntax.place(node), self._syntax.source.place(node.end_point[0])
        point = Point(
            kind,
            place,
            last_line=last.line if last.file == place.file else place.line,
            function=self._name,
            scope=tuple(own for own in scope.values() if own.is_shown),
            changed={own: index for own, index in assigned.items() if own.is_shown},
            blank=tuple(blank or ()),
            insert=insert,
            takes_statements=takes_statements,
        )
        self.points.append(point)
