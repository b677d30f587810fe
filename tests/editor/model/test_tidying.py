"""Frames, reroute points, aligning and finding."""

import pytest

from kernelwire.editor.board.tidying import Tidying
from kernelwire.editor.model.geometry import plus
from kernelwire.editor.scene.paths import title_box
from kernelwire.graph import dumps, loads
from tests.editor.model.headless import HeadlessEditor, chain, node

LAYOUT = {"ramp": [0, 0], "twice": [500, 0], "less": [800, 0], "result": [1200, 0]}


@pytest.fixture
def editor():
    nodes = chain() | {"half": node("math", {"op": "divide"}, a="ramp", b=2)}
    return HeadlessEditor(nodes, layout=LAYOUT | {"half": [500, 500]})


def framed(editor, *ids):
    editor.state.select(ids)
    Tidying(editor.board).add_frame()
    editor.type("Sums")
    editor.state.select()


def title(editor):
    editor.board.follow()
    return editor.view.to_screen(title_box(editor.scene.frames["frame"], editor.view.zoom).middle)


def members(editor):
    return [frame.nodes for frame in editor.state.current.frames.values()]


def test_a_frame_is_named_coloured_and_carries_its_nodes(editor):
    framed(editor, "twice", "less")
    assert editor.state.undo_label == "Add a frame" and editor.state.meaning == 1
    editor.drag(title(editor), by=(40, 30))
    layout = editor.state.root.layout
    assert (layout["twice"], layout["less"], layout["ramp"]) == ((540, 30), (840, 30), (0, 0))
    editor.click(title(editor), "right")
    editor.choose("Red")
    editor.click(title(editor), times=2)
    editor.type("Arithmetic")
    frame = loads(dumps(editor.state.root)).frames["frame"]
    assert (frame.title, frame.color, frame.nodes) == ("Arithmetic", "red", ("less", "twice"))
    editor.click(title(editor), "right")
    editor.choose("Remove the frame")
    assert not editor.scene.frames and len(editor.nodes) == 5


def test_a_frame_follows_what_is_done_to_its_nodes(editor):
    framed(editor, "twice", "less")
    inside = editor.view.to_screen((760, 100))
    editor.drag(editor.at("half"), inside)
    assert members(editor) == [("half", "less", "twice")]
    editor.state.select(["half"])
    editor.actions.rename()
    editor.type("part")
    assert members(editor) == [("less", "part", "twice")]
    Tidying(editor.board).leave_frame()
    editor.state.select(["less", "twice"])
    editor.actions.duplicate()
    assert members(editor) == [("less", "twice"), ("less_2", "twice_2")]
    editor.actions.delete()
    editor.state.select(["less"])
    editor.actions.group()
    assert members(editor) == [("group", "twice")]


def test_arrange_keeps_a_frame_clear_of_all_else(editor):
    editor.actions.add_note()
    editor.type("Try it")
    framed(editor, "ramp", "less")
    Tidying(editor.board).arrange()
    scene, frame = editor.scene, editor.scene.frames["frame"]
    assert members(editor) == [("less", "ramp")]
    assert {id for id, box in scene.boxes.items() if box.meets(frame)} == {"ramp", "less"}
    assert not any(scene.notes["note"].meets(box) for box in [frame, *scene.boxes.values()])
    once = editor.state.root
    Tidying(editor.board).arrange()
    assert editor.state.root is once


def test_a_title_stays_readable_when_zoomed_out(editor):
    framed(editor, "twice")
    for zoom in (1, 0.3, 0.05):
        assert title_box(editor.scene.frames["frame"], zoom).height * zoom > 18


