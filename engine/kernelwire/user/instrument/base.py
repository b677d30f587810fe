"""What every instrument starts from: the text that it edits, and the launch that it serves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
from tree_sitter import Node

from ...dtypes import Array, Shape
from ...glsl.syntax import child
from ...glsl.templates import render
from ...ir.dispatch import triple
from ...ir.limits import Triple
from ...kernel import Form
from ..text.editing import Editing, Framing


@dataclass(frozen=True)
class Extent:
    """The size of one launch, with the shape of each port's elements and the form of its value."""

    local: Triple
    # None if they come from a buffer, and have not been read.
    groups: Triple | None
    spaces: Mapping[str, Shape]
    forms: Mapping[str, Form]

    @property
    def span(self) -> Triple:
        """Threads along x, y and z."""
        return triple([a * b for a, b in zip(self.local, self.groups or (0, 0, 0), strict=True)])

    @property
    def shape(self) -> Shape:
        """Of an array with an element for each thread."""
        depth, height, width = shape = self.span[::-1]
        return shape if depth != 1 else (height, width) if height != 1 else (width,)

    def thread(self, number: int, groups: Triple | None = None) -> Triple:
        """The id of the thread that the shader's `kw_thread` numbers so, group by group."""
        width, height, _ = groups or self.groups or (1, 1, 1)
        group, within = divmod(number, prod(self.local))
        corner = np.array([group % width, group // width % height, group // (width * height)])
        return triple((corner * self.local + np.unravel_index(within, self.local, "F")).tolist())


@dataclass(frozen=True)
class SideBuffer:
    """The words of an instrument's buffer, and the numbers that the shader has as `kw_argument`."""

    words: int
    arguments: list[int] = field(default_factory=list)


class Instrument:
    """Making one edits the shader. It is kept with the finished text, and serves many launches."""

    # The storage blocks that it binds.
    blocks = 1

    def __init__(self, code: Editing) -> None:
        self.code, self.framing = code, Framing()
        self.unchecked: list[str] = []

    def frame(self, template: str, arguments: int, **variables: Any) -> None:
        """Take what goes around the user's text from a template."""
        text = render(
            f"user/instrument/{template}",
            binding=self.code.side_binding,
            block=self.code.side_block,
            arguments=max(arguments, 1),
            has_neighbours="kw_beside" in self.code.syntax.source.text,
            is_software=self.code.loop_budget,
            body="\0",
            **variables,
        )
        before, after = text.split("\0")
        self.framing = Framing(before, after, is_hooked=True)

    def side(self, extent: Extent, question: Any) -> SideBuffer:
        raise NotImplementedError

    def answer(self, words: Array, extent: Extent, question: Any) -> Any:
        """What the side buffer says."""
        raise NotImplementedError


def temporary(code: Editing, function: Node, kind: str) -> str:
    """A new variable for use in a function. It is global, which does as GLSL has no recursion."""
    name = f"kw_t{next(code.numbers)}"
    code.edits.wrap(function, f"{kind} {name}; ")
    return name


def return_type(code: Editing, function: Node) -> str:
    return code.syntax.line(child(function, "function_declarator", "type", "type_specifier"))


def readable(code: Editing) -> list[Node]:
    """The functions that can run, but for any that could not be parsed."""
    return [function for function in code.functions.reached if not function.has_error]
