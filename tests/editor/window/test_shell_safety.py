"""Nothing is lost."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from tests import fragile
from tests.editor.window.remote import PATIENCE
from tests.platforms import needs_posix

STRANGER = {"type": "gone.thing", "inputs": {"x": "n"}, "params": {"deep": {"list": [1, "σ"]}}}
NODES = {
    "n": {"type": "constant", "params": {"value": 1}},
    "out": {"type": "output", "inputs": {"x": "n"}, "params": {"path": "n.npy"}},
}


def set_value(editor, text):
    editor.select("n")
    editor.fill("middle(app.inspector.parameters.form.widgets['value'].entry)", text)
    editor.settle()


def test_recovery_after_a_kill_and_the_prompt_on_closing(launch, tmp_path):
    editor = launch(NODES | {"stranger": STRANGER})
    path, copies = tmp_path / "graph.json", tmp_path / ".home" / "kernelwire" / "recovery"
    original = path.read_bytes()
    set_value(editor, "7")
    editor.until(f"any(__import__('pathlib').Path({str(copies)!r}).glob('[!.]*.json'))")
    editor.close()
    assert path.read_bytes() == original

    editor = launch()
    editor.answer("Recover")
    editor.until("snapshot.previews['out'].text == '7' and app.title.startswith('graph.json *')")
    editor.request_close()
    editor.answer("Cancel")
    assert editor.ask("state.dirty and not dialogs.current")
    editor.key("ctrl+q")
    editor.until("dialogs.current is not None")
    editor.xdotool("key", "Return")
    assert editor.process.wait(PATIENCE) == 0
    saved = json.loads(path.read_text())["nodes"]
    assert (saved["n"]["params"], saved["stranger"]) == ({"value": 7}, STRANGER)
    assert not list(copies.iterdir())


def test_failed_opens_and_saves_and_writing_only_when_asked(launch, tmp_path):
    editor = launch(NODES)
    set_value(editor, "7")
    (tmp_path / "damaged.json").write_text('{"kernelwire": 1, "nodes": {')
    editor.key("ctrl+o")
    editor.type("damaged")
    editor.key("Return")
    editor.until("'line 1' in dpg.get_value(dialogs._remark)")
    editor.key("Escape")

    path = tmp_path / "graph.json"
    path.write_text("someone else's")
    editor.key("ctrl+s")
    editor.answer("Cancel")
    assert path.read_text() == "someone else's"

    # The name is taken by a folder now, so the file cannot be replaced.
    path.unlink()
    (path / "kept").mkdir(parents=True)
    editor.key("ctrl+s")
    editor.until("dialogs.current.title == 'Cannot save graph.json'")
    assert editor.ask("state.dirty, state.root.nodes['n'].params") == (True, {"value": 7})
    editor.answer("Save as…")
    editor.type("damaged")
    editor.key("Return")
    editor.until("'already' in dpg.get_value(dialogs._remark)")
    assert (tmp_path / "damaged.json").read_text().endswith("{")
    editor.answer("Save")
    editor.until("app.title == 'damaged.json - Kernelwire'")
    assert json.loads((tmp_path / "damaged.json").read_text())["nodes"]["n"]["params"]["value"] == 7

    assert not list(tmp_path.rglob("*.npy"))
    editor.key("ctrl+e")
    editor.type("results")
    editor.key("Return")
    editor.until("app.status.text.startswith('Wrote n.npy')")
    assert np.load(tmp_path / "results" / "n.npy") == 7

    # Changes that the user gives up are not offered back.
    set_value(editor, "8")
    editor.key("ctrl+q")
    editor.move("""middle(dialogs.buttons["Don't save"])""")
    editor.xdotool("click", 1)
    assert editor.process.wait(PATIENCE) == 0
    assert not list((tmp_path / ".home" / "kernelwire" / "recovery").iterdir())


def test_stop_and_a_crash(launch, tmp_path, monkeypatch):
    fragile.install(tmp_path, monkeypatch)
    slow = {"type": "fragile.wait", "inputs": {"x": "ramp"}}
    after = {"type": "output", "inputs": {"x": "slow"}}
    editor = launch(NODES | {"ramp": {"type": "arange"}, "slow": slow, "after": after})
    editor.select("slow")
    seconds = "middle(app.inspector.parameters.form.widgets['seconds'].entry)"
    editor.fill(seconds, "600")
    editor.until("client.running == 'slow' and 'slow' in app.status.text")
    editor.click("middle(app.top.buttons['Stop'])")
    editor.settle()
    assert "stopped" in editor.ask("snapshot.errors['slow'].reason")
    assert editor.ask("snapshot.stale") == {"slow", "after"}

    editor.key("F5")
    editor.until("client.running == 'slow'")
    os.kill(editor.ask("client.worker.pid"), signal.SIGKILL)
    editor.until("'died' in snapshot.errors['slow'].reason")
    # The rest of the graph goes on, and the node is not run again until it is changed.
    set_value(editor, "3")
    assert editor.ask("snapshot.previews['out'].text, snapshot.nodes['slow'].status") == (
        "3",
        "failed",
    )
    editor.select("slow")
    editor.fill(seconds, "0")
    editor.settle()
    assert editor.ask("snapshot.errors, snapshot.stale") == ({}, set())


@needs_posix("DISPLAY")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ""}])
def test_no_display(display):
    environment = {name: text for name, text in os.environ.items() if name != "DISPLAY"} | display
    command = [sys.executable, "-m", "kernelwire", "edges"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert "no display" in done.stderr and "kernelwire run" in done.stderr
