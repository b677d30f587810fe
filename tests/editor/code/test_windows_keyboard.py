from collections import deque

from kernelwire.editor.desktop.keyboard import Keystroke
from kernelwire.editor.desktop.windows_keyboard import (
    VK_CONTROL,
    VK_MENU,
    VK_SHIFT,
    WAS_DOWN,
    WM_CHAR,
    WM_KEYDOWN,
    WindowsKeyboard,
)


def strokes(held, key, *characters, flags=0):
    keys = deque()
    keyboard = WindowsKeyboard(keys, held.__contains__)
    keyboard.take(WM_KEYDOWN, key, flags)
    for code in characters:
        keyboard.take(WM_CHAR, code, flags)
    return list(keys)


def test_a_key_gives_its_chord_and_then_its_text():
    assert strokes({VK_SHIFT}, ord("A"), ord("Ф")) == [Keystroke("Shift+A"), Keystroke(text="Ф")]
    assert strokes({VK_CONTROL, VK_MENU}, ord("Q"), ord("@"))[1] == Keystroke(text="@")
    assert strokes(set(), 0xE7, 0xD835, 0xDF0B) == [Keystroke(text="\U0001d70b")]


def test_control_characters_are_not_text():
    assert strokes(set(), 0x0D, 0x0D, flags=WAS_DOWN) == [Keystroke("Enter", is_repeat=True)]
    assert strokes({VK_CONTROL}, 0x20, 0x20) == [Keystroke("Ctrl+Space")]
    assert strokes({VK_CONTROL}, 0x08, 0x7F) == [Keystroke("Ctrl+Backspace")]
