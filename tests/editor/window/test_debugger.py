"""The debugger in the real window."""

from kernelwire.editor import colors
from tests.editor.debug.test_debugger import MIRROR, X, body
from tests.editor.window.debugging import (
    choose,
    debug_problem,
    gutter,
    pixel,
    press,
    settle,
    word,
    write_tutorial,
)
from tests.editor.window.dropping import drop_on_x11

DEBUGGER = "app.debug.debugger"
LINE = f"{DEBUGGER}.stepper.line.number"
ROWS = "cells(app.debug.thread.listing)"
LOWER = "app.debug.lower"


def beside(line):
    return f"dock.code.annotate(dock.code.shown.file and 'blur.comp').values[{line}]"


def test_the_mouse_finds_a_race_and_an_off_by_one(launch, tmp_path):
    editor = launch(write_tutorial(tmp_path))

    # The race: Check finds it, and Debug shows both threads at the same word.
    editor.click("middle(app.top.buttons['Check'])")
    editor.settle()
    debug_problem(editor, "race")
    row, column = editor.ask(f"{DEBUGGER}.finding.index")
    threads = {}
    for which in (0, 1):
        editor.click(f"row(app.debug.thread.listing, {which})")
        settle(editor)
        line = editor.ask(LINE)
        threads[line] = editor.ask(f"{DEBUGGER}.thread")
        assert f"tile[{row}][{column}] = " in editor.ask(beside(line))
    assert threads.keys() == {18, 22}
    assert threads[18] != threads[22]
    assert editor.ask(f"{DEBUGGER}.stepper.barriers") == []

    # The off-by-one: a pixel that should be white is 0.8, since its loop adds four taps.
    choose(editor, pixel(66, 32), "Debug")
    assert editor.ask(f"{DEBUGGER}.thread, {LINE}") == ((66, 32, 0), 23)
    assert "0.8" in editor.ask(beside(23))
    editor.click(gutter(22, 9))
    taps = []
    while press(editor, "Run back") or editor.ask(LINE) == 22:
        taps.append(dict(editor.ask(ROWS))["dx"])
    assert taps == ["1", "0", "-1", "-2"]
    counts = editor.ask("dock.code.annotate('blur.comp').counts")
    assert (counts[20].text, counts[22].text) == ("8,192", "32,768")
    editor.click(word(22, "dx"), times=2)
    settle(editor)
    assert editor.ask(f"{DEBUGGER}.grid.extremes") == (1, 1)

    # Into a function and out of it, and along the timeline.
    press(editor, "Step over", 3)
    press(editor, "Step into")
    assert editor.ask(f"{LINE}, {ROWS}[0]") == (9, ["called from", "main, blur.comp:18"])
    press(editor, "Step out")
    assert editor.ask(LINE) == 18
    editor.click("within(app.debug.bar.timeline.surface, app.debug.bar.timeline.where(1))")
    assert editor.ask(LINE) == 15

    # Mended elsewhere, it is traced again, and the breakpoint moves with its line.
    shader = tmp_path / "blur.comp"
    mended = shader.read_text().replace("\n    float sum", "    barrier();\n\n    float sum")
    # A save may be caught halfway.
    shader.write_text("")
    editor.until("not dock.code.view.text")
    shader.write_text(mended.replace("dx < RADIUS", "dx <= RADIUS"))
    editor.until(f"{DEBUGGER}.grid.extremes == (2, 2) and not dock.problems")
    settle(editor)
    assert editor.ask(f"[line.number for line in {DEBUGGER}.breakpoints]") == [23]
    editor.click(f"tab({LOWER}, 'Shared')")
    editor.move("within(app.debug.shared.view.surface, app.debug.shared.view.where(3))")
    assert editor.ask("app.debug.shared.view.footer[0]") == "tile[0][3]:  1.0"


def test_from_a_row_in_a_loop_and_from_the_coverage_picture(launch):
    loop = {"type": "repeat", "inputs": {"v": X}, "params": {"graph": body(feeds="v"), "count": 3}}
    editor = launch({"loop": loop, "result": {"type": "output", "inputs": {"x": "loop.next"}}})
    editor.click("tab(viewer, 'Table')")
    editor.settle()
    choose(editor, "within(viewer.table.surface, (80, 20 * 2.5))", "Debug")
    assert editor.ask(f"state.path, state.active, {DEBUGGER}.thread") == (("loop",), "k", (2, 0, 0))
    assert dict(editor.ask(ROWS))["twice"] == "31.0"
    x, y = editor.ask("middle(app.debug.thread.passes)")
    editor.click((x - 150, y))
    settle(editor)
    assert dict(editor.ask(ROWS))["twice"] == "7.0"

    # One thread skips line 8: it is hatched, and the line's count is amber.
    editor.key("shift+F8")
    assert editor.ask(LINE) == 8
    assert editor.count(colors.WARNING, "app.layout.boxes['dock']", within=60) > 3
    choose(editor, word(8, "twice"), "Show twice")
    assert editor.ask("app.debug.threads.footer[1]") == "hatched: 1 of 4 never came here"
    choose(editor, "within(app.debug.threads.surface, app.debug.threads.where(3))", "Debug")
    assert editor.ask(f"{DEBUGGER}.thread, {LINE}") == ((3, 0, 0), 8)

    editor.click("middle(app.debug.bar.done)")
    assert editor.ask("'canvas' in app.layout.boxes and dock.code.view.text") == MIRROR
    coverage = "app.inspector.dispatch.coverage"
    left, top, _, _ = editor.ask(f"{coverage}._box")
    choose(editor, f"within({coverage}.surface, ({left + 6}, {top + 6}))", "Debug")
    assert editor.ask(f"{DEBUGGER}.thread, {LINE}") == ((0, 0, 0), 5)


def test_a_file_that_is_dropped_while_debugging_is_added(launch, tmp_path):
    editor = launch(write_tutorial(tmp_path))
    editor.ask("app.debug.debugger.start(state.root.of_type('kernel')[0])")
    editor.until("'canvas' not in app.layout.boxes")
    (table := tmp_path / "table.csv").write_text("1,2\n")
    drop_on_x11(editor.display, int(editor.window), [table], editor.move((300, 200)))
    editor.until("'table' in state.root.nodes and 'canvas' in app.layout.boxes")
