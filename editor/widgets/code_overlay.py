"""What the debugger adds to the code pane: the current line, breakpoints, counts and values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import dearpygui.dearpygui as dpg

from .. import colors
from ..colors import faded
from .code_grid import CodeGrid
from .surface import Surface

# Letters that the counts add to the gutter.
COUNT_COLUMNS = 7


class Count(NamedTuple):
    """How often a line ran, and the share of the threads that ran it."""

    text: str
    share: float


@dataclass(frozen=True)
class Overlay:
    """All by line, counted from 1. `calls` are the lines that wait for the current function."""

    current: int | None = None
    calls: frozenset[int] = frozenset()
    breakpoints: frozenset[int] = frozenset()
    counts: Mapping[int, Count] = field(default_factory=dict)
    values: Mapping[int, str] = field(default_factory=dict)


def paint_overlay(surface: Surface, grid: CodeGrid, overlay: Overlay) -> None:
    """Draw what goes beneath the text."""
    font, px, letter = surface.toolkit.theme.small, surface.toolkit.px, grid.letter
    for line in grid.lines:
        number, top, middle = line + 1, grid.y(line), grid.y(line) + grid.step / 2
        is_current = number == overlay.current
        if is_current or number in overlay.calls:
            tint = faded(colors.ACCENT, 0.26 if is_current else 0.1)
            surface.box((0, top, grid.width, top + grid.step), tint)
            x, half = grid.gutter - 1.5 * letter, grid.step / 4
            corners = (x, middle - half), (x + letter, middle), (x, middle + half)
            fill = colors.ACCENT if is_current else colors.CLEAR
            dpg.draw_triangle(*corners, fill=fill, color=colors.ACCENT, parent=surface.item)
        if number in overlay.breakpoints:
            at, style = ((grid.margin + 0.7) * letter, middle), {"color": colors.CLEAR}
            dpg.draw_circle(at, px(4.5), fill=colors.ERROR, parent=surface.item, **style)
        if count := overlay.counts.get(number):
            # Amber marks divergence: some threads ran the line, and others did not.
            color, right = colors.WARNING if count.share < 1 else colors.MUTED, grid.margin * letter
            bar = px(4), top + 1, px(4) + (right - px(8)) * count.share, top + grid.step - 1
            surface.box(bar, faded(color, 0.16))
            surface.text((right - px(7), middle), count.text, color, font, align="right")
        if text := overlay.values.get(number):
            x = max(grid.corner(grid.editor.buffer.line_end(line))[0] + 2 * letter, grid.gutter)
            if (room := grid.width - grid.bar_width - x) > px(30):
                color = colors.GOOD if is_current else faded(colors.GOOD, 0.7)
                surface.text((x, middle), text, color, font, width=room)
