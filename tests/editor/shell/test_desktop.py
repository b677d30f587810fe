import json
import sys
import time

import pytest

from kernelwire.editor.desktop import Desktop
from kernelwire.editor.desktop.screen import Screen, largest_scale
from tests.platforms import WINDOWS

on_windows = pytest.mark.skipif(not WINDOWS, reason="it is about Windows")


@pytest.mark.parametrize(
    ("screen", "window", "scale"),
    [
        (Screen(0, 0, 1920, 1080), (160, 90, 1600, 900), 1),
        (Screen(0, 0, 1366, 728), (43, 4, 1280, 720), 1),
        (Screen(0, 0, 1920, 1008, 1.5), (0, 0, 1920, 1008), 1.5),
        (Screen(1920, 60, 3840, 2100, 2), (2240, 235, 3200, 1750), 2),
        (Screen(0, 0, 1280, 760, 2), (0, 0, 1280, 760), 1.5),
        (Screen(0, 0, 800, 450), (0, 0, 800, 450), 1),
    ],
)
def test_the_window_fits_the_screen(screen, window, scale):
    assert screen.window == window
    assert min(screen.scale, largest_scale(*window[2:])) == scale
    assert screen.least_window[0] <= window[2] and screen.least_window[1] <= window[3]


def opened_by(command, path, record):
    """The arguments that a recorder was started with."""
    if WINDOWS:
        from kernelwire.editor.desktop.windows import Windows
    (Windows() if WINDOWS else Desktop()).edit_file(path, command)
    deadline = time.monotonic() + 60
    while not (record.exists() and record.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return json.loads(record.read_text())


@pytest.fixture
def recorder(tmp_path):
    """A command that writes its arguments into record.json."""
    script = tmp_path / "my tools" / "record.py"
    script.parent.mkdir()
    record = ascii(str(tmp_path / "record.json"))
    script.write_text(f"import json, sys; open({record}, 'w').write(json.dumps(sys.argv[1:]))")
    return f'"{sys.executable}" "{script}"'


def test_visual_is_a_command_with_options(recorder, tmp_path):
    path = tmp_path / "my é.comp"
    assert opened_by(f"{recorder} -n", path, tmp_path / "record.json") == ["-n", str(path)]


@on_windows
@pytest.mark.parametrize("spelling", ["code", "{script}", '"{script}"'])
def test_visual_may_be_a_script(recorder, tmp_path, monkeypatch, spelling):
    script, path = tmp_path / "my tools" / "code.cmd", tmp_path / "a&b.comp"
    script.write_text(f"@{recorder} %*", encoding="oem")
    monkeypatch.setenv("PATH", str(script.parent), prepend=";")
    assert opened_by(spelling.format(script=script), path, tmp_path / "record.json") == [str(path)]


@on_windows
def test_a_shader_that_is_named_like_a_program_is_not_run(tmp_path, monkeypatch):
    from kernelwire.editor.desktop.windows import Windows

    started = []
    monkeypatch.setattr("os.startfile", started.append)
    monkeypatch.setattr("subprocess.Popen", started.append)
    for name in ("blur.comp", "blur.bat"):
        Windows().edit_file(tmp_path / name, None)
    assert started[0] == tmp_path / "blur.comp" and "notepad" in started[1].lower()
