"""The mouse and the keyboard, as they were in the last frame.

Keys come from the desktop's queue, so a chord keeps its modifiers however quick it was. A `reader`,
such as the code pane, takes all that it understands. The rest are shortcuts, one to a frame. Dear
PyGui feeds its own text fields over several frames, so while one is active its view of the keys is
used instead: otherwise Enter would overtake the letters before it.
"""

import re
import time
from collections.abc import Callable
from typing import NamedTuple

import dearpygui.dearpygui as dpg

from ..desktop import desktop
from ..desktop.keyboard import Keystroke

_KEYS = range(dpg.mvKey_Tab, dpg.mvKey_NumPadEqual + 1)
# The keys that dialogs and lists answer while a text field is active.
_FIELD_KEYS = {
    "Enter": (dpg.mvKey_Return, dpg.mvKey_NumPadEnter),
    "Escape": (dpg.mvKey_Escape,),
    "Up": (dpg.mvKey_Up,),
    "Down": (dpg.mvKey_Down,),
}
_MODIFIERS = {"Ctrl": dpg.mvKey_ModCtrl, "Shift": dpg.mvKey_ModShift, "Alt": dpg.mvKey_ModAlt}
# Chords that cannot be part of typing. Ctrl with Alt can: it is AltGr on Windows.
_NEVER_TEXT = re.compile(r"Ctrl\+(Shift\+)?\w+|(Shift\+)?(F\d+|Escape)")


class Chord(NamedTuple):
    modifiers: frozenset[str]
    key: str

    @classmethod
    def parse(cls, text: str) -> "Chord":
        """A chord such as "Ctrl+Shift+S"."""
        *modifiers, key = text.split("+")
        return cls(frozenset(modifiers), key)


class Input:
    """`last` is when anything was moved or held, and `typing` whether a field has the keys.

    `reader` tells whether it has used a keystroke. Any click takes the keys from it.
    """

    def __init__(self) -> None:
        self.position = self.moved = (0.0, 0.0)
        self.wheel = self._wheeled = 0.0
        self.clicked = self.double_clicked = self.any_clicked = self.down = self.typing = False
        self.modifiers = frozenset[str]()
        self.reader: Callable[[Keystroke], bool] | None = None
        self.last = time.monotonic()
        self.has_keys = self._was_typing = self._is_repeat = False
        self._held, self._was_held = set[int](), set[int]()
        self._queue = desktop().keys
        self._chord: Chord | None = None
        with dpg.handler_registry():
            dpg.add_mouse_wheel_handler(callback=self._on_wheel)

    def _on_wheel(self, _: int, notches: float) -> None:
        self._wheeled += notches

    def read(self) -> None:
        """Call it once a frame, after the callbacks."""
        (old_x, old_y), (x, y) = self.position, dpg.get_mouse_pos(local=False)
        self.position, self.moved = (x, y), (x - old_x, y - old_y)
        self.wheel, self._wheeled = self._wheeled, 0.0
        self.down = any(dpg.is_mouse_button_down(button) for button in range(3))
        self.any_clicked = any(dpg.is_mouse_button_clicked(button) for button in range(3))
        self.clicked = dpg.is_mouse_button_clicked(dpg.mvMouseButton_Left)
        self.double_clicked = dpg.is_mouse_button_double_clicked(dpg.mvMouseButton_Left)
        self.modifiers = frozenset(name for name, key in _MODIFIERS.items() if dpg.is_key_down(key))
        self._was_held, self._held = self._held, set(filter(dpg.is_key_down, _KEYS))
        self.has_keys = bool(self._queue or self._held)
        if self.has_keys or self.down or self.wheel or self.moved != (0, 0):
            self.last = time.monotonic()
        # The key that leaves a field belongs to it too.
        typing = _field_is_active()
        self.typing, self._was_typing = typing or self._was_typing, typing
        self._chord = None
        if self.any_clicked:
            # The keys wait for a frame, in which what was clicked may ask for them.
            self.reader = None
        elif self.typing and not self.reader:
            self._queue.clear()
        else:
            self._take_keys()

    def _take_keys(self) -> None:
        while self._queue and not self._chord:
            stroke = self._queue.popleft()
            if self.reader and (self.reader(stroke) or not _NEVER_TEXT.fullmatch(stroke.chord)):
                continue
            # Repeats that slow frames have let pile up would go on after the key is let go.
            is_backlog = stroke.is_repeat and stroke in self._queue
            if stroke.chord and not is_backlog:
                self._chord, self._is_repeat = Chord.parse(stroke.chord), stroke.is_repeat

    def pressed(self, chord: Chord | str, repeating: bool = False) -> bool:
        chord = Chord.parse(chord) if isinstance(chord, str) else chord
        if self.typing and not self.reader:
            keys = _FIELD_KEYS.get(chord.key, ()) if chord.modifiers == self.modifiers else ()
            return any(dpg.is_key_pressed(k) for k in keys if repeating or k not in self._was_held)
        return chord == self._chord and (repeating or not self._is_repeat)


def _field_is_active() -> bool:
    item = dpg.get_focused_item()
    return bool(item and dpg.does_item_exist(item) and dpg.get_item_state(item).get("active"))
