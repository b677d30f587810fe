"""The popups: painting a list, and the one real text field, which floats where it is needed."""

import dearpygui.dearpygui as dpg

from .. import colors
from ..board.board import Board
from ..board.picker import ColorPicker
from ..board.popups import FOOT, MARGIN, Chooser, TextEntry
from ..colors import faded
from ..model.formatting import showable
from ..model.geometry import Box
from ..widgets.theme import SMALL_SIZE, TEXT_SIZE, Theme
from .pen import LARGE, SMALL, Pen


def paint_chooser(pen: Pen, chooser: Chooser) -> None:
    box = pen.unscaled(chooser.box)
    pen.box(box.grown(4).moved((0, 4)), colors.SHADOW, 11)
    pen.box(box, colors.POPUP, 7, colors.EDGE)
    if chooser.prompt:
        pen.box(pen.unscaled(chooser.search_box), colors.WELL, 5, faded(colors.ACCENT, 0.7))
    lines = {number: pen.unscaled(line) for number, line in chooser.shown().items()}
    labels = [chooser.items[number].label for number in lines]
    column = min(max([96, *(pen.metrics.width(label, LARGE) for label in labels)]), 170)
    for number, line in lines.items():
        item, current = chooser.items[number], number == chooser.index
        room = Box(line.left + 9, line.top, line.right - 9, line.bottom)
        if item.run is None:
            pen.text(item.label, room.moved((0, 2)), colors.ACCENT, SMALL, "bold")
            continue
        if current:
            pen.box(line, colors.ACCENT_FILL, 4)
        used = pen.text(item.label, room, colors.TEXT, LARGE, "bold" if item.chosen else "text")
        rest = room._replace(left=room.left + max(used, column) + 14)
        pen.text(item.detail, rest, faded(colors.TEXT, 0.85) if current else colors.MUTED, SMALL)
    if not lines:
        empty = pen.unscaled(chooser.search_box).moved((9, 34))
        pen.text("Nothing matches.", empty, colors.MUTED)
    elif len(chooser.items) > chooser.lines:
        track = Box.union(lines.values())
        step = track.height / len(chooser.items)
        thumb = Box.at((box.right - 5, track.top + step * chooser.first), 3, step * chooser.lines)
        pen.box(thumb, colors.FAINT, 1.5)
    if chooser.explains and chooser.current:
        foot = Box(box.left + 14, box.bottom - FOOT - MARGIN + 9, box.right - 14, box.bottom)
        pen.box(Box(box.left + 1, foot.top - 6, box.right - 1, foot.top - 5), colors.EDGE)
        wrapped = pen.metrics.wrapped(chooser.current.detail, foot.width - 6, SMALL, 2)
        pen.lines(wrapped, foot, colors.MUTED, SMALL, 16)


class PopupField:
    """Shows the text field for the board's popup, and passes on what is typed."""

    def __init__(self, board: Board, fonts: Theme) -> None:
        self._board, self._fonts = board, fonts
        self._serving: Chooser | TextEntry | ColorPicker | None = None
        self._field: int | None = None
        self._window: int = dpg.add_window(
            show=False,
            min_size=(1, 1),
            no_title_bar=True,
            no_resize=True,
            no_move=True,
            no_scrollbar=True,
            no_background=True,
            no_saved_settings=True,
        )
        with dpg.theme() as bare, dpg.theme_component(dpg.mvAll):
            dpg.add_theme_style(dpg.mvStyleVar_WindowPadding, 0, 0)
            dpg.add_theme_style(dpg.mvStyleVar_WindowBorderSize, 0)
            dpg.add_theme_style(dpg.mvStyleVar_FrameBorderSize, 0)
            dpg.add_theme_color(dpg.mvThemeCol_FrameBg, colors.CLEAR)
            self._padding = dpg.add_theme_style(dpg.mvStyleVar_FramePadding, 6, 3)
        dpg.bind_item_theme(self._window, bare)

    @property
    def ready(self) -> bool:
        """Whether keys now reach the field. Focus takes a frame or two to arrive."""
        return self._field is not None and bool(dpg.is_item_active(self._field))

    def read(self) -> None:
        board, popup = self._board, self._board.popup
        if popup is None or popup is not self._serving:
            return
        multiline = isinstance(popup, TextEntry) and popup.multiline
        if dpg.is_key_pressed(dpg.mvKey_Escape):
            # Escape ends a note and keeps it, since Enter is a new line there.
            if multiline:
                board.accept()
            elif isinstance(popup, ColorPicker):
                board.state.cancel_gesture(popup)
            board.popup = None
            return
        if self._field is not None and (text := dpg.get_value(self._field)) != popup.text:
            if isinstance(popup, Chooser):
                popup.search(text)
            elif isinstance(popup, TextEntry):
                popup.text, popup.problem = text, ""
        entered = dpg.is_key_pressed(dpg.mvKey_Return) or dpg.is_key_pressed(dpg.mvKey_NumPadEnter)
        if entered and (not multiline or dpg.is_key_down(dpg.mvKey_ModCtrl)):
            board.accept()
        elif isinstance(popup, Chooser):
            for key, lines in ((dpg.mvKey_Down, 1), (dpg.mvKey_Up, -1)):
                if dpg.is_key_pressed(key):
                    popup.step(lines)

    def show(self, corner: tuple[float, float]) -> None:
        """`corner` is where the canvas is in the window."""
        popup = self._board.popup
        if popup is not self._serving:
            self._serving, self._field = popup, None
            # A field that is active ignores a new value, so each popup gets a new one.
            dpg.delete_item(self._window, children_only=True)
            wanted = popup is not None and popup.is_typed
            dpg.configure_item(self._window, show=wanted)
            if isinstance(popup, Chooser | TextEntry) and wanted:
                self._open(popup, corner)
        if self._field is not None and not self.ready:
            dpg.focus_item(self._field)

    def _open(self, popup: Chooser | TextEntry, corner: tuple[float, float]) -> None:
        is_entry, px = isinstance(popup, TextEntry), self._fonts.px
        box = (popup.box if isinstance(popup, TextEntry) else popup.search_box).moved(corner)
        left, top, width, height = map(round, (*box.corner, box.width, box.height))
        multiline = isinstance(popup, TextEntry) and popup.multiline
        size = SMALL_SIZE if is_entry and not multiline else TEXT_SIZE
        dpg.set_value(self._padding, [px(7), px(8) if multiline else (height - px(size)) // 2])
        dpg.configure_item(self._window, pos=(left, top), width=width, height=height)
        self._field = dpg.add_input_text(
            parent=self._window,
            default_value=showable(popup.text),
            hint=popup.prompt if isinstance(popup, Chooser) else "",
            width=width,
            height=height,
            multiline=multiline,
            auto_select_all=not multiline,
        )
        if size == SMALL_SIZE:
            dpg.bind_item_font(self._field, self._fonts.small)
