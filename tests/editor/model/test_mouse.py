import pytest

from kernelwire.editor.board import chrome
from kernelwire.editor.model.geometry import Box, plus
from tests.editor.model.headless import HeadlessEditor, chain, node

EMPTY = (900, 1050)


@pytest.fixture
def editor():
    return HeadlessEditor(chain()).run()


def test_zoom_keeps_the_place_under_the_cursor(editor):
    at = editor.at("less")
    editor.point(at, wheel=3)
    assert editor.view.zoom == pytest.approx(1.2**3)
    assert editor.at("less") == pytest.approx(at)


@pytest.mark.parametrize("how", [{"button": "middle"}, {"button": "right"}, {"alt": True}])
def test_panning_edits_nothing(editor, how):
    at = editor.at("less")
    editor.drag(at, by=(50, -30), **how)
    assert editor.at("less") == pytest.approx(plus(at, (50, -30)))
    assert not editor.state.dirty and not editor.board.popup


def test_the_minimap_shows_while_needed_and_steers(editor):
    assert chrome.minimap(editor.board) is None
    editor.point((900, 600), wheel=6)
    map = chrome.minimap(editor.board)
    editor.click(map.view.to_screen(editor.scene.boxes["result"].middle))
    assert editor.view.seen.middle == pytest.approx(editor.scene.boxes["result"].middle)


def test_selecting_by_click_shift_and_box(editor):
    editor.click(editor.at("twice"))
    editor.click(editor.at("ramp"), shift=True)
    assert editor.state.selection == ("twice", "ramp")
    editor.click(editor.at("twice"), shift=True)
    assert editor.state.selection == ("ramp",)
    editor.drag(plus(editor.at("less"), (0, -80)), editor.at("result"))
    assert editor.state.selection == ("less", "result")
    editor.click(EMPTY)
    assert editor.state.selection == ()


def test_a_drag_moves_the_selection_as_one_step_and_runs_nothing(editor):
    before, meaning = dict(editor.scene.boxes), editor.state.meaning
    editor.board.select("ramp", "twice")
    editor.drag(editor.at("ramp"), by=(30, 200))
    assert editor.scene.boxes == before | {
        id: before[id].moved((30, 200)) for id in ("ramp", "twice")
    }
    editor.state.undo()
    editor.board.follow()
    assert (editor.scene.boxes, editor.state.meaning, editor.state.dirty) == (
        before,
        meaning,
        False,
    )


def test_escape_takes_back_a_drag(editor):
    editor.drag(editor.at("twice", "field:b"), by=(80, 0), release=False)
    assert editor.nodes["twice"].inputs["b"] > 2
    editor.mouse.cancel()
    assert editor.nodes["twice"].inputs["b"] == 2
    assert (editor.state.undo_label, editor.state.redo_label) == (None, None)


def test_a_wire_is_made_from_either_end_moved_and_removed(editor):
    editor.drag(editor.at("ramp", "out:out"), editor.at("less", "in:b"))
    editor.drag(editor.at("twice", "in:b"), editor.at("ramp", "out:out"))
    assert editor.results()["result"] == [i * i - i for i in range(100)]
    editor.drag(editor.at("less", "in:b"), editor.at("result", "in:x"))
    assert (editor.nodes["less"].inputs, editor.nodes["result"].inputs) == (
        {"a": "twice"},
        {"x": "ramp"},
    )
    editor.drag(editor.at("result", "in:x"), EMPTY)
    assert editor.nodes["result"].inputs == {} and not editor.board.popup


def test_a_stroke_cuts_wires(editor):
    at = editor.on_wire("less", "a")
    editor.drag(plus(at, (2, -60)), by=(0, 120), button="right", ctrl=True)
    assert [id for id, _ in editor.scene.links] == ["twice", "result"]


def test_a_wire_tells_its_shape_and_type(editor):
    tip = editor.point(editor.on_wire("less", "a"))
    assert (tip.title, tip.text, tip.color_key) == ("100 float32", "twice → less", "float")


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("queues", "less in:b", "not queues"),
        ("ramp", "items in:queue", "takes queues, and this is 100 float32"),
        ("table", "less in:b", "not a table"),
        ("ramp", "column in:x", "takes a table"),
        ("short", "less in:b", "100 and 7 do not fit"),
        ("short", "ramp in:stop", "takes one number"),
    ],
)
def test_a_wire_that_cannot_work_is_refused_with_the_reason(source, target, reason):
    others = {
        "queues": node("queue", {"capacity": 4}),
        "items": node("queue_items"),
        "table": node("record", a="ramp"),
        "column": node("field"),
        "short": node("arange", {"stop": 7}),
    }
    editor = HeadlessEditor(chain() | others).run()
    tip = editor.drag(editor.at(source, "out:out"), editor.at(*target.split()))
    assert tip.bad and reason in tip.text and reason in editor.said[-1]
    assert not editor.state.dirty


