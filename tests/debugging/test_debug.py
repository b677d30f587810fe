import pickle

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.api.debugging import line_counts, writer
from tests.debugging.planted import PLANTED
from tests.debugging.test_races import graph_of, looped

X = {"x": np.arange(20, dtype=np.float32)}
SUMS = """#version 430
layout(local_size_x = 8) in;
readonly buffer X { float x[]; }; writeonly buffer Y { float y[]; };
float twice(float v, out int calls) {
    calls = 1;
    return 2.0 * v;
}
void main() {
    int i = int(gl_GlobalInvocationID.x), calls;
    if (i >= x.length()) return;
    float sum = 0.0;
    for (int k = 0; k < i % 4; k++)
        sum += twice(x[i - k], calls);
    y[19 - i] = sum;
}"""
TYPES = """#version 430
layout(local_size_x = 4, local_size_y = 2) in;
layout(r32f) readonly uniform image2D x; layout(rgba32f) writeonly uniform image2D y;
struct Hit { vec3 at; bool found; int ids[2]; };
uint seed = 7u;
void stir() { seed *= 3u; }
void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    Hit hit = Hit(vec3(p, 0.5), p.x > 1, int[](4, 5));
    mat2x3 m = mat2x3(1, 2, 3, 4, 5, 6);
    const int N = 100;
    int stack[N], top = 0; double wide = 16777217.0lf;
    stack[top++] = 9;
    stack[p.x] = 8;
    { float p = 1.5; stir(); }
    switch (p.y) { case 1: hit.ids[1] = -1; break; default: break; }
    do top += 2; while (top < 4);
    imageStore(y, p, vec4(hit.at, imageLoad(x, p).x));
}"""
PICTURE = {"x": np.ones((4, 8), np.float32)}


def kernel(source, inputs=("x",), output="y", dispatch=None, **params):
    graph = kw.Graph()
    wires = {name: graph.add("input", id=name) for name in inputs}
    params |= {"source": source} if source else {}
    graph.add("kernel", wires, params, id="k", dispatch=dispatch)
    graph.add("output", {"x": f"k.{output}"}, id="result")
    return graph


def test_a_trace_has_each_statement_with_its_depth_and_variables():
    trace = kw.debug(kernel(SUMS), "k", X, thread=(10, 0, 0))
    call = [(12, 0), (5, 1), (6, 1), (13, 0)]
    places = [(9, 0), (10, 0), (11, 0), *call, *call, (12, 0), (14, 0)]
    assert [(step.line, step.depth) for step in trace.steps] == places
    assert (trace.group, trace.truncated, trace.notes) == ((1, 0, 0), False, ())
    first, inner, last = trace.steps[0], trace.steps[4], trace.steps[-1]
    assert (first.file, first.values) == (None, {"i": 10})
    assert (inner.function, inner.values) == ("twice", {"v": 10.0, "calls": 1})
    assert trace.steps[6].written == ("sum", "calls")
    assert last.values == {"i": 10, "calls": 1, "sum": 38.0}
    assert [(own.name, own.is_write, own.value) for own in last.accesses] == [("y[9]", True, 38)]
    assert pickle.loads(pickle.dumps(trace)).steps[-1].values == last.values


def test_structs_arrays_matrices_globals_and_hidden_names():
    steps = kw.debug(kernel(TYPES), "k", PICTURE, thread=(5, 1)).steps
    values = steps[-1].values
    hit = values["hit"]
    assert (hit["at"].tolist(), hit["found"], hit["ids"].tolist()) == ([5, 1, 0.5], True, [4, -1])
    assert values["m"].tolist() == [[1, 4], [2, 5], [3, 6]]
    assert (values["stack"][0], values["stack"][5], values["top"]) == (9, 8, 5)
    assert (values["seed"], values["wide"], values["p"].tolist()) == (21, 2**24 + 1, [5, 1])
    assert [step.values["p"] for step in steps if step.line == 15] == [1.5, 1.5]
    assert [own.name for own in steps[-1].accesses] == ["x[1, 5]", "y[1, 5]"]


