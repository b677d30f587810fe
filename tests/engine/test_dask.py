import dask.array as da
import numpy as np
import pytest

import kernelwire as kw
from kernelwire.dask import map_graph

NOISE = np.random.default_rng(0).random((45, 38), "f4")


def chain(*steps, source="input", **extra):
    """Each step is a type and its parameters, and reads the step before it."""
    nodes, last = {"x": {"type": source}, **extra}, "x"
    for number, (kind, params) in enumerate(steps):
        id = f"{kind}{number}"
        nodes[id], last = {"type": kind, "inputs": {"x": last}, "params": params}, id
    nodes["y"] = {"type": "output", "inputs": {"x": last}}
    return {"kernelwire": 1, "nodes": nodes}


def assert_as_whole(data, array, chunks):
    graph = kw.Graph.from_dict(data)
    whole = graph.run({"x": array})["y"]
    tiled = map_graph(graph, {"x": da.from_array(array, chunks)})["y"]
    assert (tiled.shape, tiled.dtype) == (whole.shape, whole.dtype)
    np.testing.assert_allclose(tiled.compute(), whole, rtol=1e-6, atol=1e-6)


SPREAD = chain(("stencil", {"expression": "max(x[-1, 0], x[0, 2]) * 0.9", "mode": "mirror"}))
SPREAD["nodes"]["y"]["params"] = {"feeds": "x"}

RISE = """#version 430
layout(local_size_x = 8, local_size_y = 8) in;
layout(r32f) readonly uniform image2D x;
layout(r32f) writeonly uniform image2D y;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(y, at, imageLoad(x, max(at - ivec2(1, 2), 0)) - imageLoad(x, at));
}"""


@pytest.mark.parametrize(
    "steps",
    [
        [("gaussian", {"sigma": [1, 0.5]}), ("sobel", {"mode": "constant", "cval": 3})],
        [("morphology", {"op": "tophat", "size": 4}), ("median", {"mode": "nearest"})],
        [("convolve", {"weights": NOISE[:2, :5].tolist(), "mode": "wrap"})] * 2,
        [("gaussian", {"sigma": 10, "mode": "wrap"})],
        [("repeat", {"graph": SPREAD, "count": 5})],
        [("kernel", {"source": RISE, "reach": [2, 1]})],
        [("subgraph", {"graph": SPREAD}), ("colormap", {"range": [0, 1]})],
    ],
)
def test_tiles_give_the_whole_result(steps):
    assert_as_whole(chain(*steps), NOISE, (11, (3, 20, 14, 1)))


def test_a_wired_radius_counts_inside_a_subgraph_too():
    blur = ("gaussian", {"sigma": {"from": "width"}})
    width = {"type": "input", "inputs": {"default": 1.5}}
    inner = chain(blur, width={"type": "input"})
    data = chain(blur, ("subgraph", {"graph": inner}), width=width)
    data["nodes"]["subgraph1"]["inputs"]["width"] = "width"
    assert_as_whole(data, NOISE, 15)


@pytest.mark.parametrize(
    "last", [("color", {}), ("slice", {"index": "..., 1"}), ("reduce", {"op": "max", "axis": -1})]
)
def test_channels_stay_together(last):
    picture = np.random.default_rng(0).integers(0, 256, (30, 20, 3), "u1")
    assert_as_whole(chain(("gaussian", {"sigma": 1}), last, source="image"), picture, (12, 9, 1))


def test_a_thin_tile_of_a_volume_is_no_colour_picture():
    volume = NOISE[:30, :10].reshape(5, 6, 10)
    assert_as_whole(chain(("sobel", {}), source="image"), volume, (5, 6, 1))


def test_several_inputs_and_outputs():
    graph = kw.Graph()
    a, b = graph.add("input", id="a"), graph.add("input", id="b")
    rise = graph.add("stencil", {"a": a, "b": b}, {"expression": "a[1, 0] - b"})
    graph.add("output", {"x": rise}, id="rise")
    graph.add("output", {"x": graph.add("math", {"a": a, "b": b}, {"op": "less"})}, id="less")
    graph.add("output", {"x": [1, 2]}, id="fixed")
    graph.add("expect", {"x": graph.add("reduce", {"x": a}), "expected": 0})
    tiled = map_graph(graph, {"a": da.from_array(NOISE, 16), "b": da.from_array(NOISE[::-1], 9)})
    below = np.vstack([NOISE[1:], NOISE[-1:]])
    np.testing.assert_array_equal(tiled["rise"], below - NOISE[::-1])
    np.testing.assert_array_equal(tiled["less"], NOISE[::-1] > NOISE, strict=True)
    assert tiled["fixed"].compute().tolist() == [1, 2]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([("reduce", {})], "reduce0: .*all of axis 0"),
        ([("slice", {"index": ":, ::-1"})], "slice0: .*all of axis 1"),
        ([("sobel", {}), ("transpose", {})], "transpose1: "),
        ([("expression", {"expression": "x + index"})], "expression0: .*index"),
        (
            [("expression", {"expression": "x + b", "b": NOISE.tolist()})],
            "expression0: .*on a small one",
        ),
        ([("kernel", {"source": RISE})], "kernel0: .*set its `reach`"),
        ([("colormap", {})], "colormap0: .*range"),
        ([("sobel", {}), ("sobel", {"mode": "wrap"})], "sobel1: .*sobel0.*wrap"),
        ([("subgraph", {"graph": chain(("fft", {}))})], r"subgraph0\.fft0: "),
        ([("repeat", {"graph": SPREAD, "until": "y"})], "repeat0: "),
    ],
)
def test_a_graph_that_cannot_be_tiled_is_refused_by_node(steps, message):
    with pytest.raises(kw.GraphError, match=message):
        map_graph(kw.Graph.from_dict(chain(*steps)), {"x": da.from_array(NOISE, 16)})
