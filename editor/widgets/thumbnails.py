"""Drawing previews, and keeping the textures that they need."""

import dearpygui.dearpygui as dpg
import numpy as np

from .. import colors
from ..engine import Array
from ..model.geometry import Rect
from ..snapshot import Preview, Snapshot
from .theme import MONO_ASPECT, Theme


class TextureRegistry:
    """Static textures, since the other kinds upload on every frame and leak when deleted."""

    def __init__(self) -> None:
        self._registry = dpg.add_texture_registry()

    def add(self, pixels: Array) -> int:
        """A texture of H×W×4 bytes."""
        height, width, _ = pixels.shape
        # Dear PyGui reads past the end of anything but contiguous float32.
        values = np.multiply(pixels, np.float32(1 / 255), dtype=np.float32).ravel()
        return int(dpg.add_static_texture(width, height, values, parent=self._registry))


def fitted(width: float, height: float, box: Rect) -> Rect:
    """The largest box of these proportions in the middle of `box`: left, top, right, bottom."""
    left, top, right, bottom = box
    zoom = min((right - left) / width, (bottom - top) / height) / 2
    x, y = (left + right) / 2, (top + bottom) / 2
    return x - width * zoom, y - height * zoom, x + width * zoom, y + height * zoom


class Thumbnails:
    """Draws previews into drawlists. A picture is uploaded when it is first drawn."""

    def __init__(self, theme: Theme) -> None:
        self.textures = TextureRegistry()
        self._theme = theme
        self._kept: Snapshot | None = None
        self._uploaded: dict[Preview, int] = {}

    def keep(self, snapshot: Snapshot) -> None:
        """Free the textures of all other previews, once nothing draws them."""
        if snapshot is self._kept:
            return
        self._kept = snapshot
        for preview in self._uploaded.keys() - set(snapshot.previews.values()):
            dpg.delete_item(self._uploaded.pop(preview))

    def draw(self, preview: Preview, parent: int | str, box: Rect, zoom: float = 1.0) -> None:
        """Draw within (left, top, right, bottom). Text and lines are `zoom` times their size."""
        left, top, right, bottom = box
        data = preview.data
        if data is None:
            self._text(preview, parent, box, zoom)
        elif preview.kind == "queue":
            caption = int(13 * zoom)
            row = min((bottom - top - caption) / len(data), 16 * zoom)
            top = (top + bottom - caption - row * len(data)) / 2
            self._line(preview.text, parent, (left, top + row * len(data)), caption)
            for index, fill in enumerate(data.tolist()):
                y = top + row * index
                full = colors.WARNING if fill >= 1 else colors.GOOD
                for share, color in ((1.0, colors.FIELD), (fill, full)):
                    corner = left + (right - left) * share, y + row * 0.8
                    dpg.draw_rectangle(
                        (left, y), corner, fill=color, color=colors.CLEAR, parent=parent
                    )
        else:
            if preview not in self._uploaded:
                self._uploaded[preview] = self.textures.add(data)
            height, width, _ = data.shape
            place = fitted(width, height, box)
            # A texture repeats, so beyond the middle of its outer texels the far side would show.
            u, v = 0.5 / width, 0.5 / height
            part = {"uv_min": (u, v), "uv_max": (1 - u, 1 - v)}
            dpg.draw_image(self._uploaded[preview], place[:2], place[2:], parent=parent, **part)

    def _text(self, preview: Preview, parent: int | str, box: Rect, zoom: float) -> None:
        left, top, right, bottom = box
        lines = preview.text.splitlines() or [""]
        letters = max(*map(len, lines), 1)
        size = min(
            (26 if preview.kind == "number" else 15) * zoom,
            (right - left) / letters / MONO_ASPECT,
            (bottom - top) / len(lines),
        )
        # Each size is another set of glyphs to rasterise.
        size = int(size)
        x = (left + right - letters * size * MONO_ASPECT) / 2
        y = (top + bottom - len(lines) * size) / 2
        self._line(preview.text, parent, (x, y), size)

    def _line(self, text: str, parent: int | str, at: tuple[float, float], size: int) -> None:
        if size >= 5:
            item = dpg.draw_text(at, text, size=size, color=colors.TEXT, parent=parent)
            dpg.bind_item_font(item, self._theme.mono)