def test_reroute_points(editor):
    results, view = editor.results(), editor.view

    def routes():
        editor.board.follow()
        return {id: link.reroutes for (id, _), link in editor.scene.links.items() if link.reroutes}

    # One stroke gathers the wires of one source into one point.
    editor.drag(view.to_screen((360, -50)), by=(0, 600), button="right", shift=True)
    assert routes() == {"twice": ("reroute",), "half": ("reroute",)}
    editor.drag(view.to_screen(editor.scene.reroutes["reroute"]), view.to_screen((300, 400)))
    assert (300, 400) in editor.scene.links["half", ("inputs", "a")].line
    editor.click(editor.on_wire("half", "a"), "right")
    editor.choose("Add a reroute point")
    assert routes() == {"twice": ("reroute",), "half": ("reroute", "reroute_2")}
    assert editor.results() == results and editor.state.meaning == 1

    editor.drag(view.to_screen((300, 400)), editor.at("less", "in:b"), shift=True)
    assert editor.nodes["less"].inputs["b"] == "ramp" and routes()["less"] == ("reroute",)
    editor.state.select(["ramp"])
    editor.actions.rename()
    editor.type("steps")
    editor.actions.select_all()
    editor.actions.copy()
    other = HeadlessEditor()
    other.clipboard = editor.clipboard
    other.actions.paste()
    assert len(other.scene.reroutes) == 2

    editor.click(view.to_screen((300, 400)))
    editor.actions.delete()
    assert routes() == {"half": ("reroute_2",)} and len(editor.nodes) == 5
    editor.drag(editor.at("half", "in:a"), by=(-60, 300))
    assert editor.state.root.reroutes == {}


def test_arrange_keeps_reroute_points_between_the_cards(editor):
    view, scene = editor.view, editor.scene
    editor.drag(view.to_screen((360, -50)), by=(0, 600), button="right", shift=True)
    editor.click(editor.on_wire("half", "a"), "right")
    editor.choose("Add a reroute point")
    before, routes = editor.state.root, {key: link.reroutes for key, link in scene.links.items()}
    Tidying(editor.board).arrange()
    assert {key: link.reroutes for key, link in scene.links.items()} == routes
    assert len(scene.reroutes) == 2
    assert not any(box.holds(at) for box in scene.boxes.values() for at in scene.reroutes.values())
    for link in scene.links.values():
        assert all(curve[0][0] <= curve[-1][0] for curve in link.curves)
    once = editor.state.root
    Tidying(editor.board).arrange()
    assert editor.state.root is once
    editor.state.undo()
    assert editor.state.root is before


def test_stale_annotations_in_a_file_are_left_out():
    ring = {"source": "ramp", "position": [0, 300], "readers": ["twice", "gone"], "after": "a"}
    editor = HeadlessEditor(
        chain(),
        frames={"empty": {"nodes": ["gone"]}},
        reroutes={"a": ring, "b": ring | {"source": "gone"}},
        view={"area": [9000, 9000, 9500, 9500], "node": "gone"},
    )
    assert (editor.scene.frames, list(editor.scene.reroutes)) == ({}, ["a"])
    assert all(box.meets(editor.view.seen) for box in editor.scene.boxes.values())


def test_a_graph_opens_on_its_area():
    far = LAYOUT | {"result": [9000, 0]}
    editor = HeadlessEditor(chain(), layout=far, view={"area": [0, 0, 1100, 400]})
    assert editor.view.zoom == 1 and not editor.scene.boxes["result"].meets(editor.view.seen)
    editor.actions.frame_all()
    editor.board.follow()
    assert editor.scene.boxes["result"].meets(editor.view.seen)


def test_align_and_space(editor):
    tidying = Tidying(editor.board)
    editor.state.select(["ramp", "twice", "half", "result"])
    tidying.align(0)
    places = [editor.state.root.layout[id] for id in editor.state.selection]
    assert places == [(0, 0), (500, 0), (784, 0), (1200, 0)]
    tidying.space_evenly()
    assert [editor.state.root.layout[id][0] for id in editor.state.selection] == [0, 400, 800, 1200]
    tidying.align(1)
    boxes = [editor.scene.boxes[id] for id in editor.state.selection]
    assert {box.left for box in boxes} == {0}
    assert not any(a.meets(b) for n, a in enumerate(boxes) for b in boxes[:n])


def test_find_a_node_at_any_depth(editor):
    editor.state.select(["twice"])
    editor.actions.group()
    editor.view.offset = plus(editor.view.offset, (5000, 0))
    Tidying(editor.board).find()
    editor.type("RES")
    assert editor.state.active == "result" and editor.scene.boxes["result"].meets(editor.view.seen)
    Tidying(editor.board).find()
    editor.type("twi")
    assert (editor.state.path, editor.state.active) == (("group",), "twice")
