"""Host nodes: Python that runs once in every pass."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from numpy.typing import NDArray

import kernelwire as kw
from kernelwire.api.export import export
from kernelwire.runtime import runner
from tests.building import data, formula, graph, node, output

X = np.arange(6, dtype=np.float32)


@pytest.fixture
def calls():
    """What `host.count` has seen. It adds the number of its call."""
    seen = []

    @kw.node("host.count", host=True)
    def count(x):
        seen.append(x.copy())
        x += len(seen)
        return x

    return seen


def counting(**params):
    return graph(
        x=node("input"),
        twice=formula("2 * x", x="x"),
        count=node("host.count", {"x": "twice"}),
        half=formula("x / 2", x="count"),
        out=output("half", **params),
    )


def test_it_runs_in_replays_though_its_input_is_the_same(calls, monkeypatch):
    session, x = kw.Session(counting()), kw.upload(X)
    assert_array_equal(session.run({"x": x})["out"], X + 0.5)
    monkeypatch.setattr(runner, "record", None)
    for number in 2, 3, 4:
        assert_array_equal(session.run({"x": x})["out"], X + number / 2)
    assert_array_equal(calls, [2 * X] * 4)


@pytest.mark.parametrize("cache", [False, True])
@pytest.mark.parametrize("options", [{}, {"fuse": False}, {"check": True}])
@pytest.mark.parametrize("feeds", [None, "x"])
def test_it_runs_once_in_each_pass(calls, cache, options, feeds):
    result = kw.Session(counting(feeds=feeds), cache).run({"x": X}, steps=7, **options)
    assert len(calls) == 7
    assert_array_equal(result["out"], X + (14 if feeds else 3.5))


def test_it_runs_in_each_pass_of_nested_loops(calls):
    inner = node("repeat", {"x": "x"}, graph=counting(feeds="x").to_dict(), count=3)
    body = data(x=node("input"), inner=inner, out=output("inner.out", feeds="x"))
    loop = node("repeat", {"x": "x"}, graph=body, count=2)
    session = kw.Session(graph(x=node("input"), loop=loop, out=output("loop.out")))
    assert_array_equal(session.run({"x": X})["out"], X + sum(range(1, 7)) / 2)
    assert_array_equal(session.run({"x": X})["out"], X + sum(range(7, 13)) / 2)
    assert len(calls) == 12


def test_shapes_may_vary_and_no_pass_calls_it_twice():
    seen = []

    @kw.node("host.above", host=True, outputs=["kept", "count"])
    def above(x: NDArray[np.float32], level: float = 0.0):
        seen.append(level)
        return x[x > level], np.count_nonzero(x > level)

    parts = {"x": node("input"), "above": node("host.above", {"x": "x"})}
    total = node("reduce", {"x": "above.kept"}, op="sum")
    ends = {"sum": output("total"), "kept": output("above"), "n": output("above.count")}
    session, shifts = kw.Session(graph(**parts, total=total, **ends)), [0, 2, 2.5, 9, 0, 1, 2, 0]
    for shift in shifts:
        result, kept = session.run({"x": X - shift}), (X - shift)[shift < X]
        assert_array_equal(result["kept"], kept)
        assert (result["sum"], result["n"]) == (kept.sum(), len(kept))
    assert session.run({"x": X}, {"above.level": 3})["n"] == 2
    assert seen == [0] * len(shifts) + [3]


def test_one_with_no_inputs_and_one_with_no_outputs():
    frame, shown = np.zeros((2, 2), np.uint8), []

    @kw.node("host.camera", host=True)
    def camera(gain=1):
        frame[...] += gain
        return frame

    @kw.node("host.screen", host=True, outputs=[])
    def screen(x, label: np.ndarray | None = None):
        shown.append((x[0, 0], label))

    parts = {"camera": node("host.camera", gain=2), "more": formula("x + 1", x="camera")}
    both = graph(**parts, screen=node("host.screen", {"x": "more"}), out=output("camera"))
    assert_array_equal(both.run(steps=5)["out"], np.full((2, 2), 10, np.uint8), strict=True)
    assert shown == [(value, None) for value in (3, 5, 7, 9, 11)]


def test_a_picture_stays_one():
    @kw.node("host.flip", host=True)
    def flip(x):
        return x[::-1].astype(np.float64)

    photo = np.random.default_rng(0).random((4, 5, 3), np.float32)
    result = kw.run_node(flip, {"x": kw.upload(photo, channels=True)})
    assert_array_equal(result["out"], photo[::-1], strict=True)
    assert result.forms["out"].channels


def test_a_failure_in_a_replay_names_its_line_and_is_not_tried_again():
    seen = []

    @kw.node("host.count", host=True)
    def count(x):
        seen.append(1)
        return x + 1 // (len(seen) - 2)

    session = kw.Session(counting())
    session.run({"x": X})
    with pytest.raises(kw.NodeError, match=r"count: .*ZeroDivisionError.*test_host.py, line \d+"):
        session.run({"x": X})
    assert len(seen) == 2
    assert_array_equal(session.run({"x": X})["out"], X + 0.5)


@pytest.mark.parametrize(
    ("returned", "message"),
    [("x.npy", "gave text"), ((X, X), "other results"), (None, "no value"), (len, "not an array")],
)
def test_a_wrong_result_is_explained(returned, message):
    kw.node("host.count", host=True)(lambda x: returned)
    with pytest.raises(kw.NodeError, match=message):
        counting().run({"x": X})


@pytest.mark.parametrize("cache", [False, True])
def test_a_session_takes_a_node_that_is_defined_again(cache):
    session, x = kw.Session(counting(), cache), kw.upload(X)
    for amount in 2, 4:
        kw.node("host.count", host=True)((lambda n: lambda x: x + n)(amount))
        assert_array_equal(session.run({"x": x})["out"], X + amount / 2)


def test_an_export_refuses_it(calls, tmp_path):
    with pytest.raises(kw.NodeError, match="count: it is a step of Python"):
        export(counting().document, tmp_path / "out", {"x": X})


def test_a_node_is_removed_and_another_takes_its_wires(calls):
    changed = counting()
    changed.remove("count")
    assert "count" not in changed
    assert [problem.node for problem in changed.problems()] == ["half"]
    with pytest.raises(kw.GraphError, match="no node 'count'"):
        changed.remove("count")
    changed.add("math", {"a": "twice", "b": 4}, id="count")
    assert_array_equal(changed.run({"x": X})["out"], X + 2)
