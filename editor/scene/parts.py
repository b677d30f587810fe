"""The parts of a card, and those that make up the control of one row."""

from typing import Literal, NamedTuple, TypeAlias

from ..model.formatting import counted
from ..model.geometry import Box
from ..model.values import brief, is_number, to_hex
from .knots import Knots
from .rows import Row

ROW = 21
# The height of these controls, below their label.
PLOTS = {"curve": 124, "gradient": 36}
LABEL_WIDTH = 72

Style: TypeAlias = Literal[
    "title", "fold", "label", "output", "field", "ghost", "choice", "check", "preview", "caption",
    "code", "footer", "figure", "error", "warning", "component", "color", "curve", "gradient",
]  # fmt: skip
_STYLES: dict[str, Style] = {"none": "label", "bool": "check", "choice": "choice"}


class Part(NamedTuple):
    """`text` is on its left and `value` on its right. A slider is filled to `share`."""

    name: str
    style: Style
    box: Box
    text: str = ""
    value: str = ""
    hint: str = ""
    bad: bool = False
    # Whether it shows a default, or what the engine chose.
    unset: bool = False
    share: float | None = None
    row: Row | None = None
    # Which number of a vector it shows.
    component: int | None = None

    @property
    def knots(self) -> Knots:
        """Those of a curve or a gradient, whose `value` is its interpolation."""
        assert self.row
        return Knots(self.row.value, self.box, self.value)


def row_parts(row: Row, line: Box, interpolation: str) -> list[Part]:
    """A row with its label, on a card. It starts on `line`, and may reach further down."""
    style = _STYLES.get(row.widget, "ghost" if row.port and row.value is None else "field")
    whole = _part(row, style, line)._replace(text=row.label)
    if not row.is_drawn:
        return [whole._replace(value=_shown(row), share=_share(row, row.value))]
    if row.widget in PLOTS:
        box = Box.at((line.left, line.bottom + 1), line.width, PLOTS[row.widget])
    elif row.widget == "vector" and len(row.value) > 2:
        box = line.moved((0, ROW))
    else:
        box = line._replace(left=line.left + LABEL_WIDTH)
        line = line._replace(right=box.left - 2)
    label = whole._replace(name=f"label:{row.name}", style="label", box=line)
    return [label, *control_parts(row, box, interpolation)]


def control_parts(row: Row, box: Box, interpolation: str) -> list[Part]:
    """A colour, a vector, a curve or a gradient that fills a box."""
    if row.widget == "color":
        return [_part(row, "color", box)._replace(value=to_hex(row.value))]
    if row.widget == "curve" or row.widget == "gradient":
        return [_part(row, row.widget, box)._replace(value=interpolation)]
    step = (box.width + 2) / len(row.value)
    return [
        _part(
            row, "component", Box.at((box.left + at * step, box.top), step - 2, box.height)
        )._replace(
            name=f"field:{row.name}[{at}]",
            value=brief(number),
            share=_share(row, number),
            component=at,
        )
        for at, number in enumerate(row.value)
    ]


def _part(row: Row, style: Style, box: Box) -> Part:
    unset = row.written is None
    return Part(f"field:{row.name}", style, box, hint=row.help, bad=row.stray, unset=unset, row=row)


def _share(row: Row, value: object) -> float | None:
    ends = row.hints.ends
    if not (ends and isinstance(value, int | float) and is_number(value) and ends.high > ends.low):
        return None
    return (min(max(value, ends.low), ends.high) - ends.low) / (ends.high - ends.low)


def _shown(row: Row) -> str:
    if row.widget == "choice":
        return row.chosen
    if row.widget == "define":
        return "add…"
    if row.widget != "elsewhere":
        return brief(row.value)
    # These open the code editor or the file dialog.
    if isinstance(row.value, dict):
        return "in place"
    if row.param and row.param.widget == "code":
        lines = len(str(row.value or "").splitlines())
        return counted(lines, "line") if lines else "write…"
    return str(row.value or "choose…").replace("\\", "/").rpartition("/")[2]
