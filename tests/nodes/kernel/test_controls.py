"""What a shader tells the editor: its uniforms' controls, its macros, samplers and sizes."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kernelwire as kw
from kernelwire.errors import KernelwireError
from kernelwire.graph import Node, ports_of
from kernelwire.kernel import Range
from tests.fuzzing import examples


def fields(text):
    node = Node(type="kernel", params={"source": f"{text}\nvoid main() {{}}"})
    ports = ports_of(node, Path())
    return {field.name: field for field in (*ports.fields, *ports.settings)}


@pytest.mark.parametrize(
    "comment",
    [
        "// range -1 4",
        "//range -1.0, 4.0f\r",
        "/* Range: [-1, 4] */",
        "/// range −1 to 4.",
        "//\trange\u00a0-1..4  ",
    ],
)
def test_a_range_as_people_type_it(comment):
    assert fields(f"uniform float gain = 9.0; {comment}")["uniforms.gain"].range == Range(-1, 4)


def test_each_uniform_takes_the_comment_on_its_own_line():
    found = fields("""/* two
        lines */ uniform vec3 tint;  // color
        // range 5 6
        uniform int steps;
        uniform int mode;  // choices add, screen, soft light
        uniform Block {
            vec4 sky;  // colour
            ivec2 shift;  // range -8 8
        };""")
    controls = {name[9:]: (f.control, f.range, f.labels) for name, f in found.items()}
    assert controls == {
        "tint": ("color", None, ()),
        "steps": (None, None, ()),
        "mode": (None, None, ("add", "screen", "soft light")),
        "sky": ("color", None, ()),
        "shift": (None, Range(-8, 8), ()),
    }


@pytest.mark.parametrize(
    "comment",
    ["range 4 0", "range 0 1e99", "range of the blur", "color", "choices a", "choices a,,b"],
)
def test_any_other_comment_is_prose(comment):
    field = fields(f"uniform int n; // {comment}")["uniforms.n"]
    assert (field.control, field.range, field.labels) == (None, None, ())


WORDS = ["range", "color", "choices", " ", ",", "1", "-", ".", "e9", "nan", "[", "٣", "/*", "#"]


@settings(max_examples=examples(150))
@given(
    st.lists(st.sampled_from(WORDS) | st.text(st.characters(exclude_characters="\r\n\\"))),
    st.sampled_from(["float", "uint", "bool", "vec3", "mat2"]),
)
def test_no_comment_breaks_a_shader(words, kind):
    field = fields(f"uniform {kind} u; // {''.join(words)}")["uniforms.u"]
    assert not field.range or 0 < field.range.high - field.range.low < math.inf
    assert all(field.labels)


def test_a_range_never_clamps():
    source = """writeonly buffer Y { float y[1]; };
    uniform float gain;  // range 0 1
    void main() { y[0] = gain; }"""
    assert kw.run_node("kernel", {}, {"source": source, "uniforms": {"gain": 7.5}})["y"] == [7.5]


def test_macros_samplers_and_sizes_are_fields():
    found = fields("""#ifndef GUARD
        #define GUARD
        #define RADIUS 4
        #define GAIN (0.5f)
        #define MASK 0xffu
        #endif
        #ifdef FAST
        #endif
        uniform sampler2D photo;
        writeonly buffer Y { float y[]; };""")
    assert {name: field.default for name, field in found.items()} == {
        "outputs.y": None,
        "samplers.photo.filter": "linear",
        "samplers.photo.wrap": "clamp",
        "defines.RADIUS": 4,
        "defines.GAIN": 0.5,
        "defines.FAST": False,
    }


def scaled(output):
    source = """uniform sampler2D x;
    layout(rgba32f) writeonly uniform image2D y;
    void main() { imageStore(y, ivec2(gl_GlobalInvocationID.xy), vec4(1)); }"""
    params = {"source": source, "outputs": {"y": output}}
    return kw.run_node("kernel", {"x": np.zeros((10, 31, 3), "f4")}, params)["y"]


@pytest.mark.parametrize(("scale", "shape"), [(0.5, (5, 16)), ([2, 0.001], (20, 1))])
def test_an_output_takes_a_scale(scale, shape):
    np.testing.assert_array_equal(scaled({"like": "x", "scale": scale}), np.ones((*shape, 4)))


@pytest.mark.parametrize(
    "output",
    [{"shape": [2, 2], "scale": 2}, *({"like": "x", "scale": s} for s in (0, [1, 1, 1], 1e9))],
)
def test_a_scale_that_cannot_work_is_refused(output):
    with pytest.raises(KernelwireError, match=r"scale|outputs|too many"):
        scaled(output)
