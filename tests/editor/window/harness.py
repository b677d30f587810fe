"""The real editor under Xvfb, worked with xdotool."""

import ctypes
import json
import os
import subprocess
from contextlib import contextmanager

import numpy as np
from PIL import ImageGrab

from tests.editor.window.remote import PATIENCE, Remote


@contextmanager
def display(size=(1280, 720), options=()):
    """A new X server, as the value for DISPLAY."""
    read, write = os.pipe()
    screen = ["-screen", "0", f"{size[0]}x{size[1]}x24"]
    # Without key repeat, a key held through a slow frame is still one press.
    command = ["Xvfb", "-displayfd", str(write), "-nolisten", "tcp", "-noreset", "-r", *screen]
    server = subprocess.Popen([*command, *options], pass_fds=[write], stderr=subprocess.DEVNULL)
    os.close(write)
    try:
        with os.fdopen(read) as number:
            yield f":{int(number.readline())}"
    finally:
        server.terminate()
        server.wait()


def write_graph(path, nodes, **more):
    path.write_text(json.dumps({"kernelwire": 1, "nodes": nodes, **more}))
    return path


class Editor(Remote):
    """A place is (x, y), or an expression for it as driver.py evaluates it."""

    def __init__(self, display, folder, *arguments, environment=None):
        self.display = display
        super().__init__(folder, *arguments, environment={"DISPLAY": display} | (environment or {}))
        self.window = self.xdotool("search", "--sync", "--pid", self.process.pid).split()[-1]
        self.focus()

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        done = subprocess.run(command, env=self._environment, capture_output=True, timeout=PATIENCE)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def focus(self):
        """Raise the window to fill the screen, and give it the keys."""
        size = self.xdotool("getdisplaygeometry").split()
        for words in (("windowmove", 0, 0), ("windowsize", *size), ("windowraise",)):
            self.xdotool(words[0], self.window, *words[1:])
        self.xdotool("windowfocus", "--sync", self.window)
        self.until(f"app.layout.boxes['status'][2:] == ({size[0]}, {size[1]})")

    def move(self, place):
        x, y = map(round, self.ask(place) if isinstance(place, str) else place)
        self.xdotool("mousemove", x, y)
        self.frames(3)
        return x, y

    def click(self, place, button=1, times=1):
        self.move(place)
        self.xdotool("click", "--repeat", times, "--delay", 1, button)
        self.frames(2 + 2 * times)

    def drag(self, start, end, button=1, steps=3):
        end = self.ask(end) if isinstance(end, str) else end
        start = self.move(start)
        self.xdotool("mousedown", button)
        self.frames(3)
        for place in np.linspace(start, end, steps + 1)[1:]:
            self.move(place)
        self.xdotool("mouseup", button)
        self.frames(3)

    def wheel(self, place, notches):
        self.move(place)
        self.xdotool("click", "--repeat", abs(notches), "--delay", 1, 4 if notches > 0 else 5)
        self.frames(4)

    @contextmanager
    def holding(self, key):
        self.xdotool("keydown", key)
        self.frames(3)
        yield
        self.xdotool("keyup", key)
        self.frames(3)

    def key(self, *chords):
        """Press chords as xdotool names them, such as "ctrl+shift+s"."""
        for chord in chords:
            # Left to itself, xdotool lets go of the modifiers first, as no hand does.
            held, _, key = chord.rpartition("+")
            down, up = ([verb, "--delay", 0, held] if held else [] for verb in ("keydown", "keyup"))
            self.xdotool(*down, "key", "--delay", 0, key, *up)
            self.frames(4 + chord.count("+"))

    def type(self, text):
        # A field that has just appeared takes a few frames to get the focus.
        self.frames(6)
        self.xdotool("type", "--delay", 0, "--", text)
        # The toolkit takes one change of each key a frame, so a single frame with no key held may
        # be the middle of a double letter.
        self.frames(4)
        self.until("keyless >= 4")

    def fill(self, place, text):
        """Replace what is in a text field, and press Enter."""
        self.click(place)
        self.key("ctrl+a")
        self.type(text) if text else self.key("BackSpace")
        self.key("Return")

    def pick(self, combo, choice):
        """Choose from the list of a combo box, which must have room to open downwards."""
        index = self.ask(f"dpg.get_item_configuration({combo})['items'].index({choice!r})")
        x, y = self.ask(f"middle({combo})")
        self.click((x, y))
        self.click((x, y + 12 + 8 + 22 * index + 8))
        self.until(f"dpg.get_value({combo}) == {choice!r}")

    def select(self, id):
        self.click(f"where({id!r}, 'title')")
        self.until(f"state.active == {id!r}")
        self.settle()

    def answer(self, label):
        """Click a button of the dialog."""
        self.until(f"dialogs.current and {label!r} in dialogs.buttons")
        self.frames(3)
        self.click(f"middle(dialogs.buttons[{label!r}])")

    def request_close(self):
        """Do what a window manager does for its close button, since none is running."""
        x11, long = ctypes.CDLL("libX11.so.6"), ctypes.c_long
        x11.XOpenDisplay.restype = x11.XInternAtom.restype = long
        server = long(x11.XOpenDisplay(self.display.encode()))
        kind, wish = (x11.XInternAtom(server, n, 0) for n in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
        client_message = (long * 24)(33, 0, 0, 0, int(self.window), kind, 32, wish)
        x11.XSendEvent(server, long(int(self.window)), 0, long(0), client_message)
        x11.XCloseDisplay(server)

    def screenshot(self, box=None):
        """A Pillow image of the screen, or of (left, top, right, bottom) in it."""
        self.frames(3)
        box = self.ask(box) if isinstance(box, str) else box
        return ImageGrab.grab(box and tuple(map(round, box)), xdisplay=self.display)

    def count(self, color, box=None, within=12):
        """How many pixels of the screen are near a colour."""
        pixels = np.asarray(self.screenshot(box).convert("RGB"), int)
        return int((abs(pixels - color[:3]).max(axis=2) <= within).sum())
