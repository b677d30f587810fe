"""The editor's colours, fonts and scale."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import dearpygui.dearpygui as dpg

Color: TypeAlias = tuple[int, int, int, int]

ASSETS = Path(__file__).parent / "assets"
# Heights of a line of text at scale 1, in pixels.
TEXT_SIZE, SMALL_SIZE, MONO_SIZE, TITLE_SIZE = 16, 14, 17, 30
# The width of a monospace letter, over the height of its line.
MONO_ASPECT = 600 / 1320


def _hex(code: int, alpha: int = 255) -> Color:
    return code >> 16, code >> 8 & 255, code & 255, alpha


# Surfaces, from the back to the front.
CANVAS = _hex(0x15171C)
GRID = _hex(0x23262E)
WELL = _hex(0x111317)
PANEL = _hex(0x1D2027)
NODE = _hex(0x272B34)
FIELD = _hex(0x343945)
FIELD_HOVER = _hex(0x404655)
BORDER = _hex(0x30343F)

TEXT = _hex(0xE4E7EE)
MUTED = _hex(0x9AA2B3)
FAINT = _hex(0x687083)

ACCENT = _hex(0x5B9DFF)
ACCENT_FILL = _hex(0x2F5FA8)
SELECTED = _hex(0xFFC266)
GOOD = _hex(0x5FD49A)
WARNING = _hex(0xF2B84B)
ERROR = _hex(0xFF6B6B)
ERROR_FILL = _hex(0x5A262C)
FUSED = _hex(0xB78CFF)
CLEAR = _hex(0, 0)

# For the lines of a plot, which for a picture's channels are red, green, blue and alpha.
SERIES = (_hex(0xFF7A7A), GOOD, ACCENT, MUTED, WARNING, FUSED)


def faded(color: Color, opacity: float) -> Color:
    return color[0], color[1], color[2], round(color[3] * opacity)


@dataclass
class Theme:
    """The fonts, as Dear PyGui items, and the scale of everything. Make it after the context.

    The fonts keep their ids when the scale changes.
    """

    scale: float = 1.0

    def __post_init__(self) -> None:
        faces = [
            ("Inter-Regular.otf", TEXT_SIZE),
            ("Inter-Regular.otf", SMALL_SIZE),
            ("Inter-SemiBold.otf", TEXT_SIZE),
            ("Inter-SemiBold.otf", TITLE_SIZE),
            ("JetBrainsMono-Regular.ttf", MONO_SIZE),
        ]
        with dpg.font_registry():
            self._sizes = {dpg.add_font(str(ASSETS / f), self.px(size)): size for f, size in faces}
        self.text, self.small, self.bold, self.title, self.mono = self._sizes
        dpg.bind_font(self.text)

    def px(self, length: float) -> int:
        """A length at scale 1, in whole pixels at this scale."""
        return round(length * self.scale)

    def rescale(self, scale: float) -> None:
        self.scale = scale
        for font, size in self._sizes.items():
            dpg.configure_item(font, size=self.px(size))
