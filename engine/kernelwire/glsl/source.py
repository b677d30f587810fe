"""Expanded shader text, and the way back from its lines to the files that they came from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..errors import NodeError
from .names import shown
from .templates import SHADERS

# "0:12(5): error: …" is Mesa's, "0(12) : error C1008: …" NVIDIA's, "ERROR: 0:12: …" the others'.
_MESSAGE = re.compile(
    r"^(?:ERROR: )?\d+[:(](\d+)(?:\(\d+)?\)? ?: (?!warning)(?:error[^:\n]*: )?(.*)", re.MULTILINE
)
_MOST_MESSAGES = 5


@dataclass(frozen=True)
class Place:
    """A line of a file, or of a node's own `source` when `file` is None."""

    file: Path | None
    line: int

    @property
    def in_library(self) -> bool:
        return self.file is not None and self.file.is_relative_to(SHADERS)

    def __str__(self) -> str:
        return f"{self.file.name}:{self.line}" if self.file else f"line {self.line}"


class ShaderError(NodeError):
    """A fault in a user's shader. `file` and `line` say where, when that is known."""

    file: str | None = None
    line: int | None = None
    # The files that were read or looked for. A change to one of them may mend the fault.
    files: tuple[Path, ...] = ()
    # The macros that the shader leaves to its host, and lacks.
    undefined: tuple[str, ...] = ()


def fault(place: Place | None, reason: str) -> ShaderError:
    reason = shown(reason)
    if place is None:
        return ShaderError(reason)
    error = ShaderError(f"{place}: {reason}")
    error.file, error.line = str(place.file) if place.file else None, place.line
    return error


def faults(messages: list[tuple[Place, str]]) -> ShaderError:
    """One error for a compiler's first few messages, at the place of the first."""
    (place, message), *others = list(dict.fromkeys(messages))[:_MOST_MESSAGES]
    return fault(place, "\n".join([message, *(f"{at}: {said}" for at, said in others)]))


def ask_for(names: list[str], place: Place) -> ShaderError:
    """The error for macros or placeholders that the shader leaves to its host."""
    example = ", ".join(f'"{name.lstrip("$")}": …' for name in names)
    verb, them = ("is", "it") if len(names) == 1 else ("are", "them")
    error = fault(
        place, f"{', '.join(names)} {verb} not defined. Give {them} in `defines`: {{{example}}}."
    )
    error.undefined = tuple(name.lstrip("$") for name in names)
    return error


# A "return" is a step that leaves its function, and a "pass" starts a loop's body.
MarkKind = Literal["enter", "step", "return", "leave", "pass"]


@dataclass(frozen=True)
class Mark:
    """A point in a shader of another language, at which its GLSL calls `kw_point`.

    `scope` numbers the variables by name, global ones below 0. Those `changed` have just been shown
    to `kw_see`, and `blank` ones have no value yet.
    """

    kind: MarkKind
    place: Place
    last_line: int
    function: str
    scope: Mapping[str, int]
    changed: tuple[str, ...]
    blank: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Source:
    """ASCII text with no directive, macro or comment left, and the place of each of its lines.

    `comments` has the text of the last comment on each line. `macros` are those that a user might
    set: each number's value in the file, and None for one that is only tested for being defined.
    Code that comes from HLSL is `transposed`: it keeps the user's rows in GLSL's columns.
    """

    text: str
    places: tuple[Place, ...]
    version: int
    extensions: tuple[str, ...]
    comments: Mapping[Place, str] = field(default_factory=dict)
    macros: Mapping[str, int | float | None] = field(default_factory=dict)
    transposed: bool = False
    marks: tuple[Mark, ...] = ()

    def place(self, row: int) -> Place:
        return self.places[min(row, len(self.places) - 1)]

    def messages(self, log: str, lines_before: int) -> list[tuple[Place, str]]:
        """The errors in a driver's log, for a text with `lines_before` lines ahead of this one."""
        return [
            (self.place(max(int(line) - 1 - lines_before, 0)), message.strip())
            for line, message in _MESSAGE.findall(log)
        ]

    def explain(self, log: str, lines_before: int) -> ShaderError:
        """A driver's log as an error."""
        found = self.messages(log, lines_before)
        if not found:
            return fault(None, f"the shader does not compile: {log.strip()}")
        # Mesa puts faults of the whole program on line 0, and they have no better place.
        return faults(found)
