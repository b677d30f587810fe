"""Windows' desktop, through Win32. Dear PyGui's window there is a plain one, with no GLFW."""

import ctypes
import locale
import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from ctypes import byref, c_int, c_ssize_t
from ctypes.wintypes import BOOL, HANDLE, HWND, LPARAM, MSG, POINT, RECT, WPARAM
from pathlib import Path

from ..engine import SHADER_SUFFIXES
from .base import Desktop, Drop
from .screen import Screen
from .windows_keyboard import WindowsKeyboard

assert sys.platform == "win32"

SPI_GETWORKAREA, WH_GETMESSAGE, PM_REMOVE = 0x30, 3, 1
WM_SETTEXT, WM_DROPFILES = 0xC, 0x233
QS_ALLINPUT, QS_TIMER, MWMO_INPUTAVAILABLE, WAIT_OBJECT_0 = 0x4FF, 0x10, 4, 0
# Seconds between the system's clock ticks, up to which it rounds a wait for messages.
TICK = 1 / 64

MessageHook = ctypes.WINFUNCTYPE(c_ssize_t, c_int, WPARAM, LPARAM)
WindowVisitor = ctypes.WINFUNCTYPE(BOOL, HWND, LPARAM)
user32, shell32 = ctypes.WinDLL("user32"), ctypes.WinDLL("shell32")
user32.CallNextHookEx.argtypes = HANDLE, c_int, WPARAM, LPARAM
user32.CallNextHookEx.restype = c_ssize_t


class Windows(Desktop):
    wakes_on_input = True

    def __init__(self) -> None:
        super().__init__()
        # Dear PyGui hands the C library its fonts' paths in UTF-8.
        locale.setlocale(locale.LC_CTYPE, ".UTF-8")
        # Otherwise Windows reports 96 DPI, and stretches the window's pixels. It still does so on
        # a second monitor whose DPI is not the main one's.
        user32.SetProcessDPIAware()
        area = RECT()
        user32.SystemParametersInfoW(SPI_GETWORKAREA, 0, byref(area), 0)
        width, height = area.right - area.left, area.bottom - area.top
        self.screen = Screen(area.left, area.top, width, height, user32.GetDpiForSystem() / 96)
        self.window = HWND()
        self._messages = WindowsKeyboard(
            self.keys, lambda key: user32.GetKeyState(key) & 0x8000 > 0
        )
        # Windows holds only its address.
        self._hook = MessageHook(self._on_message)

    def attach(self) -> None:
        def visit(window: int, _: int) -> bool:
            if user32.IsWindowVisible(HWND(window)):
                self.window = HWND(window)
            return not self.window

        thread = ctypes.WinDLL("kernel32").GetCurrentThreadId()
        user32.EnumThreadWindows(thread, WindowVisitor(visit), LPARAM(0))
        # Dear PyGui takes every message from the queue, and a hook sees each on its way out.
        user32.SetWindowsHookExW(WH_GETMESSAGE, self._hook, None, thread)
        shell32.DragAcceptFiles(self.window, True)

    def _on_message(self, code: int, removal: int, address: int) -> int:
        if code >= 0 and removal & PM_REMOVE:
            message = MSG.from_address(address)
            if message.message == WM_DROPFILES:
                self.drops.append(_taken(HANDLE(message.wParam)))
            # The hook is a Unicode one, so it sees characters before the code page does.
            self._messages.take(message.message, message.wParam, message.lParam)
        return int(user32.CallNextHookEx(None, code, removal, address))

    def set_title(self, title: str) -> None:
        # The window is an ANSI one, so even SetWindowTextW would pass through the code page.
        user32.DefWindowProcW(self.window, WM_SETTEXT, WPARAM(0), title)

    def wait(self, seconds: float) -> bool:
        if seconds < TICK:
            time.sleep(seconds)
            seconds = 0
        # The system's own timers tick on an idle window, and are no input.
        ended_by = user32.MsgWaitForMultipleObjectsEx(
            0, None, round(seconds * 1000), QS_ALLINPUT & ~QS_TIMER, MWMO_INPUTAVAILABLE
        )
        return bool(ended_by == WAIT_OBJECT_0)

    def edit_file(self, path: Path, command: str | None) -> None:
        # A graph may name any file as its shader, and to open a script or a program is to run it.
        if not command and path.suffix.lower() in SHADER_SUFFIXES:
            with suppress(OSError):
                os.startfile(path)
                return
        subprocess.Popen(command_line(command or "notepad", path))


def command_line(command: str, path: Path) -> str:
    """The command may be a program's path alone, with spaces and no quotes, and its program a
    script such as code.cmd, for which an unquoted & in the file's name would start another command.
    """
    words = [command] if shutil.which(command) else shlex.split(command, posix=False)
    program, *options = (word.strip('"') for word in words)
    return f'{subprocess.list2cmdline([shutil.which(program) or program, *options])} "{path}"'


def _taken(drop: HANDLE) -> Drop:
    """What a WM_DROPFILES message holds, whose memory is then freed."""
    paths, point = [], POINT()
    for index in range(shell32.DragQueryFileW(drop, -1, None, 0)):
        name = ctypes.create_unicode_buffer(shell32.DragQueryFileW(drop, index, None, 0) + 1)
        shell32.DragQueryFileW(drop, index, name, len(name))
        paths.append(Path(name.value))
    shell32.DragQueryPoint(drop, byref(point))
    shell32.DragFinish(drop)
    return Drop(tuple(paths), (point.x, point.y))
