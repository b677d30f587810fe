"""The first minute."""

import pytest

from kernelwire.editor.panels import profile
from kernelwire.editor.widgets.listing import column_widths
from tests.editor.window.harness import write_graph


def target(key):
    return f"within(app.start.surface, next(b for k, b in app.start.targets.items() if {key}))"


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
    assert editor.ask("state.root.path, viewer.mode, viewer.id") == (None, "picture", "edges")
    editor.select("soft")
    editor.click("tab(app.inspector, 'Parameters')")
    help = editor.ask("dpg.get_value(app.inspector.parameters.help)")
    assert "Gaussian" in help and "sigma: " in help

    # Every one of these keys is a shortcut when no field has them.
    before = editor.ask("state.revision")
    editor.fill("middle(app.inspector.parameters.form.widgets['sigma'].entry)", "max lAvn.")
    assert editor.ask("state.revision, client.playing, app.shows_canvas") == (before, False, True)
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
    assert editor.ask("app.context.toolkit.theme.scale") == 1.25
    editor.click(target("str(k).endswith('mine.json')"))
    editor.until("state.root.title == 'Mine'")


def test_nothing_is_clipped_at_the_largest_scale(launch):
    editor = launch({"mine": {"type": "kernel"}})
    editor.select("mine")
    editor.key(*["ctrl+equal"] * 6)
    assert editor.ask("app.context.toolkit.theme.scale") == 1.5
    assert "the most that this window has room for" in editor.ask("app.status.text")
    assert editor.ask("dpg.get_item_rect_max(app.top.buttons['Stop'])")[0] <= 1280
    editor.key("h")
    assert editor.ask("dpg.get_item_rect_max(dialogs.buttons['Close'])")[1] <= 720
    editor.key("Escape")

    # A smaller window has a smaller scale, for as long as it is small.
    editor.xdotool("windowsize", editor.window, 900, 600)
    editor.until("app.context.toolkit.theme.scale == 1")
    editor.focus()
    editor.until("app.context.toolkit.theme.scale == 1.5")


def test_columns_fit_a_narrow_list():
    for room in (300, 500, 900):
        widths = column_widths(profile.COLUMNS, room)
        assert min(widths) > 20 and sum(widths) == pytest.approx(room)


def test_escape_closes_a_menu_and_the_file_dialog_follows_a_typed_path(launch, tmp_path):
    (tmp_path / "deep").mkdir()
    for name in ("one", "two"):
        write_graph(tmp_path / "deep" / f"{name}.json", {}, title=name)
    editor = launch()
    editor.click((30, 18))
    assert editor.ask("app.top.has_open_menu")
    editor.key("Escape")
    editor.until("not app.top.has_open_menu")

    editor.key("ctrl+o")
    editor.until("dpg.is_item_active(dialogs.current.entry)")
    editor.type("deep/tw")
    assert [row[0] for row in editor.ask("cells(dialogs.current.listing)")] == ["two.json"]
    editor.key("Down", "Return")
    editor.until("state.root.title == 'two'")