def test_shared_memory_is_seen_at_each_barrier():
    case = PLANTED["reduction"]
    steps = kw.debug(graph_of(case, mended=True), "k", case.inputs, thread=40).steps
    tiles = [step.shared["tile"] for step in steps if step.shared]
    own = case.inputs["x"][32:64]
    assert len(tiles) == 7
    np.testing.assert_array_equal(tiles[0], own)
    np.testing.assert_array_equal(tiles[1][:16], own[:16] + own[16:])
    assert tiles[-1][0] == own.sum()

    case = PLANTED["half_a_tile"]
    (step,) = (s for s in kw.debug(graph_of(case), "k", case.inputs).steps if s.shared)
    assert step.shared["tile"].mask.tolist() == [False] * 16 + [True] * 16


def test_a_long_trace_keeps_what_fits():
    source = SUMS.replace("k < i % 4", "k < 30000").replace("x[i - k]", "x[i]")
    trace = kw.debug(kernel(source), "k", {"x": np.ones(1, np.float32)})
    assert trace.truncated
    assert f"first {len(trace.steps):,} steps" in trace.notes[0]
    sums = [step.values["sum"] for step in trace.steps if step.line == 13]
    assert len(sums) > 10_000
    np.testing.assert_array_equal(sums, 2 * np.arange(1, len(sums) + 1))


def test_watch_is_masked_where_a_thread_never_came():
    i = np.arange(24)
    sums = [2 * sum(range(own - own % 4 + 1, own + 1)) for own in i]
    watched = kw.watch(kernel(SUMS), "k", "sum", X, line=13)
    np.testing.assert_array_equal(watched.mask, (i >= 20) | (i % 4 == 0))
    np.testing.assert_array_equal(watched.compressed(), np.array(sums)[~watched.mask])
    assert kw.watch(kernel(SUMS), "k", "sum", X).tolist() == [*sums[:20], *[None] * 4]


def test_watch_has_the_axes_of_the_threads_and_then_the_variable():
    rows, columns = np.indices((4, 8))
    watched = kw.watch(kernel(TYPES), "k", "p", PICTURE, line=18)
    np.testing.assert_array_equal(watched, np.stack([columns, rows], -1))
    np.testing.assert_array_equal(kw.watch(kernel(TYPES), "k", "hit.at.y", PICTURE, line=9), rows)
    hits = kw.watch(kernel(TYPES), "k", "hit", PICTURE, line=9)
    np.testing.assert_array_equal(hits["found"], columns > 1)


def test_lines_and_loops_are_counted():
    counts = line_counts(kernel(SUMS), "k", X)
    assert counts.threads == 24
    assert [counts.lines[None, line] for line in (10, 12, 13, 6)] == [
        (24, 24), (50, 20), (30, 15), (30, 15),
    ]  # fmt: skip
    assert counts.per_thread.tolist() == [0, 1, 2, 3] * 5 + [0] * 4
    assert line_counts(kernel(SUMS), "k", X, line=14).per_thread.tolist() == [1] * 20 + [0] * 4


def test_the_writer_of_an_element_is_found():
    access = writer(kernel(SUMS), "k", "y", 3, X)
    assert (access.thread, access.line) == ((16, 0, 0), 14)
    assert writer(kernel(TYPES), "k", "y", (3, 6), PICTURE).thread == (6, 3, 0)
    assert writer(kernel(SUMS.replace("19 - i", "0")), "k", "y", 3, X) is None


def test_a_kernel_in_a_subgraph():
    graph = kw.Graph()
    x = graph.add("input", id="x")
    graph.add("subgraph", {"x": x}, {"graph": kernel(SUMS).to_dict()}, id="part")
    assert kw.debug(graph, "part.k", X, thread=10).steps[-1].values["sum"] == 38
    with pytest.raises(kw.GraphError, match=r"'part' is of type subgraph.*part\.k"):
        kw.debug(graph, "part", X)


