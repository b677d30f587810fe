import pytest

from kernelwire.editor.model import chrome
from kernelwire.editor.model.geometry import Box, plus
from tests.editor.model.desk import Desk, chain, node

EMPTY = (900, 1050)


@pytest.fixture
def desk():
    return Desk(chain()).run()


def test_zoom_keeps_the_place_under_the_cursor(desk):
    at = desk.at("less")
    desk.point(at, wheel=3)
    assert desk.view.zoom == pytest.approx(1.2**3)
    assert desk.at("less") == pytest.approx(at)


@pytest.mark.parametrize("how", [{"button": "middle"}, {"button": "right"}, {"alt": True}])
def test_panning_edits_nothing(desk, how):
    at = desk.at("less")
    desk.drag(at, by=(50, -30), **how)
    assert desk.at("less") == pytest.approx(plus(at, (50, -30)))
    assert not desk.state.dirty and not desk.board.popup


def test_the_minimap_shows_while_needed_and_steers(desk):
    assert chrome.minimap(desk.board) is None
    desk.point((900, 600), wheel=6)
    map = chrome.minimap(desk.board)
    desk.click(map.view.to_screen(desk.scene.boxes["result"].middle))
    assert desk.view.seen.middle == pytest.approx(desk.scene.boxes["result"].middle)


def test_selecting_by_click_shift_and_box(desk):
    desk.click(desk.at("twice"))
    desk.click(desk.at("ramp"), shift=True)
    assert desk.state.selection == ("twice", "ramp")
    desk.click(desk.at("twice"), shift=True)
    assert desk.state.selection == ("ramp",)
    desk.drag(plus(desk.at("less"), (0, -80)), desk.at("result"))
    assert desk.state.selection == ("less", "result")
    desk.click(EMPTY)
    assert desk.state.selection == ()


def test_a_drag_moves_the_selection_as_one_step_and_runs_nothing(desk):
    before, meaning = dict(desk.scene.boxes), desk.state.meaning
    desk.board.select("ramp", "twice")
    desk.drag(desk.at("ramp"), by=(30, 200))
    assert desk.scene.boxes == before | {
        id: before[id].moved((30, 200)) for id in ("ramp", "twice")
    }
    desk.state.undo()
    desk.board.follow()
    assert (desk.scene.boxes, desk.state.meaning, desk.state.dirty) == (before, meaning, False)


def test_escape_takes_back_a_drag(desk):
    desk.drag(desk.at("twice", "field:b"), by=(80, 0), release=False)
    assert desk.nodes["twice"].inputs["b"] > 2
    desk.mouse.cancel()
    assert desk.nodes["twice"].inputs["b"] == 2
    assert (desk.state.undo_label, desk.state.redo_label) == (None, None)


def test_a_wire_is_made_from_either_end_moved_and_removed(desk):
    desk.drag(desk.at("ramp", "out:out"), desk.at("less", "in:b"))
    desk.drag(desk.at("twice", "in:b"), desk.at("ramp", "out:out"))
    assert desk.results()["result"] == [i * i - i for i in range(100)]
    desk.drag(desk.at("less", "in:b"), desk.at("result", "in:x"))
    assert (desk.nodes["less"].inputs, desk.nodes["result"].inputs) == (
        {"a": "twice"},
        {"x": "ramp"},
    )
    desk.drag(desk.at("result", "in:x"), EMPTY)
    assert desk.nodes["result"].inputs == {} and not desk.board.popup


def test_a_stroke_cuts_wires(desk):
    at = desk.on_wire("less", "a")
    desk.drag(plus(at, (2, -60)), by=(0, 120), button="right", ctrl=True)
    assert [id for id, _ in desk.scene.links] == ["twice", "result"]


def test_a_wire_tells_its_shape_and_type(desk):
    tip = desk.point(desk.on_wire("less", "a"))
    assert (tip.title, tip.text, tip.tone) == ("100 float32", "twice → less", "float")


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("less", "twice in:b", "cycle: twice → less → twice"),
        ("less", "less in:b", "cannot read itself"),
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
    desk = Desk(chain() | others).run()
    tip = desk.drag(desk.at(source, "out:out"), desk.at(*target.split()))
    assert tip.bad and reason in tip.text and reason in desk.said[-1]
    assert not desk.state.dirty


