"""Keys on Windows, sent through the system's own input queue."""

import ctypes

import pytest

from tests.editor.window.harness import write_graph
from tests.editor.window.remote import Remote
from tests.platforms import WINDOWS

SHIFT, CONTROL, RETURN, KEY_UP, WM_CHAR = 0x10, 0x11, 0x0D, 2, 0x102


def press(*keys):
    for key, flags in [(key, 0) for key in keys] + [(key, KEY_UP) for key in reversed(keys)]:
        ctypes.windll.user32.keybd_event(key, 0, flags, 0)


@pytest.mark.skipif(not WINDOWS, reason="it is about Windows")
def test_chords_and_characters_reach_the_code_pane(tmp_path):
    graph = write_graph(tmp_path / "g.json", {"k": {"type": "kernel", "params": {"source": ""}}})
    with Remote(tmp_path, graph) as editor:
        user32, window = (
            ctypes.windll.user32,
            ctypes.c_void_p(editor.ask("app.desktop.window.value")),
        )
        user32.SetForegroundWindow(window)
        editor.ask("state.select(['k'])")
        press(CONTROL, ord("3"))
        editor.until("dock.page == 'Code' and dock.code.shown is not None")
        editor.ask("dock.code.view.take_keys()")
        press(SHIFT, ord("A"))
        press(RETURN)
        editor.until(r"dock.code.view.text == 'A\n'")
        for letter in "éш":
            user32.PostMessageW(window, WM_CHAR, ord(letter), 0)
        editor.until(r"dock.code.view.text == 'A\néш'")
    assert "Traceback" not in editor.errors, editor.errors
