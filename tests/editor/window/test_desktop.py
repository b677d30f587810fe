"""The window among other windows: its size, title, rest and dropped files.

Those tests that take `editor` also run on Windows, where they are the editor's smoke test.
"""

import ctypes
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

from kernelwire.editor.storage.places import EXAMPLES
from kernelwire.editor.widgets import theme
from kernelwire.editor.window.pacing import ATTENTION
from tests.editor.window.dropping import drop_on_x11
from tests.editor.window.harness import Editor, display, write_graph
from tests.editor.window.remote import Remote
from tests.platforms import WINDOWS

SHADER = """
layout(local_size_x = 8) in;
writeonly buffer Out { float ones[8]; };
void main() { ones[gl_LocalInvocationIndex] = 1.0; }
"""
on_windows = pytest.mark.skipif(not WINDOWS, reason="it is about Windows")


@pytest.fixture
def editor(request, tmp_path):
    """On the start page."""
    if not WINDOWS:
        yield request.getfixturevalue("launch")()
        return
    with Remote(tmp_path) as opened:
        yield opened
    assert "Traceback" not in opened.errors, opened.errors


def drop(editor, pixel, *paths):
    if WINDOWS:
        editor.ask(f"drop({list(map(str, paths))}, {pixel})")
    else:
        drop_on_x11(editor.display, int(editor.window), paths, editor.move(pixel))
    editor.frames(4)
    editor.settle()


def title(editor):
    if not WINDOWS:
        return editor.xdotool("getwindowname", editor.window).strip()
    text, window = ctypes.create_unicode_buffer(200), editor.ask("app.desktop.window.value")
    ctypes.windll.user32.InternalGetWindowText(ctypes.c_void_p(window), text, len(text))
    return text.value


def test_dropped_files(editor, tmp_path):
    folder = tmp_path / "José σ & 100%"
    folder.mkdir()
    picture, table, shader = (folder / name for name in ("café 1.PNG", "t.csv", "ones.comp"))
    Image.fromarray(np.zeros((4, 6, 3), "u1")).save(picture)
    table.write_text("a,b\n1,2\n3,4\n")
    shader.write_text(SHADER)

    drop(editor, (40, 100), picture)
    assert editor.ask("app.at_start, state.active, viewer.mode") == (False, "café_1", "picture")
    # The view may pan to show the second node, so the place is taken first.
    left, top = editor.ask("app.canvas.corner")
    place = editor.ask(f"app.canvas.board.view.to_graph({330 - left, 100 - top})")
    drop(editor, (330, 100), table, shader)
    assert editor.ask("sorted(snapshot.nodes), snapshot.errors") == (["café_1", "ones", "t"], {})
    assert editor.ask("state.root.layout['t']") == pytest.approx(place, abs=1)
    editor.ask("state.undo()")
    assert editor.ask("list(state.root.nodes)") == ["café_1"]

    graph = write_graph(folder / "été σ.json", {}, title="Mine")
    drop(editor, (300, 200), graph)
    assert editor.ask("dialogs.current.title") == "Save Untitled?"
    drop(editor, (300, 200), table)
    assert "Close the dialog" in editor.ask("app.context.messages.text")
    editor.ask('dialogs.choose(dialogs.current.buttons["Don\'t save"])')
    editor.until("state.root.title == 'Mine'")
    editor.frames()
    assert title(editor) == "été σ.json - Kernelwire"


def test_an_example_runs_and_then_the_window_rests(editor):
    drop(editor, (300, 200), EXAMPLES / "edges.json")
    assert editor.ask("viewer.mode, viewer.id, snapshot.errors") == ("picture", "edges", {})
    editor.settle()
    editor.until(f"__import__('time').monotonic() > app.context.toolkit.input.last + {ATTENTION}")
    started, first = time.monotonic(), editor.ask("frames")
    time.sleep(2)
    # A slow machine can only draw fewer.
    assert editor.ask("frames") - first <= 3 * (time.monotonic() - started)
    editor.ask("app.quit()")
    assert editor.process.wait(60) == 0


@on_windows
def test_the_window_lies_within_the_screen(editor):
    from ctypes import wintypes

    user32, window, room = ctypes.windll.user32, wintypes.RECT(), wintypes.RECT()
    user32.GetWindowRect(
        wintypes.HWND(editor.ask("app.desktop.window.value")), ctypes.byref(window)
    )
    user32.SystemParametersInfoW(0x30, 0, ctypes.byref(room), 0)
    assert room.left <= window.left < window.right <= room.right
    assert room.top <= window.top < window.bottom <= room.bottom
    assert window.right - window.left >= 0.8 * (room.right - room.left)


@on_windows
def test_fonts_are_found_in_any_folder(tmp_path):
    folder = shutil.copytree(theme.ASSETS, tmp_path / "José σ")
    program = (
        "import sys, pathlib\n"
        "from kernelwire.editor import app\n"
        "from kernelwire.editor.widgets import theme\n"
        "theme.ASSETS = pathlib.Path(sys.argv[1])\n"
        "window = app.App(None, None)\n"
        "window.frame()\n"
        "measure, font = window.context.toolkit.measure, window.context.toolkit.theme.text\n"
        "print(measure('iii', font) < measure('WWW', font))\n"
        "window.context.client.close()"
    )
    assert subprocess.check_output([sys.executable, "-c", program, folder], text=True) == "True\n"


def set_dpi(name, dpi):
    """As a desktop does, in the resources of the root window."""
    x11, text = ctypes.CDLL("libX11.so.6"), f"Xft.dpi:\t{dpi}\n".encode()
    x11.XOpenDisplay.restype = x11.XDefaultRootWindow.restype = ctypes.c_long
    server = ctypes.c_long(x11.XOpenDisplay(name.encode()))
    resource_manager, string = 23, 31
    where = map(ctypes.c_long, (x11.XDefaultRootWindow(server), resource_manager, string))
    x11.XChangeProperty(server, *where, 8, 0, text, len(text))
    x11.XCloseDisplay(server)


def test_the_scale_starts_from_the_dpi(screen, tmp_path):
    with display((1600, 1000)) as name:
        set_dpi(name, 144)
        with Editor(name, tmp_path) as editor:
            assert editor.ask("app.context.toolkit.theme.scale") == 1.5
            editor.key("ctrl+minus")
            assert editor.ask("app.context.toolkit.theme.scale") == pytest.approx(1.35)
            editor.key("ctrl+0")
            assert editor.ask("app.context.toolkit.theme.scale") == 1.5


def test_a_display_with_no_glx(screen):
    with display(options=["-extension", "GLX"]) as name:
        done = subprocess.run(
            [sys.executable, "-m", "kernelwire"],
            env=os.environ | {"DISPLAY": name},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 2
    assert "GLX extension not found" in done.stderr and "kernelwire run" in done.stderr
