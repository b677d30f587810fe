"""The display, asked about before Dear PyGui is, which aborts the process if there is none."""

import ctypes
import os
import sys
from functools import cache

from kernelwire.errors import DeviceError


@cache
def screen_size() -> tuple[int, int]:
    """Pixels across and down. It raises if there is no display."""
    if sys.platform != "linux":
        return 1536, 864
    try:
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        # It stays open: a server that loses its last client resets, and would refuse the window.
        display = ctypes.c_void_p(x11.XOpenDisplay(None))
    except OSError:
        display = ctypes.c_void_p()
    if not display:
        name = os.environ.get("DISPLAY")
        cause = f"the display {name} cannot be opened" if name else "there is no display"
        raise DeviceError(
            f"{cause}, and the editor needs one. `kernelwire run GRAPH` runs a graph without it."
        )
    height = int(x11.XDisplayHeight(display, 0))
    # Monitors side by side are one wide screen to X.
    return min(int(x11.XDisplayWidth(display, 0)), height * 2), height
