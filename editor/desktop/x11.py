"""Linux's desktop, through the GLFW that Dear PyGui's library holds and exports."""

import ctypes
import os
import time
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_float, c_int, c_void_p
from pathlib import Path

from kernelwire.errors import DeviceError

from .base import Desktop, Drop
from .screen import Screen

GLFW_VISIBLE, GLFW_CONTEXT_VERSION_MAJOR = 0x20004, 0x22002
# Room for the title bar, at scale 1. A window's size leaves it out, and it cannot be known sooner.
TITLE_BAR = 40
HEADLESS = "`kernelwire run GRAPH` runs a graph without it."

DropCallback = ctypes.CFUNCTYPE(None, c_void_p, c_int, POINTER(c_char_p))


class X11(Desktop):
    wakes_on_input = True

    def __init__(self) -> None:
        super().__init__()
        self._glfw = _started_glfw()
        self._check_opengl()
        self.screen = self._main_screen() or self.screen
        # GLFW holds only its address.
        self._drop_callback = DropCallback(self._on_drop)

    def _check_opengl(self) -> None:
        """Try a hidden window like Dear PyGui's own."""
        glfw = self._glfw
        glfw.glfwWindowHint(GLFW_VISIBLE, False)
        glfw.glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3)
        if not (window := glfw.glfwCreateWindow(1, 1, b"", None, None)):
            reason = c_char_p()
            glfw.glfwGetError(byref(reason))
            raise DeviceError(
                f"the display {os.environ.get('DISPLAY')} has no OpenGL 3 "
                f"({(reason.value or b'').decode()}), and the editor needs that. Use an X server "
                f"with GLX, and install libgl1 and your GPU's driver. {HEADLESS}"
            )
        glfw.glfwDestroyWindow(c_void_p(window))
        glfw.glfwDefaultWindowHints()

    def _main_screen(self) -> Screen | None:
        """The scale is from the resource Xft.dpi, which desktops set."""
        if not (monitor := c_void_p(self._glfw.glfwGetPrimaryMonitor())):
            return None
        area, scale = [c_int() for _ in range(4)], c_float()
        self._glfw.glfwGetMonitorWorkarea(monitor, *map(byref, area))
        self._glfw.glfwGetMonitorContentScale(monitor, byref(scale), None)
        left, top, width, height = (length.value for length in area)
        bar = round(TITLE_BAR * scale.value)
        return Screen(left, top + bar, width, height - bar, max(scale.value, 1.0))

    def attach(self) -> None:
        super().attach()
        window = c_void_p(self._glfw.glfwGetCurrentContext())
        self._glfw.glfwSetDropCallback(window, self._drop_callback)

    def _on_drop(self, window: int, count: int, names: Sequence[bytes]) -> None:
        x, y = c_double(), c_double()
        self._glfw.glfwGetCursorPos(c_void_p(window), byref(x), byref(y))
        paths = tuple(Path(os.fsdecode(name)) for name in names[:count])
        self.drops.append(Drop(paths, (x.value, y.value)))

    def wait(self, seconds: float) -> bool:
        started = time.monotonic()
        self._glfw.glfwWaitEventsTimeout(c_double(seconds))
        return time.monotonic() - started < seconds * 0.9


def _started_glfw() -> ctypes.CDLL:
    """It keeps the display open: a server that loses its last client resets, and would refuse the
    window.
    """
    try:
        from dearpygui import _dearpygui
    except ImportError as error:
        raise DeviceError(f"the editor lacks a library ({error}). {HEADLESS}") from None
    glfw = ctypes.CDLL(_dearpygui.__file__)
    for name in ("glfwCreateWindow", "glfwGetCurrentContext", "glfwGetPrimaryMonitor"):
        getattr(glfw, name).restype = c_void_p
    if not glfw.glfwInit():
        display = os.environ.get("DISPLAY")
        cause = f"the display {display} cannot be opened" if display else "there is no display"
        raise DeviceError(f"{cause}, and the editor needs one. {HEADLESS}")
    return glfw
