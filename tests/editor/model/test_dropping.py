import numpy as np
import pytest

from kernelwire.editor.board.dropping import add_files
from tests.editor.model.headless import HeadlessEditor, chain


def touched(folder, *names):
    for name in names:
        (folder / name).touch()
    return [folder / name for name in names]


@pytest.mark.parametrize(
    ("name", "id", "type", "param"),
    [
        ("My cat.v2.JPG", "My_cat_v2", "image", "path"),
        ("stack.tif", "stack", "image", "path"),
        ("2024.csv", "2024", "input", "path"),
        ("σ.npy", "σ", "input", "path"),
        ("--.wav", "input", "input", "path"),
        ("blur.comp", "blur", "kernel", "file"),
        ("blur.spv", "blur", "kernel", "file"),
    ],
)
def test_a_file_becomes_the_node_that_reads_it(tmp_path, name, id, type, param):
    editor = HeadlessEditor(folder=tmp_path)
    add_files(editor.board, touched(tmp_path, name), (500, 300))
    assert (editor.nodes[id].type, editor.nodes[id].params) == (type, {param: name})
    assert editor.view.to_screen(editor.state.root.layout[id]) == pytest.approx((500, 300), abs=1)
    assert editor.state.active == id


def test_files_dropped_together_cover_nothing_and_are_undone_together(tmp_path):
    editor = HeadlessEditor(chain(), tmp_path)
    paths = [tmp_path / "ramp.npy", tmp_path / "ramp.csv"]
    np.save(paths[0], np.eye(64))
    paths[1].write_text("a,b\n1,2\n")
    add_files(editor.board, paths, (900, 100))
    assert editor.state.selection == ("ramp_2", "ramp_3")
    boxes = list(editor.run().scene.boxes.values())
    assert not any(one.meets(other) for one in boxes for other in boxes if one is not other)
    add_files(editor.board, touched(tmp_path, "later.png"), None)
    editor.state.undo()
    assert len(editor.nodes) == 6
    editor.state.undo()
    assert editor.nodes.keys() == chain().keys()


def test_a_file_outside_the_graphs_folder_is_read(tmp_path):
    (tmp_path / "graphs").mkdir()
    np.save(tmp_path / "x.npy", np.ones((2, 3), "f4"))
    editor = HeadlessEditor(folder=tmp_path / "graphs")
    add_files(editor.board, [tmp_path / "x.npy"], None)
    assert editor.nodes["x"].params == {"path": "../x.npy"}
    assert editor.run().scene.snapshot.errors == {}


@pytest.mark.parametrize(
    ("name", "reason"),
    [("a.docx", "no picture, table"), ("g.json", "a graph by itself"), (".", "not a file")],
)
def test_what_has_no_node_is_named_and_the_rest_is_added(tmp_path, name, reason):
    editor = HeadlessEditor(folder=tmp_path)
    other, picture = touched(tmp_path, name, "b.png")
    add_files(editor.board, [other, picture], None)
    assert list(editor.nodes) == ["b"]
    assert other.name in editor.said[0] and reason in editor.said[0]
