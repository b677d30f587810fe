from types import SimpleNamespace

import pytest
from platformdirs import user_config_path

from kernelwire.editor.documents import save_drafts
from kernelwire.editor.panels.problems import problems
from kernelwire.editor.snapshot import Snapshot
from kernelwire.editor.storage import recovery
from kernelwire.editor.storage.drafts import Drafts
from kernelwire.editor.storage.settings import Settings
from kernelwire.errors import FileError, NodeError
from kernelwire.graph import from_dict
from tests.platforms import profile_in


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name, value in profile_in(tmp_path).items():
        monkeypatch.setenv(name, value)
    home = user_config_path("kernelwire")
    assert home.is_relative_to(tmp_path)
    (home / "recovery").mkdir(parents=True)
    return home


def test_a_copy_is_offered_only_once_its_window_is_gone(home):
    document = from_dict({"kernelwire": 1, "nodes": {"é": {"type": "gone.node"}}}, home, home / "g")
    autosave = recovery.Autosave()
    autosave.keep(document, {home / "a.comp": "// σ"})
    assert recovery.abandoned() == []
    autosave._lock.close()
    (work,) = recovery.abandoned()
    assert (work.document, work.drafts) == (document, {home / "a.comp": "// σ"})


@pytest.mark.parametrize("text", ["", "[]", '{"path": 3}', '{"scale": 1e9, "recent": 4}', "\0"])
def test_damaged_files_are_passed_over_and_kept(home, text):
    for path in (home / "editor.json", home / "recovery" / "old.json"):
        path.write_text(text)
    assert (Settings.load(), recovery.abandoned()) == (Settings(), [])
    assert (home / "recovery" / "old.json").exists()


def test_recent_files_of_two_windows(home):
    one, other = Settings.load(), Settings.load()
    for settings, name in ((one, "a"), (other, "b"), (one, "a")):
        settings.remember(home / name)
    assert Settings.load().recent == [home / "a", home / "b"]


def test_a_draft_keeps_line_ends_and_notices_another_writer(home):
    path, drafts = home / "k.comp", Drafts()
    path.write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n")
    drafts.edit(path, drafts.text(path))
    assert not drafts.unsaved
    drafts.edit(path, drafts.text(path) + "σ\n")
    drafts.save()
    assert path.read_bytes() == "\ufeffone\r\ntwo\r\nσ\r\n".encode()
    drafts.edit(path, drafts.text(path) + "mine")
    path.write_bytes(b"// caf\xe9")
    assert drafts.changed_outside() == [path]
    with pytest.raises(FileError, match="not UTF-8"):
        Drafts().text(path)


def test_problems_point_to_their_lines():
    error = NodeError("my blur.comp:7: no such name\nin this scope\nline 2: syntax error", "k")
    snapshot = Snapshot({"a: b": None}, errors={"k": error}, warnings=("a: b: line 4: 0.5",))
    assert [(p.node, p.is_error, p.file, p.line, p.text) for p in problems(snapshot)] == [
        ("k", True, "my blur.comp", 7, "no such name\nin this scope"),
        ("k", True, None, 2, "syntax error"),
        ("a: b", False, None, 4, "0.5"),
    ]


def test_giving_up_a_draft_saves_the_others_and_goes_on(tmp_path):
    shown, done = [], []
    context = SimpleNamespace(drafts=Drafts(), dialogs=SimpleNamespace(show=shown.append))
    kernel, include = tmp_path / "k.comp", tmp_path / "gain.glsl"
    for path in (kernel, include):
        path.write_text("old")
        context.drafts.edit(path, context.drafts.text(path) + " mine")
    include.write_text("theirs")
    save_drafts(context, lambda: done.append(True))
    shown[0].buttons["Keep theirs"]()
    assert (kernel.read_text(), include.read_text(), done) == ("old mine", "theirs", [True])
