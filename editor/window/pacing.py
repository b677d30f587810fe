"""Waiting between frames, so that an idle window costs next to nothing."""

import ctypes
import time
from collections.abc import Callable

from dearpygui import _dearpygui

# Seconds between frames while the user is at work, while only the GPU is, and while neither is.
BRISK, BUSY, IDLE = 1 / 60, 1 / 15, 1.0
# Often enough for a caret to blink.
TYPING = 0.2
# How long after the last input the user counts as at work: long enough for a tooltip to appear.
ATTENTION = 0.8


class Pacer:
    def __init__(self) -> None:
        # Dear PyGui can wait for input only for ever. The GLFW inside it takes a timeout, and
        # where that is not exported, frames are the only way to notice input.
        self._wait = getattr(ctypes.CDLL(_dearpygui.__file__), "glfwWaitEventsTimeout", None)
        self._frame = time.monotonic()

    def rest(self, period: float, has_news: Callable[[], bool], steady: bool) -> bool:
        """Wait until `period` after the last frame, or for news or input. True if input came.

        While `steady`, news does not bring a frame sooner than a screen could show it.
        """
        time.sleep(max(self._frame + BRISK * steady - time.monotonic(), 0))
        end, roused = self._frame + (period if self._wait else min(period, BUSY)), False
        piece = 0.1 if period > BUSY else 0.003
        while (now := time.monotonic()) < end and not has_news():
            seconds = min(piece, end - now)
            if self._wait is None or period == BRISK:
                time.sleep(seconds)
                continue
            self._wait(ctypes.c_double(seconds))
            if roused := time.monotonic() - now < seconds * 0.9:
                break
        self._frame = time.monotonic()
        return roused
