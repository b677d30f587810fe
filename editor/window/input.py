"""The mouse and the keyboard, as they were in the last frame."""

import time
from typing import NamedTuple

import dearpygui.dearpygui as dpg

# Dear PyGui's constant for this key is left over from an older numbering.
_EQUALS = dpg.mvKey_Slash + 2
_KEYS = range(dpg.mvKey_Tab, dpg.mvKey_NumPadEqual + 1)
_NAMED = {
    "Enter": (dpg.mvKey_Return, dpg.mvKey_NumPadEnter),
    "Space": (dpg.mvKey_Spacebar,),
    "Backspace": (dpg.mvKey_Back,),
    "Plus": (_EQUALS, dpg.mvKey_Add),
    "Minus": (dpg.mvKey_Minus, dpg.mvKey_Subtract),
}
_MODIFIERS = {"Ctrl": dpg.mvKey_ModCtrl, "Shift": dpg.mvKey_ModShift, "Alt": dpg.mvKey_ModAlt}


class Chord(NamedTuple):
    modifiers: frozenset[str]
    keys: tuple[int, ...]

    @classmethod
    def parse(cls, text: str) -> "Chord":
        """A chord such as "Ctrl+Shift+S"."""
        *modifiers, key = text.split("+")
        return cls(frozenset(modifiers), _NAMED.get(key) or (getattr(dpg, f"mvKey_{key}"),))


class Input:
    """`last` is when anything was moved or held, and `typing` whether a field has the keys."""

    def __init__(self) -> None:
        self.position = self.moved = (0.0, 0.0)
        self.wheel = self._wheeled = 0.0
        self.clicked = self.double_clicked = self.down = self.typing = False
        self.modifiers = frozenset[str]()
        self.last = time.monotonic()
        self._held, self._pressed = set[int](), set[int]()
        self._was_typing = False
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
        self.clicked = dpg.is_mouse_button_clicked(dpg.mvMouseButton_Left)
        self.double_clicked = dpg.is_mouse_button_double_clicked(dpg.mvMouseButton_Left)
        self.modifiers = frozenset(name for name, key in _MODIFIERS.items() if dpg.is_key_down(key))
        held = set(filter(dpg.is_key_down, _KEYS))
        self._pressed, self._held = held - self._held, held
        # The key that leaves a field belongs to it too.
        typing = _field_is_active()
        self.typing, self._was_typing = typing or self._was_typing, typing
        if self._held or self.down or self.wheel or self.moved != (0, 0):
            self.last = time.monotonic()

    def pressed(self, chord: Chord | str, repeating: bool = False) -> bool:
        chord = Chord.parse(chord) if isinstance(chord, str) else chord
        if not self._held or chord.modifiers != self.modifiers:
            return False
        return any(dpg.is_key_pressed(k) if repeating else k in self._pressed for k in chord.keys)


def _field_is_active() -> bool:
    item = dpg.get_focused_item()
    return bool(item and dpg.does_item_exist(item) and dpg.get_item_state(item).get("active"))
