"""The debugging tutorial's files, and the places that its reader clicks."""

import re

from tests.test_tutorial_kernel import blocks


def write_tutorial(folder):
    """Save the files as the tutorial says, and give the graph's path."""
    for before, _, code in blocks("tutorial-debugging.md"):
        if named := re.search(r"as `([\w.]+)`:\s*$", before):
            (folder / named[1]).write_text(code)
    return folder / "blur.json"


def word(line, text):
    """The place of some text in the code pane, whose lines count from 1."""
    column = f"dock.code.view.editor.buffer.lines[{line - 1}].index({text!r})"
    return f"in_code({line - 1}, {column} + 1)"


def gutter(line, letters):
    """So many letters from the left edge: counts are at 4, and line numbers at 9."""
    grid = "dock.code.view.painter.grid"
    place = f"({letters} * {grid}.letter, {grid}.y({line - 1}) + {grid}.step / 2)"
    return f"within(dock.code.view.surface, {place})"


def pixel(x, y):
    along = "viewer.picture.corner[{}] + {} * viewer.picture.zoom".format
    return f"within(viewer.picture.surface, ({along(0, x + 0.5)}, {along(1, y + 0.5)}))"


def choose(editor, place, start):
    """Right-click, and take the choice that starts with some words."""
    editor.click(place, button=3)
    labels = editor.until("list(app.menu.items)")
    (label,) = (label for label in labels if label.startswith(start))
    editor.click(f"middle(app.menu.items[{label!r}])")
    settle(editor)


def press(editor, label, times=1):
    for _ in range(times):
        editor.click(f"middle(app.debug.bar.buttons[{label!r}])")


def debug_problem(editor, word):
    """Click the Debug button of the first problem that has a word in it."""
    if editor.ask("dock.page") != "Problems":
        editor.click("tab(dock, 'Problems')")
    texts = editor.until("[cells[2] for cells in cells(dock.problem_list)]")
    index = next(index for index, text in enumerate(texts) if word in text)
    editor.click(f"within(dock.problem_list.surface, dock.problem_list.buttons[{index}])")
    settle(editor)


def settle(editor):
    """The debugger asks for more once the worker is idle."""
    editor.settle()
    editor.frames(3)
    editor.settle()
