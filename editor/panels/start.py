"""The start page: a new graph, recent files, and the examples as pictures."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import dearpygui.dearpygui as dpg
import numpy as np

from kernelwire.errors import KernelwireError

from .. import colors
from ..dialogs.dialog import Action
from ..documents import Documents
from ..engine import Array, ceil_div, load_graph
from ..model.geometry import Box
from ..widgets.style import SCROLLBAR
from ..widgets.surface import Surface
from ..widgets.theme import ASSETS
from ..widgets.toolkit import Toolkit, place
from .gallery import gallery

BACK = "Back to the graph"
PICTURES = ASSETS / "examples"
# The proportions of the pictures, and at scale 1 the widths of the left column and of a card.
PICTURE_SIZE = 320, 180
LEFT, LEAST_CARD, MOST_WIDTH, GAP = 250, 200, 1500, 16


@dataclass(frozen=True, eq=False)
class Example:
    path: Path
    title: str
    description: str
    picture: Array | None


def _examples() -> list[Example]:
    found = []
    for name, path in gallery().items():
        with suppress(KernelwireError):
            document, picture = load_graph(path), None
            if loaded := dpg.load_image(str(PICTURES / f"{name}.jpg")):
                width, height, _, data = loaded
                picture = np.frombuffer(data, np.float32).reshape(height, width, 4) * 255
            found.append(Example(path, document.title or name, document.description, picture))
    return found


class StartPage:
    """`targets` has the box of everything that can be clicked: a name, or a file to open."""

    def __init__(self, toolkit: Toolkit, parent: int, documents: Documents, back: Action) -> None:
        self.toolkit, self.documents = toolkit, documents
        self._actions = {"New graph": documents.new, "Open…": documents.choose, BACK: back}
        self.region = toolkit.region(parent, scrolls=True)
        dpg.bind_item_theme(self.region, toolkit.styles.well)
        self.surface = Surface(toolkit, self.region)
        self.targets: dict[str | Path, Box] = {}
        self._examples: list[Example] = []
        self._outline = 0

    def update(self, box: Box | None) -> Example | None:
        """Draw the page, and give the example under the mouse."""
        place(self.region, box)
        if box is None:
            return None
        surface, px, documents = self.surface, self.toolkit.px, self.documents
        self._examples = self._examples or _examples()
        width = box.width - px(SCROLLBAR)
        left = max((width - px(MOST_WIDTH)) / 2, px(32))
        room = width - 2 * left - px(LEFT + 2 * GAP)
        columns = int(min(max((room + px(GAP)) // px(LEAST_CARD + GAP), 1), 4))
        card = (room + px(GAP)) / columns - px(GAP)
        pitch = card * PICTURE_SIZE[1] / PICTURE_SIZE[0] + px(34 + GAP)
        height = px(70) + ceil_div(len(self._examples), columns) * pitch
        top = max((box.height - height) / 2.5, 0)
        if surface.fresh(
            width, max(top + height, px(600)), documents.settings.recent, documents.is_open
        ):
            self.targets = {}
            self._draw_files(left, top + px(48))
            left += px(LEFT + 2 * GAP)
            surface.text((left, top + px(36)), "Examples", colors.MUTED, self.toolkit.theme.bold)
            for index, example in enumerate(self._examples):
                row, column = divmod(index, columns)
                x, y = left + column * (card + px(GAP)), top + px(56) + row * pitch
                self._draw_card(
                    example, Box(round(x), round(y), round(x + card), y + pitch - px(GAP))
                )
            self._outline = dpg.draw_rectangle(
                (0, 0),
                (0, 0),
                color=colors.ACCENT,
                thickness=2,
                rounding=px(4),
                parent=surface.item,
            )
        mouse = surface.mouse
        over = next((key for key, own in self.targets.items() if own.holds(mouse)), None)
        edges = self.targets[over] if over else (0, 0, 0, 0)
        dpg.configure_item(self._outline, pmin=edges[:2], pmax=edges[2:], show=bool(over))
        if isinstance(over, Path) and self.toolkit.input.clicked:
            documents.open(over)
        elif isinstance(over, str) and self.toolkit.input.clicked:
            self._actions[over]()
        return next((example for example in self._examples if example.path == over), None)

    def _draw_files(self, left: float, y: float) -> None:
        surface, px, theme = self.surface, self.toolkit.px, self.toolkit.theme
        right, pad = left + px(LEFT), px(12)
        surface.text((left, y), "Kernelwire", font=theme.title)
        surface.text((left, y + px(30)), "Wire kernels. Watch every dispatch.", colors.MUTED)
        y += px(62)
        buttons = [("New graph", "Ctrl+N"), ("Open…", "Ctrl+O")]
        if self.documents.is_open:
            buttons.append((BACK, "Ctrl+Shift+O"))
        for label, keys in buttons:
            self.targets[label] = Box(left, y, right, y + px(34))
            surface.box(self.targets[label], colors.NODE, round=4)
            surface.text((left + pad, y + px(17)), label)
            surface.text((right - pad, y + px(17)), keys, colors.FAINT, theme.small, align="right")
            y += px(42)
        recent = self.documents.settings.recent
        surface.text((left, y + px(22)), "Recent", colors.MUTED, theme.bold)
        y += px(40)
        if not recent:
            surface.text((left, y + px(10)), "Graphs that you save appear here.", colors.FAINT)
        for path in recent:
            self.targets[path] = Box(left - px(6), y, right, y + px(40))
            surface.text((left, y + px(12)), path.name, width=right - left)
            folder = str(path.parent)
            surface.text((left, y + px(29)), folder, colors.FAINT, theme.small, width=right - left)
            y += px(40)

    def _draw_card(self, example: Example, box: Box) -> None:
        surface, px, (left, top, right, bottom) = self.surface, self.toolkit.px, box
        self.targets[example.path] = box
        surface.box(box, colors.PANEL, round=4)
        if example.picture is not None:
            surface.picture(example.picture, (left, top, right, bottom - px(34)))
        surface.text((left + px(10), bottom - px(17)), example.title, width=right - left - px(20))