def test_pins_are_coloured_by_type():
    desk = Desk(
        {
            "whole": node("arange"),
            "real": node("fill", {"shape": [4, 4], "value": 0.5}),
            "truth": node("math", {"op": "less"}, a="whole", b=3),
            "colours": node("colormap", x="real"),
            "queues": node("queue", {"capacity": 4}),
            "rows": node("record", a="whole"),
        }
    ).run()
    tones = [card.output(None).tone for card in desk.scene.cards.values()]
    assert tones == ["int", "float", "bool", "picture", "queue", "table"]


def test_a_dropped_wire_offers_what_fits_and_is_one_step():
    desk = Desk(chain() | {"queues": node("queue", {"capacity": 4})}).run()
    desk.drag(desk.at("queues", "out:out"), EMPTY)
    assert "dequeue" in desk.listed() and not {"math", "arange"} & set(desk.listed())
    desk.board.popup = None
    desk.drag(desk.at("less", "out:out"), EMPTY)
    assert not {"dequeue", "arange"} & set(desk.listed())
    desk.type("sin")
    assert desk.nodes["sin"].model_dump(exclude_defaults=True) == node(
        "math", {"op": "sin"}, a="less"
    )
    desk.state.undo()
    assert not desk.state.dirty


def test_a_wire_dropped_from_an_input_offers_sources(desk):
    desk.drag(desk.at("twice", "in:b"), EMPTY)
    assert "output" not in desk.listed()
    desk.type("slider")
    assert desk.results()["result"][4] == 1.0


def test_a_node_dropped_on_a_wire_is_inserted_with_room_made():
    desk = Desk(chain() | {"minus": node("math", {"op": "negate"})}).run()
    desk.drag(desk.at("minus"), desk.on_wire("less", "a"))
    assert desk.results()["result"][:3] == [-1, -3, -5]
    boxes = desk.scene.boxes
    assert boxes["twice"].right < boxes["minus"].left < boxes["minus"].right < boxes["less"].left
    desk.state.undo()
    assert not desk.state.dirty


def test_the_menu_of_a_wire_inserts_a_node(desk):
    desk.click(desk.on_wire("result", "x"), "right")
    desk.choose("Insert a node…")
    desk.type("abs")
    assert desk.results()["result"][:2] == [1, 1]


def test_the_palette_groups_and_searches(desk):
    desk.click(EMPTY, times=2)
    listed = desk.listed()
    assert listed.index("Buffers") < listed.index("fill") < listed.index("Kernels")
    assert listed.index("Kernels") < listed.index("gaussian") and "sin" not in listed
    for query, best in [
        ("sin", "sin"),
        ("GAUS", "gaussian"),
        ("blur", "gaussian"),
        ("sum scan", "sum"),
    ]:
        desk.board.popup.search(query)
        assert desk.board.popup.current.label == best
    desk.type("no such thing")
    assert not desk.state.dirty


def test_numbers_are_scrubbed_as_one_step_and_typed(desk):
    desk.drag(desk.at("less", "field:b"), by=(24, 0))
    assert repr(desk.nodes["less"].inputs["b"]) == "5"
    desk.state.undo()
    assert not desk.state.dirty
    desk.click(desk.at("ramp", "field:stop"))
    desk.type("many")
    assert "stop cannot be 'many'" in desk.board.popup.problem
    desk.type("3.0")
    assert desk.results()["result"] == [-1, 1, 3]


def test_an_input_with_a_range_is_a_slider():
    desk = Desk({"gain": node("input", {"range": [0, 10]}, default=2)})
    desk.drag(desk.at("gain", "field:default"), by=(50, 0))
    assert desk.nodes["gain"].inputs == {"default": 4.5}
    assert desk.scene.cards["gain"].part("field:default").share == 0.45


def test_a_parameter_is_wired_by_its_pin_or_from_a_list():
    desk = Desk(chain() | {"three": node("constant", {"value": 3})}).run()
    desk.drag(desk.at("three", "out:out"), desk.at("ramp", "in:stop"))
    desk.drag(desk.at("three", "out:out"), desk.at("ramp"))
    desk.choose("step")
    assert desk.nodes["ramp"].params == {"stop": {"from": "three"}, "step": {"from": "three"}}
    assert desk.results()["result"] == [-1]


def test_choosing_an_operation_shows_only_its_operands(desk):
    desk.click(desk.at("less", "field:op"))
    desk.type("mix")
    assert [pin.name for pin in desk.scene.cards["less"].pins if pin.socket] == [
        "in:a",
        "in:b",
        "in:c",
    ]