def test_any_pass_of_a_loop():
    graph, inputs = looped("float v = x[i] + 1.0; y[i] = v;", 6), {"x": np.zeros(32, np.float32)}
    trace = kw.debug(graph, "r.k", inputs)
    assert (trace.iteration, trace.iterations, trace.steps[-1].values["v"]) == (5, 6, 6)
    assert kw.watch(graph, "r.k", "v", inputs, iteration=1).tolist() == [2] * 32
    assert kw.watch(graph, "r.k", "v", inputs, {"r.count": 3})[0] == 3
    with pytest.raises(kw.GraphError, match="no iteration 6: it has 0 to 5"):
        kw.debug(graph, "r.k", inputs, iteration=6)


@pytest.mark.parametrize("cache", [False, True])
def test_a_simulation_is_debugged_where_it_is_and_goes_on_unchanged(cache):
    graph = kernel(SUMS.replace("y[19 - i] = sum;", "float v = x[i] + 1.0; y[i] = v;"))
    graph.set({"result.feeds": "x"})
    assert kw.watch(graph, "k", "v", X, steps=3)[0] == 3
    session = kw.Session(graph, cache)
    session.run(X, steps=4)
    assert kw.debug(session, "k", X).steps[-1].values["v"] == 4
    np.testing.assert_array_equal(session.step(X)["result"], X["x"] + 5)


def test_an_indirect_launch():
    graph = kernel(SUMS, dispatch={"mode": "indirect", "from": "groups"})
    graph.add("input", id="groups")
    inputs = X | {"groups": np.array([2, 1, 1], np.uint32)}
    assert kw.watch(graph, "k", "i", inputs).tolist() == list(range(16))


def test_included_files_keep_their_names_and_lines(tmp_path):
    head, tail = SUMS.split("float twice")
    function, main = f"float twice{tail}".split("void main")
    (tmp_path / "twice.glsl").write_text(function)
    (tmp_path / "sums.comp").write_text(f'{head}#include "twice.glsl"\nvoid main{main}')
    graph = kernel(None, file=str(tmp_path / "sums.comp"))
    places = [(step.file, step.line) for step in kw.debug(graph, "k", X, thread=1).steps]
    assert places[3:5] == [(str(tmp_path / "sums.comp"), 9), (str(tmp_path / "twice.glsl"), 2)]
    assert kw.watch(graph, "k", "v", X, line=2, file="twice.glsl")[1] == 1
    assert kw.watch(graph, "k", "i", X, line=6)[1] == 1


def test_a_shadertoy_shader_is_traced_once_for_its_own_pixel():
    source = """void mainImage(out vec4 color, in vec2 coord) {
        float slope = dFdx(coord.x * 3.0);
        color = vec4(coord, slope, 1.0);
    }"""
    graph = kernel(source, (), "out", outputs={"out": {"shape": [16, 16]}})
    steps = kw.debug(graph, "k", thread=(5, 2)).steps
    assert [(step.line, step.depth) for step in steps] == [(1, 0), (2, 0), (3, 0)]
    assert steps[-1].values["color"].tolist() == [5.5, 13.5, 3, 1]
    np.testing.assert_array_equal(kw.watch(graph, "k", "color", line=3), graph.run()["result"])
    assert writer(graph, "k", "out", (2, 5)).thread == (5, 2, 0)
    assert line_counts(graph, "k").lines[None, 2] == (256, 256)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: kw.debug(g, "kk", X), "no node 'kk'"),
        (lambda g: kw.debug(g, "x", X), "only a `kernel` node"),
        (lambda g: kw.debug(g, "k"), "x"),
        (lambda g: kw.debug(g, "k", X, thread=(0, 5)), r"no thread \(0, 5, 0\).* 24 threads"),
        (lambda g: kw.debug(g, "k", X, thread="5"), r"\(x, y, z\)"),
        (lambda g: kw.watch(g, "k", "summ", X, line=13), "no variable 'summ' on line 13.*sum"),
        (lambda g: kw.watch(g, "k", "sum.z", X, line=13), "float, and has no z"),
        (lambda g: kw.watch(g, "k", "sum", X, line=2), "line 2 has no statement"),
        (lambda g: writer(g, "k", "y", 20, X), r"no element \[20\]"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(kw.KernelwireError, match=message):
        call(kernel(SUMS))
