"""What each example on the start page owes to a newcomer."""

import pytest

from kernelwire.editor.model.annotations import frame_of
from kernelwire.editor.panels.gallery import gallery
from kernelwire.editor.panels.start import PICTURES
from kernelwire.editor.scene.detail import Detail
from kernelwire.editor.window.layout import Layout
from kernelwire.graph import load
from tests.editor.model.headless import HeadlessEditor


def test_every_example_has_a_tile():
    """`python -m docs.screenshots NAME` takes one."""
    assert {path.stem for path in PICTURES.iterdir()} == set(gallery())


@pytest.mark.parametrize("name", gallery())
def test_an_example_teaches(name):
    document = load(gallery()[name])
    assert document.view.node in document.nodes and len(document.notes) >= 2
    checks = {frame_of(document, id) for id in document.of_type("expect")}
    assert len(checks) <= 1 and None not in checks

    editor, layout = HeadlessEditor(), Layout()
    layout.arrange(1280, 720, 1, at_start=False)
    left, top, right, bottom = layout.boxes["canvas"]
    editor.view.size = right - left, bottom - top
    editor.state.load(document)
    editor.board.follow()
    # From here on, numbers can be dragged and each launch has room for its line.
    assert editor.board.detail >= Detail.FIELDS
    assert all(note.within(editor.view.seen) == note for note in editor.scene.notes.values())
