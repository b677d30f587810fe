"""A cast to 8 or 16 bits gives results of that type, and is widened for the nodes that read it."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.api.export import export
from kernelwire.dtypes import SMALL
from tests.nodes.agreement import DTYPES, agrees, sample

X = np.float32([[-3.5, 0.9, 200.7], [255.9, 300, np.nan]])
BYTES = np.uint8([[0, 0, 200], [255, 255, 0]])


def graph_of(after=None):
    graph = kw.Graph()
    wire = graph.add("cast", {"x": graph.add("input", id="x")}, {"dtype": "uint8"})
    graph.add("output", {"x": after(graph, wire) if after else wire}, id="y")
    return graph


def assert_bytes(array):
    np.testing.assert_array_equal(array, BYTES, strict=True)


@pytest.mark.parametrize("source", DTYPES)
def test_from_every_type(source):
    x = sample(300, source)
    x = x * np.geomspace(1e-8, 1e6, 300).astype(source) if x.dtype.kind == "f" else x
    for target in SMALL:
        agrees("cast", {"x": x}, {"dtype": target})


@pytest.mark.parametrize("source", ["float32", "float64"])
def test_float16_rounds_as_numpy_does_around_every_tie(source):
    halves = np.r_[np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(source), 65536]
    ties = ((halves[1:] + halves[:-1]) / 2).astype(source)
    x = np.r_[ties, np.nextafter(ties, 0), -np.nextafter(ties, np.inf), 1e38, -0.0].astype(source)
    out = agrees("cast", {"x": x}, {"dtype": "float16"})["out"]
    np.testing.assert_array_equal(np.signbit(out), np.signbit(x))


@pytest.mark.parametrize(
    ("kind", "inputs", "params", "expected"),
    [
        ("expression", {}, {"expression": "x + 100"}, BYTES + np.uint32(100)),
        ("cast", {}, {"dtype": "uint32"}, BYTES),
        ("scatter", {"indices": [1], "values": 9}, {"op": "add"}, BYTES + np.uint32([[0], [9]])),
    ],
)
def test_readers_widen(kind, inputs, params, expected):
    graph = graph_of(lambda graph, wire: graph.add(kind, {"x": wire, **inputs}, params))
    np.testing.assert_array_equal(graph.run({"x": X})["y"], expected.astype("u4"), strict=True)


def test_bytes_that_are_only_passed_on_stay_wide():
    graph = kw.Graph()
    graph.add("output", {"x": graph.add("input", id="x")}, id="y")
    assert graph.run({"x": BYTES})["y"].dtype == np.uint32


@pytest.mark.parametrize("cache", [False, True])
def test_every_run_of_a_session(cache):
    session = kw.Session(graph_of(), cache=cache)
    for _ in range(4):
        result = session.run({"x": X})
        assert_bytes(result["y"])
        assert result.forms["y"].dtype == np.uint8


def test_buffers_and_their_pickles():
    buffer = graph_of().run({"x": X}, download=False)["y"]
    assert_bytes(buffer.numpy())
    copy = pickle.loads(pickle.dumps(buffer))
    assert_bytes(np.asarray(copy))
    assert kw.run_node("math", {"a": copy, "b": copy})["out"].max() == 510


@pytest.mark.parametrize(("kind", "params"), [("subgraph", {}), ("repeat", {"count": 3})])
def test_out_of_a_nested_graph(kind, params):
    body = graph_of().to_dict()
    if kind == "repeat":
        body["nodes"]["y"]["params"] = {"feeds": "x"}
    assert_bytes(kw.run_node(kind, {"x": X}, {"graph": body, **params})["y"])


def test_files_and_exports(tmp_path):
    graph = kw.Graph()
    wire = graph.add("cast", {"x": X}, {"dtype": "uint8"})
    graph.add("output", {"x": wire}, {"path": "y.npy"}, id="y")
    graph.run(output_dir=tmp_path)
    assert_bytes(np.load(tmp_path / "y.npy"))
    export(graph_of().document, tmp_path / "export", {"x": X})
    line = [sys.executable, "export/run.py", "--output", "y=z.npy"]
    subprocess.run(line, cwd=tmp_path, check=True)
    assert_bytes(np.load(tmp_path / "z.npy"))


def test_tiles():
    dask_array = pytest.importorskip("dask.array")
    from kernelwire.dask import map_graph

    tiled = map_graph(graph_of(), {"x": dask_array.from_array(X, (1, 3))})["y"]
    assert tiled.dtype == np.uint8
    assert_bytes(tiled.compute(scheduler="synchronous"))
