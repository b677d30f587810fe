"""What a shader hands to an instrument that rewrites it, and what it takes back."""

from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from ...glsl.source import Place
from ...glsl.syntax import Edits, Syntax
from .declarations import Declarations
from .uses import Functions


@dataclass(frozen=True)
class Editing:
    """A shader that is being rewritten. The driver has `refused` edits to some lines before."""

    declared: Declarations
    functions: Functions
    edits: Edits
    entry: str
    refused: Collection[Place]
    # Whether the driver is llvmpipe, which cuts loops short and never hangs.
    loop_budget: bool
    # The first bindings that are free, for a storage block and for a uniform one.
    side_binding: int
    side_block: int
    numbers: Iterator[int] = field(default_factory=count)

    @property
    def syntax(self) -> Syntax:
        return self.functions.syntax


@dataclass(frozen=True)
class Framing:
    """Text around the user's. If it `is_hooked`, it defines kw_start() and kw_finish()."""

    before: str = ""
    after: str = ""
    is_hooked: bool = False


@dataclass(frozen=True)
class Fitting:
    """A class of instrument, and its arguments after the shader."""

    instrument: Callable[..., Any]
    arguments: tuple[Hashable, ...] = ()
