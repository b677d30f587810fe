"""The theme as Dear PyGui's widgets take it."""

from collections.abc import Mapping
from typing import TypeAlias

import dearpygui.dearpygui as dpg

from .. import colors
from ..colors import Color, faded
from .theme import Theme

Sizes: TypeAlias = Mapping[str, tuple[float, ...]]

# At scale 1: a widget's height, the space between widgets, and that around a panel's contents.
FIELD, GAP, MARGIN = 24, 6, 10
TOP_BAR, SCROLLBAR = 36, 11

_COLORS = {
    "Text": colors.TEXT,
    "TextDisabled": colors.FAINT,
    # Filling is the cost of a frame with no GPU, so only what shows is filled, and only once.
    "WindowBg": colors.CLEAR,
    "ChildBg": colors.CLEAR,
    "MenuBarBg": colors.PANEL,
    "PopupBg": colors.NODE,
    "Border": colors.FIELD_HOVER,
    "BorderShadow": colors.CLEAR,
    "Separator": colors.FIELD_HOVER,
    "FrameBg": colors.NODE,
    "FrameBgHovered": colors.FIELD,
    "FrameBgActive": colors.FIELD,
    "Button": colors.FIELD,
    "ButtonHovered": colors.FIELD_HOVER,
    "ButtonActive": colors.ACCENT_FILL,
    "Header": colors.FIELD,
    "HeaderHovered": colors.ACCENT_FILL,
    "HeaderActive": colors.ACCENT_FILL,
    "CheckMark": colors.ACCENT,
    "SliderGrab": faded(colors.ACCENT, 0.6),
    "SliderGrabActive": faded(colors.ACCENT, 0.8),
    "ScrollbarBg": colors.CLEAR,
    "ScrollbarGrab": colors.FIELD,
    "ScrollbarGrabHovered": colors.FIELD_HOVER,
    "ScrollbarGrabActive": colors.FAINT,
    "TextSelectedBg": faded(colors.ACCENT, 0.35),
    "InputTextCursor": colors.TEXT,
    "NavCursor": colors.CLEAR,
}
_SIZES: Sizes = {
    "WindowPadding": (MARGIN, 8),
    "FramePadding": (8, 4),
    "ItemSpacing": (GAP, GAP),
    "WindowBorderSize": (0,),
    "WindowRounding": (0,),
    "ChildRounding": (0,),
    "FrameRounding": (4,),
    "GrabRounding": (3,),
    "GrabMinSize": (10,),
    "PopupRounding": (6,),
    "ScrollbarSize": (SCROLLBAR,),
}
_PLOT_COLORS = {
    "FrameBg": colors.CLEAR,
    "PlotBg": colors.WELL,
    "PlotBorder": colors.CLEAR,
    "AxisText": colors.MUTED,
    "AxisGrid": colors.BORDER,
    "LegendBg": faded(colors.PANEL, 0.8),
    "LegendBorder": colors.CLEAR,
}


class Styles:
    """Themes to bind to items. Their sizes follow the scale."""

    def __init__(self, theme: Theme) -> None:
        self._theme, self._sized = theme, dict[int, tuple[float, ...]]()
        whole = self._make(_COLORS, _SIZES)
        with dpg.theme_component(dpg.mvAll, parent=whole):
            for name, color in _PLOT_COLORS.items():
                plot_color = getattr(dpg, f"mvPlotCol_{name}")
                dpg.add_theme_color(plot_color, color, category=dpg.mvThemeCat_Plots)
        with dpg.theme_component(dpg.mvButton, enabled_state=False, parent=whole):
            dpg.add_theme_color(dpg.mvThemeCol_Text, colors.FAINT)
            for name in ("Button", "ButtonHovered", "ButtonActive"):
                dpg.add_theme_color(getattr(dpg, f"mvThemeCol_{name}"), colors.NODE)
        dpg.bind_theme(whole)
        self.menus = self._make(
            {"ChildBg": colors.PANEL}, {"FramePadding": (8, 10), "ItemSpacing": (10, 8)}
        )
        self.well = self._make({"ChildBg": colors.WELL})
        self.panel = self._make({"ChildBg": colors.PANEL})
        self.canvas = self._make({"ChildBg": colors.CANVAS})
        self.clear = self._make({"ChildBg": colors.CLEAR})
        self.dim = self._make({"WindowBg": (0, 0, 0, 150)})
        self.card = self._make(
            {"ChildBg": colors.PANEL}, {"ChildRounding": (10,), "WindowPadding": (20, 16)}
        )
        self.popup = self._make(
            {"WindowBg": colors.NODE}, {"WindowRounding": (6,), "WindowBorderSize": (1,)}
        )
        self.lit = self._button(colors.ACCENT_FILL, faded(colors.ACCENT, 0.7))
        self.alarm = self._button(colors.ERROR_FILL, faded(colors.ERROR, 0.6))
        self.invalid = self._make(
            dict.fromkeys(("FrameBg", "FrameBgHovered", "FrameBgActive"), colors.ERROR_FILL)
            | {"Border": colors.ERROR},
            {"FrameBorderSize": (1,)},
        )
        self.series = [self._line(color) for color in (*colors.SERIES, colors.ACCENT)]

    def rescale(self) -> None:
        for item, sizes in self._sized.items():
            dpg.set_value(item, [*map(self._theme.px, sizes), -1][:2])

    def _button(self, color: Color, hovered: Color) -> int:
        return self._make({"Button": color, "ButtonHovered": hovered})

    def _line(self, color: Color) -> int:
        with dpg.theme() as made, dpg.theme_component(dpg.mvAll):
            marks = dpg.mvPlotCol_MarkerFill, dpg.mvPlotCol_MarkerOutline
            for part in (dpg.mvPlotCol_Line, *marks):
                dpg.add_theme_color(part, color, category=dpg.mvThemeCat_Plots)
            dpg.add_theme_color(
                dpg.mvPlotCol_Fill, faded(color, 0.5), category=dpg.mvThemeCat_Plots
            )
            weight = dpg.add_theme_style(
                dpg.mvPlotStyleVar_LineWeight, self._theme.px(1), category=dpg.mvThemeCat_Plots
            )
            self._sized[weight] = (1,)
        return int(made)

    def _make(self, tints: Mapping[str, Color], sizes: Sizes | None = None) -> int:
        with dpg.theme() as made, dpg.theme_component(dpg.mvAll):
            for name, color in tints.items():
                dpg.add_theme_color(getattr(dpg, f"mvThemeCol_{name}"), color)
            for name, lengths in (sizes or {}).items():
                style = getattr(dpg, f"mvStyleVar_{name}")
                self._sized[dpg.add_theme_style(style, *map(self._theme.px, lengths))] = lengths
        return int(made)
