"""Keys as the system reports them: in order, each with the modifiers that were held at the time.

Dear PyGui tells only which keys are down during a frame, and nothing of what they type.
"""

import ctypes
import string
from collections import deque
from ctypes import c_char_p, c_int, c_uint, c_void_p
from dataclasses import dataclass

# In the order in which a chord names them.
MODIFIERS = "Ctrl", "Shift", "Alt"
# The names of keys by what they type. Such a key has its name wherever the layout puts it.
NAMES = {letter: letter.upper() for letter in string.ascii_lowercase} | {
    "/": "Slash",
    ".": "Period",
    ",": "Comma",
    "-": "Minus",
    "+": "Plus",
    "=": "Plus",
}


@dataclass(frozen=True)
class Keystroke:
    """Either a `chord` such as "Ctrl+Shift+S", or the `text` that keys have typed."""

    chord: str = ""
    text: str = ""
    is_repeat: bool = False


def chord_of(key: str, *, ctrl: object, shift: object, alt: object) -> str:
    held = (name for name, down in zip(MODIFIERS, (ctrl, shift, alt), strict=True) if down)
    return "+".join([*held, key])


_RELEASE, _REPEAT, _SHIFT, _CONTROL, _ALT, _SUPER = 0, 2, 1, 2, 4, 8
_CONTROL_KEYS = (
    "Escape Enter Tab Backspace Insert Delete Right Left Down Up PageUp PageDown Home End"
)
# GLFW numbers keys by their place on an American keyboard.
_GLFW_KEYS = {
    **{ord(letter.upper()): name for letter, name in NAMES.items()},
    **{ord(digit): digit for digit in string.digits},
    **dict(enumerate(_CONTROL_KEYS.split(), 256)),
    **{289 + number: f"F{number}" for number in range(1, 13)},
    **{32: "Space", 331: "Slash", 333: "Minus", 334: "Plus", 335: "Enter"},
}
_KeyCallback = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_int, c_int, c_int)
_CharCallback = ctypes.CFUNCTYPE(None, c_void_p, c_uint)


class GlfwKeyboard:
    """Adds the keys of Dear PyGui's window to `keys`, and passes them on to its own callbacks."""

    def __init__(self, keys: deque[Keystroke]) -> None:
        from dearpygui import _dearpygui

        self._keys, self._glfw = keys, (glfw := ctypes.CDLL(_dearpygui.__file__))
        glfw.glfwGetCurrentContext.restype, glfw.glfwGetKeyName.restype = c_void_p, c_char_p
        glfw.glfwSetKeyCallback.restype = _KeyCallback
        glfw.glfwSetCharCallback.restype = _CharCallback
        window = c_void_p(glfw.glfwGetCurrentContext())
        # GLFW holds only their addresses.
        self._callbacks = _KeyCallback(self._on_key), _CharCallback(self._on_char)
        self._pass_key = glfw.glfwSetKeyCallback(window, self._callbacks[0])
        self._pass_char = glfw.glfwSetCharCallback(window, self._callbacks[1])

    def _on_key(self, window: int, key: int, scancode: int, action: int, held: int) -> None:
        self._pass_key(window, key, scancode, action, held)
        if action == _RELEASE or held & _SUPER:
            return
        name = _GLFW_KEYS.get(key, "")
        # Digits keep their places, and so do the letters of a layout that is not Latin.
        if 32 < key < 256 and not name.isdigit():
            typed = (self._glfw.glfwGetKeyName(key, scancode) or b"").decode(errors="replace")
            name = NAMES.get(typed.lower(), name)
        if name:
            chord = chord_of(name, ctrl=held & _CONTROL, shift=held & _SHIFT, alt=held & _ALT)
            self._keys.append(Keystroke(chord, is_repeat=action == _REPEAT))

    def _on_char(self, window: int, code: int) -> None:
        self._pass_char(window, code)
        self._keys.append(Keystroke(text=chr(code)))
