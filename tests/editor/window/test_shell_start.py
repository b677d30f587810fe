"""The first minute."""

from kernelwire.api.examples import examples
from kernelwire.editor.panels.start import PICTURES
from tests.editor.window.harness import write_graph


def target(key):
    return f"within(app.start.surface, next(b for k, b in app.start.targets.items() if {key}))"


def test_every_example_has_a_picture():
    assert {path.stem for path in PICTURES.iterdir()} == set(examples())


def test_first_minute(launch, tmp_path):
    (tmp_path / "graphs ü").mkdir()
    write_graph(tmp_path / "graphs ü" / "mine.json", {}, title="Mine")
    editor = launch()
    assert editor.ask("app.at_start")
    editor.key("F1")
    sheet = editor.ask("dialogs.current.sections")
    assert sheet["File"]["Save"] == "Ctrl+S" and sheet["Node"]["Add…"] == "Shift+A"
    keys = [key for command in editor.ask("[c.keys for c in app.top.commands]") for key in command]
    assert len(keys) == len(set(keys))
    editor.key("Escape")

    editor.click(target("str(k).endswith('edges.json')"))
    editor.settle()
    assert editor.ask("state.root.path, viewer.look, viewer.id") == (None, "picture", "edges")
    editor.select("soft")
    editor.click("tab(app.inspector, 'Parameters')")
    help = editor.ask("dpg.get_value(app.inspector.parameters.help)")
    assert "Gaussian" in help and "sigma: " in help

    # Every one of these keys is a shortcut when no field has them.
    before = editor.ask("state.revision")
    editor.fill("middle(app.inspector.parameters.form.widgets['sigma'].entry)", "max lAvn.")
    assert editor.ask("state.revision, live.playing, app.shows_canvas") == (before, False, True)
    assert "cannot be" in editor.ask("dpg.get_value(app.inspector.parameters.form.refusal)")
    editor.key("m")
    assert editor.ask("state.root.nodes['soft'].bypass")

    # The menu, the file dialog by mouse and arrow keys, and the prompt for unsaved changes.
    editor.click((30, 18))
    editor.click((50, 80))
    editor.until("cells(dialogs.current.listing)[1][0] == 'graphs ü/'")
    editor.click("row(dialogs.current.listing, 1)")
    editor.answer("Open")
    editor.key("Down", "Down", "Return")
    editor.answer("Don't save")
    editor.until("state.root.title == 'Mine'")

    side = editor.ask("app.layout.boxes['inspector'][0]")
    editor.drag((side - 2, 300), (side - 102, 300))
    assert abs(editor.ask("app.layout.boxes['inspector'][0]") - (side - 100)) < 4
    editor.key("ctrl+equal", "ctrl+equal")
    editor.close()

    editor = launch()
    assert editor.ask("app.desk.kit.theme.scale") == 1.25
    editor.click(target("str(k).endswith('mine.json')"))
    editor.until("state.root.title == 'Mine'")
