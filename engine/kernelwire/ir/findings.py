"""What checked mode finds in a user's shader, as data."""

from dataclasses import dataclass
from typing import Literal, Self

from ..glsl.source import Place
from .limits import Triple

# A "texel" is stored, a "load" is imageLoad and a "fetch" is texelFetch.
SiteKind = Literal["index", "texel", "load", "fetch", "finite", "assert", "print"]
OUT_OF_RANGE = ("index", "texel", "load", "fetch")
# Faults in how threads work together, which may well leave the result right on one driver.
HAZARDS = ("race", "uninitialized", "barrier")


@dataclass(frozen=True)
class Access:
    """A thread on a line of a file, or of the node's own `source` if `file` is None.

    `barriers` is how many it had passed, where that is known.
    """

    file: str | None
    line: int
    thread: Triple
    is_write: bool = False
    barriers: int | None = None

    @classmethod
    def at(
        cls, place: Place, thread: Triple, is_write: bool = False, barriers: int | None = None
    ) -> Self:
        return cls(file_of(place), place.line, thread, is_write, barriers)


@dataclass(frozen=True)
class Finding:
    """A race has two `accesses`, and most other findings one.

    `variable` and `index` name the element, in the order of an array's axes.
    """

    kind: SiteKind | Literal["cut", "unwritten", "race", "uninitialized", "barrier"]
    place: Place | None
    reason: str
    accesses: tuple[Access, ...] = ()
    variable: str = ""
    index: tuple[int, ...] = ()
    node: str = ""

    @property
    def is_error(self) -> bool:
        return self.kind in ("cut", "assert", *OUT_OF_RANGE)

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}" if self.place else self.reason

    def warning(self) -> str:
        text = FindingText(self)
        text.finding = self
        return text


class FindingText(str):
    """A warning that keeps the finding which it words."""

    finding: Finding


def file_of(place: Place) -> str | None:
    return str(place.file) if place.file else None
