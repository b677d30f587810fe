"""`dFdx`, `dFdy` and `fwidth`, which a compute shader lacks.

A fragment shader takes them from the other pixels of its 2×2 quad, which run in step with it.
Threads do not, and a barrier cannot stand in a branch, where these calls often do. So a thread
first runs the shader for the pixel beside it and for the one above or below, and keeps what each
call was given there. Its own run then subtracts. The nth call at one place in the text meets the
nth call at that place, so one branch that is taken differently upsets no other derivative.
"""

import re
from dataclasses import dataclass

from ...glsl.syntax import LOOPS, Edits, Syntax, children, declarators, functions, walk

# The calls that are kept for one place in a loop or a function, and for all such places together.
MOST_CALLS = 64
ALL_CALLS = 256

_CALL = re.compile(r"\b(dFdx|dFdy|fwidth)(?:Fine|Coarse)?\s*\(")


@dataclass(frozen=True)
class Derivatives:
    """How many `sites` call for one, and the `slots` that keep their arguments.

    `resets` are the assignments that give the global variables their first values again.
    """

    sites: int = 0
    slots: int = 0
    resets: tuple[str, ...] = ()


def rewrite_derivatives(syntax: Syntax, edits: Edits, runs_once: list[range]) -> Derivatives:
    """Give each call its number and its slots. `runs_once` is text that nothing calls twice."""
    text = syntax.source.text
    own = functions(syntax)
    calls = [call for call in _CALL.finditer(text) if call[1] not in own]
    if not calls:
        return Derivatives()
    loops = [range(n.start_byte, n.end_byte) for n in walk(syntax.root) if n.type in LOOPS]
    repeats = [_within(call, loops) or not _within(call, runs_once) for call in calls]
    room = max(min(ALL_CALLS // max(sum(repeats), 1), MOST_CALLS), 4)
    first = 0
    for site, (call, is_repeated) in enumerate(zip(calls, repeats, strict=True)):
        slots = room if is_repeated else 1
        edits.replace_span(*call.span(), f"kw_{call[1]}(ivec3({site}, {first}, {slots}), ")
        first += slots
    for check in re.finditer(r"\bKW_(ASSERT|PRINT)\b", text):
        edits.replace_span(*check.span(), f"if (kw_beside) {{}} else {check[0]}")
    return Derivatives(len(calls), first, tuple(_resets(syntax)))


def _within(call: re.Match[str], spans: list[range]) -> bool:
    return any(call.start() in span for span in spans)


def _resets(syntax: Syntax) -> list[str]:
    resets = []
    for declaration in children(syntax.root, "declaration"):
        if re.match(r"[\w\s]*\b(const|uniform)\b", syntax.text(declaration)):
            continue
        for declarator in declarators(declaration):
            value = syntax.line(declarator.child_by_field_name("value"))
            if value and not (value.startswith("{") or _CALL.search(value)):
                resets.append(f"{syntax.field(declarator, 'name')} = {value};")
    return resets
