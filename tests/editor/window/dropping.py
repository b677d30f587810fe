"""Dropping files on a window as a file manager does, in each system's own protocol."""

import ctypes
import struct
import time
from ctypes import c_long

SELECTION_REQUEST, SELECTION_NOTIFY, CLIENT_MESSAGE = 30, 31, 33
WM_DROPFILES = 0x233


def drop_on_x11(display, window, paths, pixel):
    """Be the source of an XDND drag that ends at a pixel of the screen, where the pointer is."""
    x11 = ctypes.CDLL("libX11.so.6")
    for name in ("XOpenDisplay", "XInternAtom", "XDefaultRootWindow", "XCreateSimpleWindow"):
        getattr(x11, name).restype = c_long
    server = c_long(x11.XOpenDisplay(display.encode()))

    def call(name, *arguments):
        words = (c_long(one) if isinstance(one, int) else one for one in arguments)
        return getattr(x11, name)(server, *words)

    def atom(name):
        return call("XInternAtom", name.encode(), 0)

    def send(to, kind, *fields):
        call("XSendEvent", to, 0, 0, (c_long * 24)(kind, 0, 0, 0, *fields))
        call("XFlush")

    def say(name, *words):
        send(window, CLIENT_MESSAGE, window, atom(name), 32, source, *words)

    def answer_until(name):
        event, deadline = (c_long * 24)(), time.monotonic() + 90
        while True:
            while not call("XPending"):
                assert time.monotonic() < deadline, f"no {name} came"
                time.sleep(0.02)
            call("XNextEvent", event)
            kind = event[0] & 0xFF
            if kind == CLIENT_MESSAGE and event[5] == atom(name):
                return
            if kind == SELECTION_REQUEST:
                asker, _, form, slot, _ = request = event[5:10]
                call("XChangeProperty", asker, slot, form, 8, 0, text, len(text))
                send(asker, SELECTION_NOTIFY, *request)

    text = "".join(f"{path.as_uri()}\r\n" for path in paths).encode()
    source = call("XCreateSimpleWindow", call("XDefaultRootWindow"), 0, 0, 1, 1, 0, 0, 0)
    call("XSetSelectionOwner", atom("XdndSelection"), source, 0)
    say("XdndEnter", 4 << 24, atom("text/uri-list"))
    say("XdndPosition", 0, pixel[0] << 16 | pixel[1], 0, atom("XdndActionCopy"))
    answer_until("XdndStatus")
    say("XdndDrop")
    answer_until("XdndFinished")
    call("XCloseDisplay")


def drop_on_windows(window, paths, pixel):
    """Post what Explorer does. It hands over memory, so it runs in the window's process."""
    kernel32 = ctypes.WinDLL("kernel32")
    kernel32.GlobalAlloc.restype = ctypes.c_void_p
    # A DROPFILES: where the names start, the point, whether that is on the frame, and UTF-16.
    data = struct.pack("5i", 20, *pixel, False, True) + "\0".join([*paths, "\0"]).encode("utf-16le")
    memory = ctypes.c_void_p(kernel32.GlobalAlloc(0, len(data)))
    ctypes.memmove(memory, data, len(data))
    assert ctypes.WinDLL("user32").PostMessageA(window, WM_DROPFILES, memory, None)
