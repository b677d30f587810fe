"""Colours, vectors, curves, gradients and a kernel's settings, worked on their cards."""

import pytest

import kernelwire as kw
from kernelwire.editor.model.formatting import sentence
from kernelwire.editor.model.geometry import plus
from kernelwire.editor.model.values import format_value, parsed_color
from kernelwire.errors import GraphError, KernelwireError
from tests.editor.model.headless import HeadlessEditor, node

SHADER = """
#define RADIUS 2
uniform sampler2D x;
layout(rgba32f) writeonly uniform image2D y;
uniform float gain = 0.7;  // range 0 4
uniform vec3 tint = vec3(1, 0.5, 0);  // color
uniform int mode;  // choices add, screen, multiply
uniform vec2 shift = vec2(0.1, 0.2);  // range -1 1
uniform bool flip;
void main() {
#ifdef FAST
#endif
}"""


def alone(type, **params):
    editor = HeadlessEditor({"n": node(type, params)}, layout={"n": [0, 0]})
    editor.board.settle()
    return editor


@pytest.fixture
def kernel():
    editor = alone("kernel", source=SHADER)
    editor.click(editor.at("n", "fold"))
    return editor


def params(editor):
    return editor.nodes["n"].params


def on_knot(editor, name, row):
    knots = editor.scene.cards["n"].part(f"field:{name}").knots
    return editor.view.to_screen(plus(editor.scene.boxes["n"].corner, knots.place(row)))


@pytest.mark.parametrize("op", ["min", "percentile"])
def test_reduce_shows_q_only_for_a_percentile(op):
    card = alone("reduce", op=op).scene.cards["n"]
    assert bool(card.part("field:q")) == (op == "percentile")


def test_a_colour_is_picked_in_one_step_of_undo(kernel):
    kernel.click(kernel.at("n", "field:uniforms.tint"))
    areas = kernel.board.popup.areas
    kernel.drag(areas["square"].middle, by=(0, 900))
    assert params(kernel)["uniforms"] == {"tint": [0, 0, 0]}
    kernel.click(areas["hue"].middle)
    kernel.drag(areas["square"].middle, by=(900, -900))
    assert params(kernel)["uniforms"] == {"tint": [0, 1, 1]}
    kernel.drag(areas["gain"].middle, by=(900, 0))
    assert "#00FFFF × 32" in kernel.texts("n")
    kernel.state.undo()
    assert "uniforms" not in params(kernel)


def test_a_colour_is_typed(kernel):
    kernel.click(kernel.at("n", "field:uniforms.tint"))
    kernel.click(kernel.board.popup.areas["text"].middle)
    kernel.type(" #f0F ")
    assert params(kernel)["uniforms"] == {"tint": [1, 0, 1]}
    assert parsed_color("4 2 0", [0, 0, 0, 0.5]) == [4, 2, 0, 0.5]
    for text in ("#12", "red", "1, 2", "nan, 0, 0", "1, 1, 1, 1"):
        with pytest.raises(GraphError, match="red, green and blue"):
            parsed_color(text, [0, 0, 0])


def test_a_vector_is_dragged_and_typed_by_component(kernel):
    kernel.drag(kernel.at("n", "field:uniforms.shift[1]"), by=(-50, 0))
    assert params(kernel)["uniforms"] == {"shift": [0.1, -0.3]}
    kernel.click(kernel.at("n", "field:uniforms.shift[0]"))
    kernel.type("7")
    assert params(kernel)["uniforms"] == {"shift": [7, -0.3]}
    noise = alone("noise")
    noise.drag(noise.at("n", "field:shape[0]"), by=(60, 0))
    assert repr(params(noise)["shape"]) == "[266, 256]"


def test_choices_and_checkboxes(kernel):
    kernel.click(kernel.at("n", "field:uniforms.mode"))
    kernel.choose("multiply")
    kernel.click(kernel.at("n", "field:uniforms.flip"))
    assert params(kernel)["uniforms"] == {"mode": 2, "flip": True}
    assert "multiply" in kernel.texts("n")


def test_numbers_have_their_shortest_spelling(kernel):
    kernel.click(kernel.at("n", "field:uniforms.gain"))
    assert kernel.board.popup.text == "0.7"
    assert format_value([0.699999988079071, 0.1 + 0.2]) == "0.7, 0.30000000000000004"


