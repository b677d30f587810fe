"""Showing a dialog, and the plain one that asks a question."""

from collections.abc import Callable, Mapping
from functools import partial

import dearpygui.dearpygui as dpg

from kernelwire.errors import KernelwireError

from .. import colors
from ..model.formatting import sentence, showable
from ..widgets.style import GAP
from ..widgets.toolkit import Toolkit, place

Action = Callable[[], object]
BUTTON_WIDTH, BUTTON_HEIGHT = 104, 28
# The height of the title, the buttons and the margins.
AROUND = 110


class Dialog:
    """A question. Enter chooses the first of `buttons`, and Escape closes it.

    An action that raises leaves the dialog open, with the reason.
    """

    # The most that it takes, at scale 1.
    size = 520, 640

    def __init__(self, title: str, text: str, buttons: Mapping[str, Action | None]) -> None:
        self.title, self.text, self.buttons = title, text, buttons

    def build(self, toolkit: Toolkit, body: int, width: int, height: int) -> int:
        """Fill the body, and give the height that was used. A long text scrolls."""
        text = showable(self.text)
        wrap = width - toolkit.px(14)
        region = toolkit.region(body, scrolls=True)
        needed = dpg.get_text_size(text, wrap_width=wrap, font=toolkit.theme.text)[1]
        height = min(int(needed) + toolkit.px(10), height)
        dpg.configure_item(region, width=width, height=height)
        dpg.add_text(text, wrap=wrap, color=colors.MUTED, parent=region)
        return height

    def update(self, dialogs: "Dialogs") -> None:
        """Called on every frame."""


class KeepOpen(Exception):
    """Raised by a button's action to keep the dialog open."""


class Dialogs:
    """Shows one dialog at a time, in a plain window that covers the rest.

    Dear PyGui's modal windows cannot follow one another.
    """

    def __init__(self, toolkit: Toolkit) -> None:
        self.toolkit = toolkit
        self.current: Dialog | None = None
        self.buttons: dict[str, int] = {}
        self._built: object = None
        self._remark = 0
        self._cover = dpg.add_window(
            no_title_bar=True, no_resize=True, no_move=True, no_scrollbar=True, show=False
        )
        dpg.bind_item_theme(self._cover, toolkit.styles.dim)

    def show(self, dialog: Dialog) -> None:
        self.current = dialog

    def tell(self, title: str, text: str) -> None:
        self.show(Dialog(title, text, {"OK": None}))

    def choose(self, action: Action | None) -> None:
        dialog = self.current
        try:
            if action:
                action()
        except KeepOpen:
            self.remark("")
        except KernelwireError as error:
            self.remark(str(error))
        else:
            self.current = None if self.current is dialog else self.current

    def remark(self, text: str) -> None:
        text = showable(sentence(text))
        dpg.configure_item(self._remark, default_value=text, show=bool(text))

    def update(self, width: int, height: int) -> None:
        dialog, input = self.current, self.toolkit.input
        if (key := (dialog, width, height, self.toolkit.theme.scale)) != self._built:
            self._built = key
            dpg.delete_item(self._cover, children_only=True)
            shown = {"pos": (0, 0), "width": width, "height": height, "show": bool(dialog)}
            dpg.configure_item(self._cover, **shown)
            if dialog:
                dpg.focus_item(self._cover)
                self._build(dialog, width, height)
        elif dialog and input.pressed("Escape"):
            self.current = None
        elif dialog:
            dialog.update(self)
            if self.current is dialog and input.pressed("Enter"):
                self.choose(next(iter(dialog.buttons.values())))

    def _build(self, dialog: Dialog, room_across: int, room_down: int) -> None:
        toolkit, px = self.toolkit, self.toolkit.px
        width = min(px(dialog.size[0]), room_across - px(30))
        inner, height = width - px(40), min(px(dialog.size[1]), room_down - px(70))
        card = toolkit.region(self._cover, padded=True)
        dpg.bind_item_theme(card, toolkit.styles.card)
        title = dpg.add_text(showable(dialog.title), wrap=inner, parent=card)
        dpg.bind_item_font(title, toolkit.theme.bold)
        height = dialog.build(toolkit, card, inner, height - px(AROUND)) + px(AROUND)
        left, top = (room_across - width) / 2, (room_down - height) / 2
        place(card, (left, top, left + width, top))
        dpg.configure_item(card, height=0, auto_resize_y=True)
        self._remark = dpg.add_text(color=colors.ERROR, wrap=inner, show=False, parent=card)
        dpg.add_spacer(height=px(2), parent=card)
        span = len(dialog.buttons) * px(BUTTON_WIDTH + GAP) - px(GAP)
        row = dpg.add_group(horizontal=True, indent=inner - span, parent=card)
        size = {"width": px(BUTTON_WIDTH), "height": px(BUTTON_HEIGHT)}
        self.buttons = {
            label: toolkit.button(row, label, partial(self.choose, action), "", **size)
            for label, action in reversed(list(dialog.buttons.items()))
        }
        dpg.bind_item_theme(self.buttons[next(iter(dialog.buttons))], toolkit.styles.lit)
