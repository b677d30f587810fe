"""The system's clipboard."""

import ctypes
import sys

import dearpygui.dearpygui as dpg
from dearpygui import _dearpygui

WINDOWS_TEXT = 13


def read() -> str:
    """The clipboard's text, read from the system: Dear PyGui aborts when it holds none."""
    if sys.platform == "win32":
        has_text = ctypes.windll.user32.IsClipboardFormatAvailable(WINDOWS_TEXT)
        return str(dpg.get_clipboard_text()) if has_text else ""
    from_glfw = ctypes.CDLL(_dearpygui.__file__).glfwGetClipboardString
    from_glfw.restype = ctypes.c_char_p
    return bytes(from_glfw(None) or b"").decode(errors="replace")


def write(text: str) -> None:
    dpg.set_clipboard_text(text)
