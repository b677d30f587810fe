"""On a card, a count that only feeds reductions stays there."""

from dataclasses import replace

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.gpu.device import device
from kernelwire.runtime import runner
from tests.building import formula, graph, node, output

X = np.random.default_rng(0).random(40_000, np.float32)
# From nearly all to none, and back.
LEVELS = [0.5, 0.01, 0.9, 0.9999, 2.0, 0.3]


@pytest.fixture(autouse=True)
def card(monkeypatch):
    monkeypatch.setattr(device(), "limits", replace(device().limits, software=False))


@pytest.fixture
def calls(monkeypatch):
    made, record, download = [], runner.record, device().download
    monkeypatch.setattr(runner, "record", lambda *a, **k: made.append("trace") or record(*a, **k))
    monkeypatch.setattr(device(), "download", lambda *a: made.append("read") or download(*a))
    return made


def selecting(op, expression="a * a"):
    return graph(
        x=node("input"),
        mask=formula("x > t", x="x", t=0.5),
        kept=node("compact", {"x": "x", "mask": "mask"}),
        work=formula(expression, a="kept"),
        total=node("reduce", {"x": "work"}, op=op),
        out=output("total"),
        count=output("kept.count"),
    )


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("op", ["sum", "mean", "std"])
def test_no_count_is_read_back_or_traced(op, calls):
    session, x = kw.Session(selecting(op)), kw.upload(X)
    session.run({"x": x}), calls.clear()
    results = [session.run({"x": x}, {"mask.t": t}, download=False) for t in LEVELS]
    assert not calls
    for t, result in zip(LEVELS, results, strict=True):
        kept = X[np.float32(t) < X]
        expected = getattr(np, op)((kept * kept).astype(float))
        np.testing.assert_allclose(result["out"].numpy(), expected, 1e-5)
        assert int(result["count"]) == kept.size
        assert result.nodes["work"].outputs["out"].shape == kept.shape


@pytest.mark.parametrize("op", ["max", "all"])
def test_an_empty_selection_is_still_a_case_of_its_own(op):
    session = kw.Session(selecting(op))
    assert session.run({"x": X})["out"] == getattr(np, op)(X[X > 0.5] ** 2)
    if op == "all":
        assert session.run({"x": 0 * X})["out"]
    else:
        with pytest.raises(kw.NodeError, match="x is empty"):
            session.run({"x": 0 * X})


def test_a_broadcast_gets_no_more_room_than_it_needs(calls):
    whole = graph(
        x=node("input"),
        weights=node("input"),
        column=node("reshape", {"x": "x"}, shape=[-1, 1]),
        mask=formula("x > t", x="x", t=0.7),
        kept=node("compact", {"x": "column", "mask": "mask"}),
        work=formula("a * w", a="kept", w="weights"),
        total=node("reduce", {"x": "work"}),
        out=output("total"),
    )
    session, inputs = kw.Session(whole), {"x": X, "weights": np.ones(256, np.float32)}
    for t in (0.7, 0.69, 0.71):
        result = session.run(inputs, {"mask.t": t})
        np.testing.assert_allclose(result["out"], 256 * X[np.float32(t) < X].sum(), 1e-5)
    assert calls.count("trace") == 1


def test_rows_that_are_a_result_take_no_more_memory():
    whole = graph(
        x=node("input"),
        mask=formula("x > 0.99", x="x"),
        kept=node("compact", {"x": "x", "mask": "mask"}),
        out=output("kept"),
    )
    assert whole.run({"x": X}, download=False)["out"].storage.nbytes < X.nbytes / 2
