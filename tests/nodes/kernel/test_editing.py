"""Compile errors, and files that change between runs."""

import pickle

import pytest

import kernelwire as kw

MAIN = """#version 430
#include "gain.glsl"
layout(local_size_x = 1) in;
buffer X { float x[]; };
uniform float unused = 1.0;
void main() { x[0] = gain(x[0]); }
"""
GAIN = """// A note.
#define TIMES(a, b) \\
    (a * b)
float gain(float v) {{
    return TIMES(v, {});
}}
"""


@pytest.fixture
def graph(tmp_path):
    (tmp_path / "main.comp").write_text(MAIN)
    (tmp_path / "gain.glsl").write_text(GAIN.format("2.0"))
    nodes = {
        "k": {"type": "kernel", "inputs": {"x": [1.0]}, "params": {"file": "main.comp"}},
        "y": {"type": "output", "inputs": {"x": "k"}},
    }
    return kw.Graph.from_dict({"kernelwire": 1, "nodes": nodes}, tmp_path)


@pytest.mark.parametrize("check", [False, True])
@pytest.mark.parametrize("broken", ["lost", "vec2(1).z", "1.0 +"])
def test_a_compile_error_points_into_the_include(graph, tmp_path, broken, check):
    (tmp_path / "gain.glsl").write_text(GAIN.format(broken))
    with pytest.raises(kw.KernelwireError, match=r"^k: gain\.glsl:5: ") as caught:
        graph.run(check=check)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.node) == (str(tmp_path / "gain.glsl"), 5, "k")


@pytest.mark.parametrize("cache", [False, True])
def test_saving_an_include_reruns_the_node_and_a_broken_edit_can_be_mended(graph, tmp_path, cache):
    session, include = kw.Session(graph, cache=cache), tmp_path / "gain.glsl"
    assert session.run()["y"] == 2
    assert include in session.inspect().files
    include.write_text(GAIN.format("30.0"))
    assert session.run()["y"] == 30
    for damage in (
        lambda: include.write_text(GAIN.format("lost")),
        lambda: include.write_text("{"),
        include.unlink,
    ):
        damage()
        broken = session.inspect()
        assert [error.node for error in broken.errors] == ["k"]
        assert include in broken.files
    include.write_text(GAIN.format("400.0"))
    assert session.run()["y"] == 400


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({}, "as `file` or as `source`"),
        ({"file": "lost.comp"}, "no shader file .*lost.comp"),
        ({"file": "."}, "no shader file"),
        ({"source": "float f() { return 1.0; }"}, r"no function `void main\(\)`"),
    ],
)
def test_a_shader_that_is_not_there(params, message):
    with pytest.raises(kw.KernelwireError, match=message):
        kw.run_node("kernel", {}, params)