def test_pins_are_coloured_by_type():
    editor = HeadlessEditor(
        {
            "whole": node("arange"),
            "real": node("fill", {"shape": [4, 4], "value": 0.5}),
            "truth": node("math", {"op": "less"}, a="whole", b=3),
            "colours": node("colormap", x="real"),
            "queues": node("queue", {"capacity": 4}),
            "rows": node("record", a="whole"),
        }
    ).run()
    color_keys = [card.output(None).color_key for card in editor.scene.cards.values()]
    assert color_keys == ["int", "float", "bool", "picture", "queue", "table"]


def test_a_dropped_wire_offers_what_fits_and_is_one_step():
    editor = HeadlessEditor(chain() | {"queues": node("queue", {"capacity": 4})}).run()
    editor.drag(editor.at("queues", "out:out"), EMPTY)
    assert "dequeue" in editor.listed() and not {"math", "arange"} & set(editor.listed())
    editor.board.popup = None
    editor.drag(editor.at("less", "out:out"), EMPTY)
    assert not {"dequeue", "arange"} & set(editor.listed())
    editor.type("sin")
    assert editor.nodes["sin"].model_dump(exclude_defaults=True) == node(
        "math", {"op": "sin"}, a="less"
    )
    editor.state.undo()
    assert not editor.state.dirty


def test_a_wire_dropped_from_an_input_offers_sources(editor):
    editor.drag(editor.at("twice", "in:b"), EMPTY)
    assert "output" not in editor.listed()
    editor.type("slider")
    assert editor.results()["result"][4] == 7.0


def test_a_node_dropped_on_a_wire_is_inserted_with_room_made():
    editor = HeadlessEditor(chain() | {"minus": node("math", {"op": "negate"})}).run()
    editor.drag(editor.at("minus"), editor.on_wire("less", "a"))
    assert editor.results()["result"][:3] == [-1, -3, -5]
    boxes = editor.scene.boxes
    assert boxes["twice"].right < boxes["minus"].left < boxes["minus"].right < boxes["less"].left
    editor.state.undo()
    assert not editor.state.dirty


def test_the_menu_of_a_wire_inserts_a_node(editor):
    editor.click(editor.on_wire("result", "x"), "right")
    editor.choose("Insert a node…")
    editor.type("abs")
    assert editor.results()["result"][:2] == [1, 1]


def test_the_palette_groups_and_searches(editor):
    editor.click(EMPTY, times=2)
    listed = editor.listed()
    assert listed.index("Buffers") < listed.index("fill") < listed.index("Kernels")
    assert listed.index("Kernels") < listed.index("gaussian") and "sin" not in listed
    for query, best in [
        ("sin", "sin"),
        ("GAUS", "gaussian"),
        ("blur", "gaussian"),
        ("sum scan", "sum"),
    ]:
        editor.board.popup.search(query)
        assert editor.board.popup.current.label == best
    editor.type("no such thing")
    assert not editor.state.dirty


def test_numbers_are_scrubbed_as_one_step_and_typed(editor):
    editor.drag(editor.at("less", "field:b"), by=(24, 0))
    assert repr(editor.nodes["less"].inputs["b"]) == "5"
    editor.state.undo()
    assert not editor.state.dirty
    editor.click(editor.at("ramp", "field:stop"))
    editor.type("many")
    assert "stop cannot be 'many'" in editor.board.popup.problem
    editor.type("3.0")
    assert editor.results()["result"] == [-1, 1, 3]


def test_an_input_with_a_range_is_a_slider():
    editor = HeadlessEditor({"gain": node("input", {"range": [0, 10]}, default=2)})
    editor.drag(editor.at("gain", "field:default"), by=(50, 0))
    assert editor.nodes["gain"].inputs == {"default": 4.5}
    assert editor.scene.cards["gain"].part("field:default").share == 0.45


def test_a_parameter_is_wired_by_its_pin_or_from_a_list():
    editor = HeadlessEditor(chain() | {"three": node("constant", {"value": 3})}).run()
    editor.drag(editor.at("three", "out:out"), editor.at("ramp", "in:stop"))
    editor.drag(editor.at("three", "out:out"), editor.at("ramp"))
    editor.choose("step")
    assert editor.nodes["ramp"].params == {"stop": {"from": "three"}, "step": {"from": "three"}}
    assert editor.results()["result"] == [-1]


