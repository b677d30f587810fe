"""The editor's fonts and scale."""

from dataclasses import dataclass
from pathlib import Path

import dearpygui.dearpygui as dpg

ASSETS = Path(__file__).parents[1] / "assets"
# Heights of a line of text at scale 1, in pixels.
TEXT_SIZE, SMALL_SIZE, MONO_SIZE, TITLE_SIZE = 16, 14, 17, 30
# The width of a monospace letter, over the height of its line.
MONO_ASPECT = 600 / 1320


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
