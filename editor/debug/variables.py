"""A thread's variables as text: beside their lines, and as a tree of fields and elements."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..engine import MemoryAccess, Step
from ..model.formatting import format_number, listed

# The most elements of an array that are written on one line, and that the tree lists.
MOST_INLINE, MOST_LISTED = 8, 4096
_PATH = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*")


class VariableRow(NamedTuple):
    """A row of the tree. `path` is like `rays[2].origin`, and `label` is its last part."""

    path: str
    label: str
    depth: int
    text: str
    has_parts: bool
    is_changed: bool


def parts(value: Any) -> dict[str, Any]:
    """A struct's fields as `.name`, or an array's elements as `[index]`."""
    if np.ndim(value):
        return {f"[{index}]": part for index, part in enumerate(value[:MOST_LISTED])}
    return {f".{name}": value[name] for name in np.asarray(value).dtype.names or ()}


def spelled(value: Any, digits: int | None = None) -> str:
    """A value on one line, with floats in so many digits or else exactly."""
    own = parts(value)
    if not own:
        return format_number(np.asarray(value)[()], digits)
    if next(iter(own)).startswith("."):
        fields = (f"{name[1:]}: {spelled(part, digits)}" for name, part in own.items())
        return f"{{{', '.join(fields)}}}"
    texts = [spelled(part, digits) for part in list(own.values())[: MOST_INLINE + 1]]
    return f"({listed(texts, MOST_INLINE)})"


def tree(step: Step, unfolded: Collection[str]) -> list[VariableRow]:
    """A row for each variable, and below those that are `unfolded` one for each of their parts."""

    def rows(prefix: str, depth: int, values: Mapping[str, Any]) -> Iterator[VariableRow]:
        for label, value in values.items():
            path, own = prefix + label, parts(value)
            text = spelled(value, 6 if own else None)
            yield VariableRow(path, label, depth, text, bool(own), path in step.written)
            if path in unfolded:
                yield from rows(path, depth + 1, own)

    return list(rows("", 0, step.values))


def beside(code: str, step: Step, is_brief: bool = False) -> str:
    """What to write after a line: what it changed, what it read, and what else it names.

    If it `is_brief`, the last is only for a line that has neither of the others, such as a test.
    """

    def memory(access: MemoryAccess) -> str:
        if not access.inside:
            return f"{access.name} is out of range"
        value = "" if access.value is None else f" = {spelled(access.value, 5)}"
        return access.name + value

    paths = _PATH.findall(code.split("//")[0])
    # Of a struct that was changed, the field that the line names first.
    written = [next((p for p in paths if p.split(".")[0] == name), name) for name in step.written]
    accesses = sorted(step.accesses, key=lambda one: (one.inside, not one.is_write))
    texts = [*(describe(path, step, 5) for path in written), *map(memory, accesses)]
    if not (is_brief and any(texts)):
        texts += [describe(path, step, 5) for path in paths]
    return "    ".join(filter(None, dict.fromkeys(texts)))


def path_at(code: str, column: int) -> str | None:
    """The name at a column of a line, with the structs that it is a field of, as `ray.origin`."""
    for match in _PATH.finditer(code):
        if match.start() <= column <= match.end():
            end = code.find(".", column, match.end())
            return code[match.start() : end if end > 0 else match.end()]
    return None


def describe(path: str, step: Step, digits: int | None = None) -> str:
    """`path = value`, as far along the path as there are fields. Empty for no variable."""
    known, *fields = path.split(".")
    if known not in step.values:
        return ""
    value = step.values[known]
    for field in fields:
        if f".{field}" not in (own := parts(value)):
            break
        known, value = f"{known}.{field}", own[f".{field}"]
    return f"{known} = {spelled(value, digits)}"