def test_sizes_samplers_and_defines_need_no_json(kernel):
    for name, label in {"outputs.y": "like x", "samplers.x.wrap": "repeat"}.items():
        kernel.click(kernel.at("n", f"field:{name}"))
        kernel.choose(label)
    kernel.drag(kernel.at("n", "field:outputs.y.scale"), by=(-900, 0))
    kernel.drag(kernel.at("n", "field:defines.RADIUS"), by=(12, 0))
    kernel.click(kernel.at("n", "field:defines.FAST"))
    kernel.click(kernel.at("n", "field:defines"))
    kernel.type("#define SKY vec3(0, 0, 1)")
    assert params(kernel) == {
        "source": SHADER,
        "outputs": {"y": {"like": "x", "scale": 0.05}},
        "samplers": {"x": {"wrap": "repeat"}},
        "defines": {"RADIUS": 4, "FAST": True, "SKY": "vec3(0, 0, 1)"},
    }
    kernel.click(kernel.at("n", "field:defines.FAST"))
    assert "FAST" not in params(kernel)["defines"]
    kernel.click(kernel.at("n", "field:outputs.y"))
    kernel.choose("fixed")
    kernel.drag(kernel.at("n", "field:outputs.y.shape[1]"), by=(-60, 0))
    assert params(kernel)["outputs"] == {"y": {"shape": [256, 246]}}


def test_a_missing_macro_gets_a_field():
    editor = alone("kernel", source="buffer Y { float y[COUNT]; }; void main() {}")
    assert "a value on the node" in editor.scene.cards["n"].part("error").hint
    editor.click(editor.at("n", "field:defines.COUNT"))
    editor.type("3")
    assert params(editor)["defines"] == {"COUNT": 3} and not editor.state.info("n").problem


def test_a_curve_gains_moves_and_loses_points():
    editor = alone("curve")
    editor.drag(on_knot(editor, "points", [0.5, 0.5]), on_knot(editor, "points", [0.25, 0.75]))
    assert params(editor)["points"] == [[0, 0], [0.25, 0.75], [1, 1]]
    editor.drag(on_knot(editor, "points", [0, 0]), on_knot(editor, "points", [0.5, 0]))
    assert params(editor)["points"] == [[0.25, 0.75], [0.5, 0], [1, 1]]
    editor.click(on_knot(editor, "points", [1, 1]), "right")
    editor.choose("Remove the point")
    editor.click(on_knot(editor, "points", [0.5, 0]), "right")
    editor.choose("Type its position")
    editor.type("4, 2")
    assert params(editor)["points"] == [[0.25, 0.75], [4, 2]]


def test_a_new_stop_leaves_the_gradient_as_it_was_until_it_is_coloured():
    editor = alone("ramp")
    editor.click(on_knot(editor, "stops", [0.25, 0]))
    assert params(editor)["stops"][1] == [0.25] * 4
    editor.click(on_knot(editor, "stops", [0.25, 0]))
    editor.click(editor.board.popup.areas["alpha"].middle)
    assert params(editor)["stops"] == [[0, 0, 0, 0, 1], [*[0.25] * 4, 0.5], [1] * 5]


@pytest.mark.parametrize("value", [[], [[1]], [[0, "nan"]], "x", [[0, 1], [1, 2, 3]], {"a": 1}])
def test_what_a_control_cannot_show_is_text(value):
    assert alone("curve", points=value).scene.cards["n"].part("field:points").style == "field"


def test_a_slider_takes_its_parameters_name_value_and_range():
    editor = alone("gaussian", sigma=3)
    editor.drag(editor.at("n", "in:sigma"), by=(-200, 0))
    editor.type("slider")
    slider = editor.nodes["sigma"]
    assert (slider.inputs, slider.params) == ({"default": 3.0}, {"range": [0, 32]})
    assert params(editor) == {"sigma": {"from": "sigma"}}


def test_a_groups_file_is_chosen_from_a_list():
    editor = alone("subgraph", graph="library:sharpen")
    editor.click(editor.at("n", "field:graph"))
    editor.choose("library:vignette")
    assert "softness" in editor.texts("n")
    editor.click(editor.at("n", "field:graph"))
    editor.choose("A graph file…")
    assert editor.opened == [("n", "graph")]


@pytest.mark.parametrize(
    "nodes",
    [
        {"a": node("input"), "o": node("output", x="a")},
        {"o": node("output", {"path": "../o.npy"}, x=1)},
        {
            "k": node("kernel", {"source": "writeonly buffer Y { float y[]; }; void main() {}"}),
            "o": node("output", x="k"),
        },
    ],
)
def test_advice_speaks_of_the_editor(nodes, tmp_path):
    with pytest.raises(KernelwireError) as caught:
        kw.Graph.from_dict({"kernelwire": 1, "nodes": nodes}).run(output_dir=tmp_path)
    reason, signs = caught.value.reason, ("--", "{")
    assert any(sign in reason for sign in signs)
    assert not any(sign in sentence(reason) for sign in signs)
