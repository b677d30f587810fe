"""Finds a barrier that only part of a group reaches, without waiting at it.

Such a barrier hangs a GPU, so it cannot be tried. Instead the group votes on every choice that
decides whether a barrier is reached. By induction all of its threads are at each vote, until one is
split. From then on nothing waits, and a thread that comes to a barrier reports it. The group is
whole again after the statement in which it split, unless a jump can leave that statement.

A `return`, `break` or `continue` may lie deep in code where threads rightly differ. So it only sets
a flag and leaves that code, and the group then votes on the flag before the jump is made.
"""

from collections.abc import Iterator

from tree_sitter import Node

from ...glsl.source import Place
from ...glsl.syntax import LOOPS, child, walk
from ..text.editing import Editing
from .base import readable, return_type, temporary

JUMPS = {"return_statement": 1, "break_statement": 2, "continue_statement": 3}
_CONTINUE = JUMPS["continue_statement"]


def statements_in(node: Node) -> list[Node]:
    """The statements directly inside a block, a branch, a loop or a switch."""
    if node.type in LOOPS:
        return node.children_by_field_name("body")
    if node.type == "if_statement":
        otherwise = node.children_by_field_name("alternative")
        return [*node.children_by_field_name("consequence"), *(o.children[-1] for o in otherwise)]
    listed = child(node, "statement_list")
    return [part for part in listed.named_children if part.type != "case_label"] if listed else []


def _escaping(node: Node, caught: tuple[str, ...] = ()) -> Iterator[Node]:
    """The jumps that leave a statement."""
    if node.type in JUMPS and node.type not in caught:
        yield node
    if node.type in LOOPS:
        caught += ("break_statement", "continue_statement")
    elif node.type == "switch_statement":
        caught += ("break_statement",)
    for part in statements_in(node):
        yield from _escaping(part, caught)


class Barriers:
    """Rewrites a shader's barriers. `places` has the line of each, by its number."""

    def __init__(self, code: Editing) -> None:
        self._code, self._edits = code, code.edits
        self.places: list[Place] = []
        self.has_votes = False
        functions, self._waiting = readable(code), {"barrier"}
        # Code that could not be parsed may hold a barrier, at which the others must wait too.
        self.are_known = "barrier" not in code.functions.words(code.functions.unreadable)
        if not self.are_known:
            return
        names = {own: name for name, nodes in code.functions.defined.items() for own in nodes}
        while more := {names[own] for own in functions if self._calls(own)} - self._waiting:
            self._waiting |= more
        for self._function in functions:
            if calls := self._calls(self._function):
                self._starts = [call.start_byte for call in calls]
                self._statement(self._function.children[-1], ())
                self._expressions(calls)

    def _calls(self, node: Node) -> list[Node]:
        """The calls under a node that may wait."""
        calls = (part for part in walk(node) if part.type == "function_call")
        return [call for call in calls if self._name(call) in self._waiting]

    def _name(self, call: Node) -> str:
        return self._code.syntax.field(call, "function")

    def _waits(self, start: int, end: int) -> bool:
        return any(start <= at < end for at in self._starts)

    def _vote(self, node: Node) -> str:
        """The start of a call. A vote is known by its line, and by its place in the text."""
        self.has_votes = True
        return f"kw_vote({node.start_byte}u, {node.start_point[0]}u, "

    def _expressions(self, calls: list[Node]) -> None:
        for node in walk(self._function):
            operator = self._code.syntax.field(node, "operator")
            if node.type == "conditional_expression" or operator in ("&&", "||"):
                choice = node.named_children[0]
                if self._waits(choice.end_byte, node.end_byte):
                    self._edits.wrap(choice, f"{self._vote(choice)}(", "))")
        for call in calls:
            if self._name(call) == "barrier":
                self._edits.replace(call, f"kw_barrier({len(self.places)}u)")
                self.places.append(self._code.syntax.place(call))

    def _statement(self, node: Node, around: tuple[Node, ...]) -> None:
        """`around` has the loops and switches that it lies in, all of which hold a barrier."""
        if not self._waits(node.start_byte, node.end_byte):
            self._put_off_jumps([node], around)
            return
        inner = statements_in(node)
        if node.type != "compound_statement" and inner:
            if not any(_escaping(node)):
                self._edits.wrap(
                    node, "{ ", f" kw_rejoin({node.start_byte}u, {node.end_byte}u); }}"
                )
            if (choice := node.child_by_field_name("condition")) and is_expression(choice):
                self._edits.wrap(choice, f"{self._vote(choice)}(", "))")
        if node.type in LOOPS:
            # With its barriers gone, the loop might never end.
            self._edits.wrap(inner[0], "{ if (kw_stranded) break; ", " }")
        ends_pass = around and around[-1].type in LOOPS and statements_in(around[-1]) == [node]
        if ends_pass and node.type == "compound_statement":
            rest = [part for part in inner if not self._waits(part.start_byte, node.end_byte)]
            self._put_off_jumps(rest, around, ends_pass=True)
            inner = inner[: len(inner) - len(rest)]
        if node.type in (*LOOPS, "switch_statement"):
            around = (*around, node)
        for part in inner:
            self._statement(part, around)

    def _matters(self, jump: Node, around: tuple[Node, ...]) -> bool:
        """Whether a jump may skip a barrier or a vote."""
        if jump.type == "return_statement":
            return bool(around) or self._waits(jump.end_byte, self._function.end_byte)
        if jump.type == "break_statement":
            return True
        loop = next((own for own in reversed(around) if own.type in LOOPS), self._function)
        later = (part for part in walk(loop) if part.start_byte >= jump.end_byte)
        leaves = any(part.type in ("return_statement", "break_statement") for part in later)
        return leaves or self._waits(jump.end_byte, loop.end_byte)

    def _put_off_jumps(
        self, nodes: list[Node], around: tuple[Node, ...], ends_pass: bool = False
    ) -> None:
        """Make the jumps out of some statements after them. None of these holds a barrier."""
        jumps = [jump for node in nodes for jump in _escaping(node)]
        if jumps == nodes or not any(self._matters(jump, around) for jump in jumps):
            return
        code, edits, kind = self._code, self._edits, return_type(self._code, self._function)
        flag = temporary(code, self._function, "int")
        result = "" if kind == "void" else temporary(code, self._function, kind)
        # At the end of a pass, to continue is the same as not to jump.
        choice = f"{flag} % {_CONTINUE}" if ends_pass else flag
        made = {
            f"if ({flag} == {JUMPS[jump.type]}) {jump.children[0].type} "
            f"{result if jump.type == 'return_statement' else ''};"
            for jump in jumps
        }
        after = f" }} while (false); {self._vote(jumps[0])}{choice}); {' '.join(sorted(made))} }}"
        edits.wrap_span(nodes[0].start_byte, nodes[-1].end_byte, f"{{ {flag} = 0; do {{ ", after)
        for part in (part for node in nodes for part in walk(node)):
            if part.type in (*LOOPS, "switch_statement") and set(_escaping(part)) & set(jumps):
                edits.wrap(part, "{ ", f" if ({flag} != 0) break; }}")
        for jump in jumps:
            edits.wrap(jump, "{ ", f" {flag} = {JUMPS[jump.type]}; break; }}")
            edits.replace(jump.children[0], f"{result} =" if result and jump.named_children else "")


def is_expression(condition: Node) -> bool:
    """A loop's condition may also declare a variable."""
    return not any(part.type == "=" for part in condition.children) or "expr" in condition.type
