"""Where the code pane's lines, columns and scrollbars lie, in pixels from its corner."""

from dataclasses import dataclass

from ..code.buffer import TAB_WIDTH, TextPosition
from ..code.editor import CodeEditor
from ..model.geometry import Box, Point


@dataclass(frozen=True)
class Scrollbar:
    """Along x (`axis` 0) or y, for a view of `shown` out of `total` units, from `first` on."""

    axis: int
    track: Box
    first: int
    shown: int
    total: int

    @property
    def thumb(self) -> Box:
        left, top, right, bottom = self.track
        start = self.track[self.axis] + self._travel * self.first / (self.total - self.shown)
        end = start + self._length
        return Box(left, start, right, end) if self.axis else Box(start, top, end, bottom)

    def grip(self, mouse: Point) -> float:
        """How far along the thumb a click holds it: in its middle, if the click is beside it."""
        along = mouse[self.axis] - self.thumb[self.axis]
        return along if 0 <= along <= self._length else self._length / 2

    def first_at(self, thumb_start: float) -> int:
        share = (thumb_start - self.track[self.axis]) / max(self._travel, 1)
        return round(min(max(share, 0), 1) * (self.total - self.shown))

    @property
    def _length(self) -> float:
        sides = self.track.size
        return max(sides[self.axis] * self.shown / self.total, 2 * sides[1 - self.axis])

    @property
    def _travel(self) -> float:
        return self.track.size[self.axis] - self._length


@dataclass(frozen=True)
class CodeGrid:
    """The text starts at (`gutter`, `top`), in cells of `letter` by `step`.

    The gutter has a `margin` of so many letters before the line numbers.
    """

    editor: CodeEditor
    width: float
    height: float
    top: float
    letter: float
    step: float
    bar_width: float
    margin: int = 0

    @property
    def gutter(self) -> int:
        digits = max(len(str(len(self.editor.buffer.lines))), 2)
        return round(self.letter * (self.margin + digits + 3.5))

    @property
    def rows(self) -> int:
        return max(int((self.height - self.top) // self.step), 1)

    @property
    def columns(self) -> int:
        return max(int((self.width - self.gutter - self.bar_width) // self.letter), 1)

    @property
    def lines(self) -> range:
        """Those in view, of which the last may be cut off."""
        first = self.editor.top
        return range(first, min(first + self.rows + 1, len(self.editor.buffer.lines)))

    @property
    def widest(self) -> int:
        """The columns that the lines in view need, or that have been scrolled to."""
        texts = (self.editor.buffer.lines[line].expandtabs(TAB_WIDTH) for line in self.lines)
        return max(max(map(len, texts), default=0) + 2, self.editor.left + self.columns)

    def y(self, line: int) -> float:
        return self.top + (line - self.editor.top) * self.step

    def corner(self, at: TextPosition) -> Point:
        column = self.editor.buffer.screen_column(at) - self.editor.left
        return self.gutter + column * self.letter, self.y(at.line)

    def position(self, point: Point) -> TextPosition:
        line = self.editor.top + int(max(point[1] - self.top, 0) // self.step)
        column = self.editor.left + (point[0] - self.gutter) / self.letter
        return self.editor.buffer.nearest(line, column)

    def scrollbars(self) -> list[Scrollbar]:
        editor, right, bottom = self.editor, self.width, self.height
        across = Box(self.gutter, bottom - self.bar_width, right - self.bar_width, bottom)
        down = Box(right - self.bar_width, self.top, right, bottom)
        bars = [
            Scrollbar(0, across, editor.left, self.columns, self.widest),
            Scrollbar(1, down, editor.top, self.rows, len(editor.buffer.lines) + 1),
        ]
        return [bar for bar in bars if bar.total > bar.shown]
