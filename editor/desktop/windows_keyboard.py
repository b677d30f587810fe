"""Windows' keyboard messages as keystrokes. It calls no Win32 itself, so any system can test it."""

import string
from collections import deque
from collections.abc import Callable

from .keyboard import Keystroke, chord_of

WM_KEYDOWN, WM_CHAR, WM_SYSKEYDOWN = 0x100, 0x102, 0x104
VK_SHIFT, VK_CONTROL, VK_MENU = 0x10, 0x11, 0x12
WAS_DOWN = 1 << 30
# Virtual keys, which follow the layout.
_KEYS = {
    **{ord(letter): letter for letter in string.ascii_uppercase + string.digits},
    **dict(enumerate(["Space", "PageUp", "PageDown", "End", "Home"], 0x20)),
    **dict(enumerate(["Left", "Up", "Right", "Down"], 0x25)),
    **dict(enumerate(["Plus", "Comma", "Minus", "Period", "Slash"], 0xBB)),
    **{0x6F + number: f"F{number}" for number in range(1, 13)},
    **{0x08: "Backspace", 0x09: "Tab", 0x0D: "Enter", 0x1B: "Escape"},
    **{0x2D: "Insert", 0x2E: "Delete", 0x6B: "Plus", 0x6D: "Minus", 0x6F: "Slash"},
}


class WindowsKeyboard:
    """`is_down` tells whether a virtual key was down at the time of the message."""

    def __init__(self, keys: deque[Keystroke], is_down: Callable[[int], bool]) -> None:
        self._keys, self._is_down = keys, is_down
        self._high_surrogate = ""

    def take(self, message: int, code: int, flags: int) -> None:
        if message not in (WM_KEYDOWN, WM_SYSKEYDOWN, WM_CHAR):
            return
        ctrl, shift, alt = map(self._is_down, (VK_CONTROL, VK_SHIFT, VK_MENU))
        if message != WM_CHAR:
            if code in _KEYS:
                chord = chord_of(_KEYS[code], ctrl=ctrl, shift=shift, alt=alt)
                self._keys.append(Keystroke(chord, is_repeat=bool(flags & WAS_DOWN)))
        elif 0xD800 <= code < 0xDC00:
            self._high_surrogate = chr(code)
        # Enter, Tab and Ctrl+Space type characters too. AltGr is reported as Ctrl with Alt.
        elif code >= 0x20 and code != 0x7F and (alt or not ctrl):
            units = (self._high_surrogate + chr(code)).encode("utf-16-le", "surrogatepass")
            self._high_surrogate = ""
            self._keys.append(Keystroke(text=units.decode("utf-16-le", "replace")))