def test_choosing_an_operation_shows_only_its_operands(editor):
    editor.click(editor.at("less", "field:op"))
    editor.type("mix")
    assert [pin.name for pin in editor.scene.cards["less"].pins if pin.socket] == [
        "in:a",
        "in:b",
        "in:c",
    ]


def test_the_dispatch_is_edited_in_place_and_turns_red(editor):
    editor.click(editor.at("twice", "mode"))
    editor.choose("cover")
    editor.click(editor.at("twice", "local"))
    editor.type("16")
    card = editor.run().scene.cards["twice"]
    shown = card.part("mode").value, card.part("groups").value, card.part("figures").text
    assert shown == ("cover", "7", "11% idle") and card.part("figures").value.endswith("s")
    editor.drag(editor.at("twice", "local"), by=(60, 0))
    assert editor.run().scene.cards["twice"].part("groups").value == "2"
    editor.click(editor.at("twice", "local"))
    editor.type("64x64")
    card = editor.scene.cards["twice"]
    assert card.part("local").bad and "this device allows 1,024" in card.part("error").hint
    editor.state.undo()
    editor.click(editor.at("twice", "groups"))
    editor.type("1")
    card = editor.run().scene.cards["twice"]
    assert card.part("groups").bad and "36 of 100 elements" in card.part("error").hint


def test_renaming_keeps_wires_and_refuses_bad_names(editor):
    editor.click(editor.at("twice"), times=2)
    for name, reason in [("less", "already"), ("a.b", "no dots"), (" ", "no dots")]:
        editor.type(name)
        assert reason in editor.board.popup.problem
    editor.type("двойной")
    assert editor.nodes["less"].inputs["a"] == editor.state.active == "двойной"


def test_a_note_is_written_moved_and_resized(editor):
    editor.point((300, 900))
    editor.actions.add_note()
    editor.type("Two\nlines")
    editor.drag((320, 920), by=(10, 10))
    editor.drag((546, 1026), by=(60, 30))
    assert editor.view.box_on_screen(editor.scene.notes["note"]) == pytest.approx(
        Box(310, 910, 610, 1060), abs=1
    )
    assert editor.state.root.notes["note"].text == "Two\nlines"
    for _ in range(3):
        editor.state.undo()
    assert not editor.state.dirty


def test_the_breadcrumb_leads_back_to_the_view_that_was_left(editor):
    editor.board.select("twice", "less")
    editor.actions.group()
    editor.point(EMPTY, wheel=-1)
    at = editor.at("group")
    editor.click(at, times=2)
    crumbs = chrome.crumbs(editor.board, lambda text: 7 * len(text))
    assert [crumb.label for crumb in crumbs] == ["Untitled", "group"]
    assert "100 float32" in editor.run().texts("twice")
    editor.click(crumbs[0].box.middle)
    assert (editor.state.path, editor.at("group")) == ((), at)


def test_a_covered_canvas_ignores_the_mouse(editor):
    editor.drag(editor.at("ramp"), by=(40, 40), covered=True)
    assert not editor.state.dirty and not editor.state.selection


def test_editing_a_value_leaves_the_selection(editor):
    editor.click(editor.at("result"))
    editor.drag(editor.at("twice", "field:b"), by=(40, 0))
    editor.click(editor.at("less", "field:b"))
    editor.type("5")
    assert editor.nodes["twice"].inputs["b"] > 2 and editor.nodes["less"].inputs["b"] == 5
    assert editor.state.selection == ("result",)
    # A field that cannot be scrubbed is one more place to take the card by.
    editor.drag(editor.at("less", "field:op"), by=(0, 50))
    assert (editor.state.selection, editor.state.undo_label) == (("less",), "Move")


def test_no_tip_covers_a_new_node_until_the_pointer_moves(editor):
    editor.drag(editor.at("twice", "out:out"), (900, 100))
    editor.type("sin")
    assert editor.point((900, 100)) is None and editor.mouse.hover.pin
    assert editor.point((901, 100)).title == "100 float32"


@pytest.mark.parametrize("place", [(1790, 1190), (5, 5), "beside a node"])
def test_a_node_at_a_dropped_wire_is_in_view_and_covers_no_other(editor, place):
    place = plus(editor.at("less"), (-140, 60)) if isinstance(place, str) else place
    editor.drag(editor.at("ramp", "out:out"), place)
    editor.type("sin")
    boxes = dict(editor.run().scene.boxes)
    new = boxes.pop("sin")
    assert new.within(editor.view.seen) == new
    assert not any(map(new.meets, boxes.values()))
