"""What the editor needs from the system and Dear PyGui does not offer.

That is the screen's size and DPI, dropped files, a wait for input that times out, keystrokes, and
starting the user's text editor. `Desktop` does without the first three, and each system's subclass
adds them.
"""

import sys
from functools import cache

from .base import Desktop

__all__ = ["Desktop", "desktop"]


@cache
def desktop() -> Desktop:
    """This system's. Call it before Dear PyGui, which aborts if it can have no window."""
    if sys.platform == "win32":
        from .windows import Windows

        return Windows()
    if sys.platform == "linux":
        from .x11 import X11

        return X11()
    return Desktop()
