"""`Interaction`: the viewer's mouse and keys as the graph's `mouse` and `key` nodes."""

import dearpygui.dearpygui as dpg

from ..context import Context
from ..engine import KEYS
from .picture import PictureView

_NAMES = {
    "space": "Spacebar",
    "enter": "Return",
    "backspace": "Back",
    "shift": "ModShift",
    "ctrl": "ModCtrl",
    "alt": "ModAlt",
}
_CODES = {key: getattr(dpg, f"mvKey_{_NAMES.get(key, key.title())}") for key in KEYS}


class Interaction:
    """A click on the value gives the viewer the focus. Escape or a click elsewhere takes it."""

    def __init__(self, context: Context, picture: PictureView) -> None:
        self.context, self._picture = context, picture
        self._is_focused = False

    @property
    def has_keys(self) -> bool:
        """Whether keys go to the graph."""
        return self._is_focused and "key" in self.context.client.snapshot.reads

    @property
    def takes_key(self) -> bool:
        """Whether a key that is down is the graph's alone, and so no shortcut."""
        held = self._held() if self.has_keys else frozenset()
        return bool(held - {"shift", "alt"}) and "ctrl" not in held

    def _held(self) -> frozenset[str]:
        return frozenset(key for key, code in _CODES.items() if dpg.is_key_down(code))

    def update(self, region: int | None, keeps_focus: bool) -> None:
        """Call it once a frame, with the region of the view that is shown, if one is."""
        context, picture = self.context, self._picture
        input, client = context.toolkit.input, context.client
        if input.clicked:
            self._is_focused = region is not None and dpg.is_item_hovered(region)
        self._is_focused &= region is not None and not input.pressed("Escape")
        self._is_focused |= keeps_focus
        listens = self.has_keys and not (input.typing or context.dialogs.current)
        client.inputs.hold(self._held() if listens else frozenset())
        is_fed = region == picture.region and "mouse" in client.snapshot.reads
        client.inputs.point(picture.pointer if is_fed else None, is_fed and picture.is_touched)