def test_the_dispatch_is_edited_in_place_and_turns_red(desk):
    desk.click(desk.at("twice", "mode"))
    desk.choose("cover")
    desk.click(desk.at("twice", "local"))
    desk.type("16")
    card = desk.run().scene.cards["twice"]
    shown = card.part("mode").value, card.part("groups").value, card.part("figures").text
    assert shown == ("cover", "7", "11% idle") and card.part("figures").value.endswith("s")
    desk.drag(desk.at("twice", "local"), by=(60, 0))
    assert desk.run().scene.cards["twice"].part("groups").value == "2"
    desk.click(desk.at("twice", "local"))
    desk.type("64x64")
    card = desk.scene.cards["twice"]
    assert card.part("local").bad and "this device allows 1,024" in card.part("error").hint
    desk.state.undo()
    desk.click(desk.at("twice", "groups"))
    desk.type("1")
    card = desk.run().scene.cards["twice"]
    assert card.part("groups").bad and "36 of 100 elements" in card.part("error").hint


def test_renaming_keeps_wires_and_refuses_bad_names(desk):
    desk.click(desk.at("twice"), times=2)
    for name, reason in [("less", "already"), ("a.b", "no dots"), (" ", "no dots")]:
        desk.type(name)
        assert reason in desk.board.popup.problem
    desk.type("двойной")
    assert desk.nodes["less"].inputs["a"] == desk.state.active == "двойной"


def test_a_note_is_written_moved_and_resized(desk):
    desk.point((300, 900))
    desk.actions.add_note()
    desk.type("Two\nlines")
    desk.drag((320, 920), by=(10, 10))
    desk.drag((546, 1026), by=(60, 30))
    assert desk.view.box_on_screen(desk.scene.notes["note"]) == pytest.approx(
        Box(310, 910, 610, 1060), abs=1
    )
    assert desk.state.root.notes["note"].text == "Two\nlines"
    for _ in range(3):
        desk.state.undo()
    assert not desk.state.dirty


def test_the_breadcrumb_leads_back_to_the_view_that_was_left(desk):
    desk.board.select("twice", "less")
    desk.actions.group()
    desk.point(EMPTY, wheel=-1)
    at = desk.at("group")
    desk.click(at, times=2)
    crumbs = chrome.crumbs(desk.board, lambda text: 7 * len(text))
    assert [crumb.label for crumb in crumbs] == ["Untitled", "group"]
    assert "100 float32" in desk.run().texts("twice")
    desk.click(crumbs[0].box.middle)
    assert (desk.state.path, desk.at("group")) == ((), at)


def test_a_covered_canvas_ignores_the_mouse(desk):
    desk.drag(desk.at("ramp"), by=(40, 40), covered=True)
    assert not desk.state.dirty and not desk.state.selection


def test_editing_a_value_leaves_the_selection(desk):
    desk.click(desk.at("result"))
    desk.drag(desk.at("twice", "field:b"), by=(40, 0))
    desk.click(desk.at("less", "field:b"))
    desk.type("5")
    assert desk.nodes["twice"].inputs["b"] > 2 and desk.nodes["less"].inputs["b"] == 5
    assert desk.state.selection == ("result",)
    # A field that cannot be scrubbed is one more place to take the card by.
    desk.drag(desk.at("less", "field:op"), by=(0, 50))
    assert (desk.state.selection, desk.state.undo_label) == (("less",), "Move")


def test_no_tip_covers_a_new_node_until_the_pointer_moves(desk):
    desk.drag(desk.at("twice", "out:out"), (900, 100))
    desk.type("sin")
    assert desk.point((900, 100)) is None and desk.mouse.hover.pin
    assert desk.point((901, 100)).title == "100 float32"


@pytest.mark.parametrize("place", [(1790, 1190), (5, 5), "beside a node"])
def test_a_node_at_a_dropped_wire_is_in_view_and_covers_no_other(desk, place):
    place = plus(desk.at("less"), (-140, 60)) if isinstance(place, str) else place
    desk.drag(desk.at("ramp", "out:out"), place)
    desk.type("sin")
    boxes = dict(desk.run().scene.boxes)
    new = boxes.pop("sin")
    assert new.within(desk.view.seen) == new
    assert not any(map(new.meets, boxes.values()))
