import json

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.api import tuning
from kernelwire.trace.tunings import remember
from tests.building import formula, graph, node, output

X = np.arange(5000, dtype=np.float32)
GROUP_SIZE = """
#version 430
layout(local_size_x = 64) in;
readonly buffer X { float x[]; };
writeonly buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < x.length()) y[i] = x[i] + float(gl_WorkGroupSize.x);
}
"""


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("KERNELWIRE_TUNINGS", str(tmp_path / "tunings.json"))
    monkeypatch.setattr(tuning, "ROWS", [(32,), (64,), (2048,)])
    monkeypatch.setattr(tuning, "WARM_UP", 0)
    return tmp_path / "tunings.json"


def two_nodes():
    return graph(
        x=node("input"), a=formula("x + 1", x="x"), b=formula("x * 2", x="a"), out=output("b")
    )


def test_auto_uses_the_best_setting_for_that_size_class_and_still_fuses(store, monkeypatch):
    # Any setting that works now counts as quicker.
    monkeypatch.setattr(tuning, "MARGIN", 1e9)
    it = two_nodes()
    before = it.to_dict()
    (found,) = tuning.tune(it, "b", {"x": X})
    assert found.best.gpu_ms == min(trial.gpu_ms for trial in found.trials[1:] if trial.gpu_ms)
    assert all(bool(trial.rejected) == (trial.local[0] == 2048) for trial in found.trials)
    result = it.run({"x": X[:4500]})
    (launch,) = result.launches
    assert (launch.mode, launch.local, launch.fused) == ("auto", found.best.local, ("a",))
    assert result["out"].tolist() == ((X[:4500] + 1) * 2).tolist()
    assert not it.run({"x": X[:100]}).nodes["b"].tuned
    assert it.to_dict() == before and len(json.loads(store.read_text())) == 1


def test_a_setting_that_changes_the_result_is_rejected():
    it = graph(x=node("input"), k=node("kernel", {"x": "x"}, source=GROUP_SIZE), out=output("k"))
    (found,) = tuning.tune(it, inputs={"x": X})
    assert {trial.local[0]: trial.rejected for trial in found.trials[1:3]} == {
        32: "it changes the result.",
        64: None,
    }


def test_a_remembered_setting_that_is_refused_or_damaged_does_no_harm(store):
    it = two_nodes()
    remember(it.run({"x": X}, profile=True).nodes["b"].tuning, kw.Dispatch(local=[4096]))
    assert it.run({"x": X})["out"][1] == 4
    store.write_text("{")
    assert it.run({"x": X})["out"][1] == 4
