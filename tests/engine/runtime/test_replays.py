"""New numbers and new counts are replayed, and give what a new session would."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.kernel import Buffer, Operand, Term, apply
from kernelwire.runtime import runner
from tests.building import data, formula, graph, node, output, statuses

X = np.random.default_rng(0).random((9, 12), np.float32)
LINE = np.random.default_rng(1).random(3000, np.float32)
SHADER = """#version 430
layout(local_size_x = 64) in;
readonly buffer X { float x[]; };
writeonly buffer Y { float y[]; };
uniform float gain;
uniform vec3 tint;
uniform int shift;
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < x.length()) y[i] = x[i] * gain + tint[i % 3] + float(shift);
}
"""


@kw.node("tests.leaky")
def leaky(x: Operand, slope: float | Buffer = 0.1) -> Term:
    return apply("where", apply("greater", x, 0.5), x, apply("multiply", x, slope))


@pytest.fixture
def traces(monkeypatch):
    made, record = [], runner.record
    monkeypatch.setattr(runner, "record", lambda *a, **k: made.append(1) or record(*a, **k))
    return made


def same(result, fresh):
    assert result.warnings == fresh.warnings
    for name in fresh:
        assert (result[name].dtype, result[name].shape) == (fresh[name].dtype, fresh[name].shape)
        assert result[name].tobytes() == fresh[name].tobytes()


def kernel(**uniforms):
    values = {"gain": 1.0, "tint": [0.0, 0.5, 1.0], "shift": 1} | uniforms
    return node("kernel", {"x": "x"}, source=SHADER, uniforms=values)


FLOATS, PAIRS = [0.25, 0.3, -3.5, 7.0, 1e-3], [[0.0, top] for top in (0.9, 0.3, 0.7, 2.0, 0.1)]
SLIDER = {"from": "slider"}
HALVING = data(
    v=node("input"), k=node("input"), f=formula("v * k", v="v", k="k"), o=output("f", feeds="v")
)
EDGE = {"mode": "constant", "cval": 0.5}
NUMBERS = {
    "an operand": (node("math", {"a": "x", "b": 1.0}), "work.b", FLOATS),
    "an integer": (node("math", {"a": "x", "b": 1}), "work.b", [2, 3, 4, 5, 6]),
    "a truth": (
        node("math", {"a": True, "b": "x", "c": 0}, op="where"),
        "work.a",
        [False, True] * 3,
    ),
    "a list": (node("math", {"a": "x", "b": [0.5] * 12}), "work.b", [[v] * 12 for v in FLOATS]),
    "folded numbers": (formula("x * (2 * k + pi) - k", x="x", k=1.0), "work.k", FLOATS),
    "a double": (formula("x * k", x="double", k=1.0), "work.k", FLOATS),
    "a slider": (formula("x * k", x="x", k="slider"), "slider.default", FLOATS),
    "a slider shown": (node("math", {"a": "slider"}, op="negate"), "slider.default", FLOATS),
    "a slider in a loop": (
        node("repeat", {"v": "x", "k": "slider"}, graph=HALVING, count=3),
        "slider.default",
        FLOATS,
    ),
    "a stencil's edge": (
        node("stencil", {"u": "x"}, expression="u[1, 0]", **EDGE),
        "work.cval",
        FLOATS,
    ),
    "a filter's edge": (node("gaussian", {"x": "x"}, **EDGE), "work.cval", FLOATS),
    "padding": (node("pad", {"x": "x"}, value=0.5), "work.value", FLOATS),
    "a fill": (node("fill", shape=[3], value=0.5, dtype="float64"), "work.value", FLOATS),
    "a seed": (node("random", shape=[9]), "work.seed", [1, 2, 3, 4, 5]),
    "a level": (node("contour", {"x": "x"}, level=2.0), "work.level", [3.0, 4.0, 5.0, 6.0, 7.0]),
    "a histogram": (node("histogram", {"x": "double"}, range=[0, 1]), "work.range", PAIRS),
    "a colour map": (node("colormap", {"x": "x"}, range=[0, 1]), "work.range", PAIRS),
    "noise": (node("noise", shape=[4, 4], time=0.0), "work.time", FLOATS),
    "an opacity": (node("blend", {"base": "x", "layer": 1.0}), "work.opacity", FLOATS),
    "an exposure": (node("tonemap", {"x": "x"}), "work.exposure", FLOATS),
    "a curve": (node("curve", {"x": "x"}), "work.points", [[[0, 0], [v, 1]] for v in FLOATS]),
    "a gradient": (
        node("ramp", {"x": "x"}),
        "work.stops",
        [[[0, 0, 0, 0], [v, 1, v, 0]] for v in FLOATS],
    ),
    "a group's slider": (
        node("subgraph", {"x": "x", "strength": 1.0}, graph="library:bloom"),
        "work.strength",
        FLOATS,
    ),
    "a splat": (
        node("splat", {"points": [[0.2, 0.25]]}, shape=[4, 4], range=[0.0, 1.0]),
        "work.range",
        PAIRS,
    ),
    "a pack's": (node("tests.leaky", {"x": "double"}), "work.slope", FLOATS),
    "a uniform": (kernel(), "work.uniforms.gain", FLOATS),
    "a vector": (kernel(), "work.uniforms.tint", [[v, 0.0, v] for v in FLOATS]),
    "a wired uniform": (kernel(gain=SLIDER), "slider.default", FLOATS),
    "beside one on the GPU": (kernel(shift={"from": "count"}), "work.uniforms.gain", FLOATS),
}


def around(work):
    return graph(
        x=node("input"),
        slider=node("input", default=0.5),
        double=node("cast", {"x": "x"}, dtype="float64"),
        count=node("reduce", {"x": [1, 2]}),
        work=work,
        out=output("work.o" if work["type"] == "repeat" else "work"),
        shown=output("slider"),
    )


@pytest.mark.parametrize("cache", [False, True])
@pytest.mark.parametrize("case", NUMBERS)
def test_a_new_number_is_replayed(case, cache, traces):
    work, name, values = NUMBERS[case]
    whole, x = around(work), {"x": kw.upload(X)}
    expected = [whole.run(x, {name: value}) for value in values]
    session = kw.Session(whole, cache)
    session.run(x)
    for number, (value, fresh) in enumerate(zip(values, expected, strict=True)):
        if number == 2:
            traces.clear()
        same(session.run(x, {name: value}), fresh)
    assert not traces or (cache and case == "a truth")


def test_operands_sliders_and_uniforms_need_no_second_trace(traces):
    whole = around(kernel(gain=SLIDER))
    whole.add("output", {"x": whole.add("math", {"a": "x", "b": 1.0}, id="sum")}, id="more")
    session = kw.Session(whole)
    session.run({"x": X})
    result = session.run({"x": X}, {"sum.b": 2.0, "slider.default": 0.0, "work.uniforms.shift": 4})
    assert len(traces) == 1
    assert result["out"][0, :3].tolist() == [4, 4.5, 5]
    np.testing.assert_array_equal(result["more"], X + 2)
    np.testing.assert_array_equal(session.run({"x": X})["more"], X + 1)


def test_an_edited_graph_is_replayed_if_only_numbers_differ(traces):
    whole = around(formula("x * k", x="x", k=1.0))
    session = kw.Session(whole)
    for k in (1.0, 2.0, 3.0):
        whole.set({"work.k": k})
        session.graph = kw.Graph.from_dict(whole.to_dict())
        np.testing.assert_array_equal(session.run({"x": X})["out"], X * np.float32(k))
    assert len(traces) == 1
    session.graph.set({"work.expression": "x + k"})
    np.testing.assert_array_equal(session.run({"x": X})["out"], X + 3)


@pytest.mark.parametrize(
    ("work", "name", "values"),
    [
        (node("math", {"a": [7], "b": 1}), "work.b", [2, 2.5, True, -2, 3]),
        (formula("x ** k", x="double", k=0.5), "work.k", [1.5, 2.0, 2.5, 3.0]),
        (formula("x + k * k", x=[1], k=2), "work.k", [3, 40_000, 5]),
        (node("gaussian", {"x": "x"}, sigma=SLIDER), "slider.default", [1.0, 2.0, 1.0]),
        (
            node("convolve", {"x": "x", "weights": [[1.0, 2.0]]}),
            "work.weights",
            [[[0.0, 1.0]], [[3.0, 4.0]]],
        ),
        (node("math", {"a": "x", "b": [1.0]}), "work.b", [[2.0], [1e300], [3.0]]),
    ],
)
def test_a_number_that_the_trace_depends_on_is_traced_again(work, name, values):
    session = kw.Session(around(work))
    for value in values:
        same(session.run({"x": X}, {name: value}), around(work).run({"x": X}, {name: value}))


@pytest.mark.parametrize(
    ("work", "name", "good", "bad"),
    [
        (kernel(), "work.uniforms.gain", 2.0, 1e39),
        (node("random"), "work.seed", 1, -1),
        (node("histogram", {"x": "x"}, range=[0, 1]), "work.range", [0, 2], [2, 1]),
        (node("gather", {"x": "x", "indices": [0]}), "work.indices", [1], [99]),
    ],
)
def test_a_bad_number_gets_the_error_that_it_always_did(work, name, good, bad):
    session = kw.Session(around(work))
    session.run({"x": X}), session.run({"x": X}, {name: good})
    errors = []
    for runs in (session, around(work)):
        with pytest.raises(kw.KernelwireError) as caught:
            runs.run({"x": X}, {name: bad})
        errors.append(str(caught.value))
    assert errors[0] == errors[1]
    same(session.run({"x": X}, {name: good}), around(work).run({"x": X}, {name: good}))


def test_an_earlier_result_keeps_its_values():
    session = kw.Session(around(formula("x * k", x="x", k="slider")))
    results = [session.run({"x": X}, {"slider.default": k}, download=False) for k in FLOATS]
    for k, result in zip(FLOATS, results, strict=True):
        assert result["shown"].numpy() == np.float32(k)
        np.testing.assert_array_equal(result["out"], X * np.float32(k))


def test_under_a_slider_the_rest_stays_cached(traces):
    whole = graph(
        x=node("input"),
        soft=node("gaussian", {"x": "x"}),
        gain=formula("x * k", x="soft", k=1.0),
        out=output("gain"),
    )
    session, x = kw.Session(whole, cache=True), {"x": kw.upload(X)}
    for k in FLOATS:
        result = session.run(x, {"gain.k": k})
    assert (statuses(result)["soft"], statuses(result)["gain"]) == ("cached", "ran")
    assert [launch.node for launch in result.launches] == ["gain"]
    session.run(x, {"gain.k": k}), session.run(x, {"gain.k": k}), traces.clear()
    assert statuses(session.run(x, {"gain.k": k}))["gain"] == "cached"
    assert not traces


def reduced(op, x="kept", **params):
    return node("reduce", {"x": x}, op=op, **params)


COUNTED = {
    "the rows": node("math", {"a": "kept", "b": 0}),
    "a formula": formula("where(a > 0.5, a * index, b)", a="kept", b="other"),
    "a cast": node("cast", {"x": "kept.indices"}, dtype="float64"),
    "a gather by them": node("gather", {"x": "x", "indices": "kept.indices"}),
    "a gather from them": node("gather", {"x": "kept", "indices": [0, -1]}),
    "a broadcast": formula("a * b", a="pairs", b=[1.0, 2.0]),
    "each row": reduced("argmax", "pairs", axis=1),
    "each column": reduced("mean", "pairs", axis=0),
    "whole numbers": reduced("sum", "kept.indices"),
    "without NaN": reduced("mean", skip_nan=True),
    **{op: reduced(op) for op in ("sum", "prod", "mean", "std", "min", "max", "argmin", "all")},
}


def selecting(work):
    return graph(
        x=node("input"),
        t=node("input", default=0.5),
        mask=formula("x > t", x="x", t="t"),
        kept=node("compact", {"x": "x", "mask": "mask"}),
        other=node("compact", {"x": "x", "mask": "mask"}),
        both=node("input", default=np.stack([LINE, 1 - LINE], 1)),
        pairs=node("compact", {"x": "both", "mask": "mask"}),
        work=work,
        out=output("work"),
        rows=output("kept"),
    )


@pytest.mark.parametrize("cache", [False, True])
@pytest.mark.parametrize("case", COUNTED)
def test_a_new_count_is_replayed(case, cache, traces):
    whole, levels = selecting(COUNTED[case]), [0.3, 0.6, 0.999, 0.01, 0.97, 0.5]
    # Checked mode has no padding.
    expected = [whole.run({"x": LINE}, {"t.default": t}, check=True) for t in levels]
    session = kw.Session(whole, cache)
    for number, (t, exact) in enumerate(zip(levels, expected, strict=True)):
        if number == (3 if cache else 1):
            traces.clear()
        result = session.run({"x": LINE}, {"t.default": t})
        np.testing.assert_array_equal(result["rows"], LINE[np.float32(t) < LINE])
        np.testing.assert_allclose(result["out"], exact["out"], 1e-6, strict=True)
        assert result.nodes["work"].outputs == exact.nodes["work"].outputs
    assert not traces


@pytest.mark.parametrize(
    "work", [node("sort", {"x": "kept"}), formula("a / n", a="kept"), COUNTED["sum"]]
)
def test_any_count_gives_what_a_new_session_gives(work):
    whole = selecting(work)
    session = kw.Session(whole)
    for t in (0.5, 0.7, 2.0, 0.5, float(np.sort(LINE)[-2]), 0.1):
        params = {"t.default": t}
        same(session.run({"x": LINE}, params), whole.run({"x": LINE}, params))


def test_an_index_is_judged_by_the_present_count():
    session = kw.Session(selecting(node("gather", {"x": "kept", "indices": [100]})))
    session.run({"x": LINE})
    with pytest.raises(kw.NodeError, match=f"x has {np.sum(LINE > 0.99)} rows"):
        session.run({"x": LINE}, {"t.default": 0.99})


def test_counts_far_apart_each_keep_their_recording(traces):
    x = kw.upload(np.arange(2**17, dtype=np.float32))
    nodes = {
        "mask": formula("x < t", x="x", t=1.0),
        "kept": node("compact", {"x": "x", "mask": "mask"}),
    }
    # On a card, rows that are only reduced have one recording for every count.
    outputs = {"out": output("top"), "rows": output("kept")}
    session = kw.Session(graph(x=node("input"), **nodes, top=reduced("max"), **outputs))
    for _ in range(3):
        for t in (9.0, 100_000.0, 20_000.0):
            assert session.run({"x": x}, {"mask.t": t})["out"] == t - 1
    assert len(traces) == 3


def test_counts_around_a_power_of_two_share_a_recording(traces):
    x = np.arange(2**17, dtype=np.float32)
    kept = node("compact", {"x": "x", "mask": "mask"})
    session = kw.Session(
        graph(x=node("input"), mask=formula("x < t", x="x", t=1.0), kept=kept, out=output("kept"))
    )
    for t in (66_000, 65_000, 66_001, 40_000):
        np.testing.assert_array_equal(session.run({"x": x}, {"mask.t": t + 0.0})["out"], x[:t])
    assert len(traces) == 1


def test_run_node_and_a_launcher_trace_once(traces):
    launcher = kw.Launcher(source=SHADER).set(x=X[0], tint=[0, 0, 0], shift=0)
    for k in FLOATS:
        assert kw.run_node("math", {"a": X, "b": k}, {"op": "max"})["out"].min() >= np.float32(k)
        np.testing.assert_array_equal(launcher.launch(gain=k)["y"], X[0] * np.float32(k))
    assert len(traces) == 2
