"""What floats over the canvas: a list to choose from, or a field to type in. Places are pixels."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.geometry import Box, Point, View

LINE, SEARCH, MARGIN, FOOT = 24, 34, 5, 42
MOST_LINES = 15


class Item(NamedTuple):
    """A line of a list. One with nothing to `run` is the heading of a group."""

    label: str
    run: Callable[[], object] | None = None
    detail: str = ""
    chosen: bool = False


@dataclass(eq=False)
class TextEntry:
    """`commit` takes the text, or raises, and the entry then stays open with the `problem`."""

    box: Box
    text: str
    commit: Callable[[str], object]
    multiline: bool = False
    problem: str = ""
    is_typed = True

    def __post_init__(self) -> None:
        self.start = self.text


@dataclass(eq=False)
class Chooser:
    """A list that `find` fills for what is typed. With a `prompt` it has a search field.

    One that `explains` shows all of the chosen line's detail at its foot.
    """

    view: View
    corner: Point
    find: Callable[[str], list[Item]]
    prompt: str = ""
    width: float = 220
    explains: bool = False
    text: str = field(default="", init=False)
    index: int = field(default=-1, init=False)

    def __post_init__(self) -> None:
        ui = self.view.ui
        self._head = SEARCH if self.prompt else 0
        self._around = 2 * MARGIN + self._head + (FOOT if self.explains else 0)
        fitting = max(int((self.view.size[1] / ui - self._around - 16) // LINE), 1)
        self._most = min(MOST_LINES, fitting) if self.prompt else fitting
        self.search("")
        self.corner = self.box.within(self.view.screen.grown(-6 * ui)).corner
        self.index = next((n for n, item in enumerate(self.items) if item.chosen), self.index)
        self.scroll(self.index - self.lines // 2)

    def search(self, text: str) -> None:
        self.text, self.items, self.first = text, self.find(text), 0
        self.index = next((n for n, item in enumerate(self.items) if item.run), -1)

    @property
    def is_typed(self) -> bool:
        return bool(self.prompt)

    @property
    def lines(self) -> int:
        return min(max(len(self.items), 1), self._most)

    @property
    def box(self) -> Box:
        """It shrinks from below as the search narrows, so the search field stays where it is."""
        ui = self.view.ui
        return Box.at(self.corner, self.width * ui, (self._around + self.lines * LINE) * ui)

    @property
    def current(self) -> Item | None:
        return self.items[self.index] if self.index >= 0 else None

    @property
    def search_box(self) -> Box:
        ui, inner = self.view.ui, self.box.grown(-MARGIN * self.view.ui)
        return Box.at(inner.corner, inner.width, (SEARCH - 6) * ui)

    def shown(self) -> dict[int, Box]:
        """The box of each line in view."""
        ui, inner = self.view.ui, self.box.grown(-MARGIN * self.view.ui)
        top = inner.top + self._head * ui
        return {
            n: Box.at((inner.left, top + (n - self.first) * LINE * ui), inner.width, LINE * ui)
            for n in range(self.first, min(self.first + self.lines, len(self.items)))
        }

    def point(self, pixel: Point) -> bool:
        """Choose the line at a pixel, and tell whether there is one."""
        for number, box in self.shown().items():
            if box.holds(pixel) and self.items[number].run:
                self.index = number
                return True
        return False

    def step(self, by: int) -> None:
        """Choose a line further down or up, and bring it into view with its heading."""
        if runnable := [n for n, item in enumerate(self.items) if item.run]:
            self.index = runnable[(runnable.index(self.index) + by) % len(runnable)]
            self.first = max(min(self.first, self.index - 1), self.index - self.lines + 1, 0)

    def scroll(self, lines: int) -> None:
        self.first = max(min(self.first + lines, len(self.items) - self.lines), 0)
