"""The paths that other devices take, on this one. Where it lacks subgroups, they are emulated."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.algorithms import chain
from kernelwire.gpu.device import device
from tests.nodes.primitive.twins import both, exact, values

EMULATION = Path(__file__).with_name("subgroups.glsl").read_text()
SPECIAL = [np.nan, -np.nan, np.inf, 0.0, -0.0]


def emulated(text):
    text, count = re.subn(r"#extension GL_KHR_shader_subgroup.*\n", "", text)
    return re.sub(r"layout\(local_size.*\n", lambda m: m[0] + EMULATION, text) if count else text


def pretend(monkeypatch, subgroups):
    real = device().limits
    size = (real.subgroup or 4 * real.software) * subgroups
    if subgroups and not 0 < size <= 32:
        pytest.skip("this card has no subgroups that the kernels use")
    if size and real.software:
        programs, get = device().programs, device().programs.get
        monkeypatch.setattr(programs, "get", lambda text: get(emulated(text)))
        # A long wait would spend llvmpipe's loop budget.
        monkeypatch.setattr(chain, "PATIENCE", 2)
    monkeypatch.setattr(device(), "limits", replace(real, software=False, subgroup=size))


@pytest.fixture(params=["portable", "subgroups", "impatient"])
def one_pass(request, monkeypatch):
    """Whether kernels may use subgroups. Impatient ones work out every total for themselves."""
    pretend(monkeypatch, request.param != "portable")
    if request.param == "impatient":
        monkeypatch.setattr(chain, "PATIENCE", 0)
    return request.param != "portable"


def kernels(result):
    return {launch.kernel for launch in result.launches}


@pytest.mark.usefixtures("one_pass")
def test_reduce():
    exact("reduce", {"x": values(40_003, "int32")})
    exact("reduce", {"x": values(40_003, special=[np.nan])}, {"op": "argmax"})
    exact("reduce", {"x": values((3, 1001), ties=True)}, {"op": "argmin", "axis": 1})
    exact("reduce", {"x": values(5001, "float64", ties=True)}, {"op": "argmax"}, {"local": [16]})


@pytest.mark.usefixtures("one_pass")
@pytest.mark.parametrize("op", ["sum", "argmax"])
def test_the_last_workgroup_finishes_each_line_in_run_after_run(op):
    graph = kw.Graph()
    total = graph.add("reduce", {"x": graph.add("input", id="x")}, {"op": op, "axis": 1})
    graph.add("output", {"x": total}, id="out")
    session = kw.Session(graph)
    for seed in range(3):
        x = np.random.default_rng(seed).integers(-99, 99, (3, 20_001), np.int32)
        result = session.run({"x": x})
        np.testing.assert_array_equal(result["out"], getattr(x, op)(axis=1))
        (launch,) = result.launches
        assert launch.groups[0] > len(x)


@pytest.mark.parametrize("subgroups", [False, True])
@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((9001, 3), 0),
        ((3001, 17), 0),
        ((2, 301, 130), 1),
        ((70, 40, 4), 1),
        ((3, 1001), 0),
        ((101, 17), 1),
        ((5, 1001), 1),
        ((9, 5, 3), (0, 2)),
    ],
)
def test_teams_share_lines_of_any_shape(monkeypatch, subgroups, shape, axis):
    pretend(monkeypatch, subgroups)
    x = values(shape, ties=True) + np.float32(1000)
    x.flat[[7, x.size // 2, -1]] = np.nan

    def summaries(x):
        first = x.argmax(axis) if isinstance(axis, int) else x.max(axis)
        return first, x.sum(axis), x.var(axis)

    for got, expected in zip(kw.jit(summaries)(x), summaries(x.astype("f8")), strict=True):
        np.testing.assert_allclose(got, expected, 1e-7)


def test_scan(one_pass):
    result = exact("scan", {"x": values(3003, "int32")})
    assert ("scan_chained" in kernels(result)) == one_pass
    exact("scan", {"x": values((3, 1001), "int64")}, {"op": "max", "axis": 1, "exclusive": True})


@pytest.mark.parametrize(("shape", "axis"), [((19, 50), 0), ((50, 19), 1), ((2, 301, 3), 1)])
def test_a_card_scans_short_lines_and_columns(monkeypatch, shape, axis):
    pretend(monkeypatch, subgroups=False)
    result = exact("scan", {"x": values(shape, "int32")}, {"axis": axis})
    assert len(result.launches) == (1 if shape[axis] == 19 else 3)


@pytest.mark.parametrize("shape", [(1001, 17), (3, 2001, 3), (700, 5, 6), (1, 20_001)])
@pytest.mark.parametrize("params", [{}, {"op": "max", "exclusive": True}])
def test_a_card_scans_thin_arrays_in_shared_memory(monkeypatch, shape, params):
    pretend(monkeypatch, subgroups=False)
    result = exact("scan", {"x": values(shape, ties=not params)}, {"axis": 1, **params})
    assert "scan_staged" in kernels(result)


def test_compact(one_pass):
    for x in (values(3003), values(9, "float64")):
        result = exact("compact", {"x": x, "mask": x > 0})
        assert ("compact_marked" in kernels(result)) == one_pass


@pytest.mark.usefixtures("one_pass")
def test_histogram():
    result, expected = both("histogram", {"x": values(40_003)}, {"bins": 99})
    np.testing.assert_array_equal(result["out"], expected["out"])


def test_sort(one_pass):
    x = values(3003, special=SPECIAL)
    result = exact("sort", {"x": x}, {"algorithm": "radix"})
    assert ("onesweep" in kernels(result)) == one_pass
    exact("sort", {"x": x}, {"algorithm": "bitonic"})


def test_long_lines_are_sorted_side_by_side(one_pass):
    result = exact("sort", {"x": values((3, 2051), special=SPECIAL)}, {"algorithm": "radix"})
    assert ("onesweep" in kernels(result)) == one_pass


@pytest.mark.parametrize("dtype", ["float64", "int64"])
def test_the_words_of_long_keys_carry_each_other(monkeypatch, dtype):
    pretend(monkeypatch, subgroups=True)
    x = np.stack([values(2051, dtype, 0, SPECIAL, ties) for ties in (False, True)])
    result, expected = both("sort", {"x": x}, {"algorithm": "radix"}, ports=["out"])
    assert result["out"].tobytes() == expected["out"].tobytes()


def test_short_lines_are_sorted_in_one_launch(monkeypatch):
    pretend(monkeypatch, subgroups=False)
    for ports in (["out"], ["out", "indices"]):
        result = exact("sort", {"x": values((5, 1000), special=SPECIAL)}, ports=ports)
        assert [launch.kernel for launch in result.launches] == ["bitonic"]


@pytest.mark.parametrize("special", [[], SPECIAL])
@pytest.mark.parametrize("port", ["out", "indices"])
def test_a_sort_is_stable_whatever_the_order_of_atomics(monkeypatch, special, port):
    pretend(monkeypatch, subgroups=True)
    x = values(1503, special=special).repeat(2)
    result, expected = both("sort", {"x": x}, {"algorithm": "radix"}, ports=[port])
    assert result[port].tobytes() == expected[port].astype(result[port].dtype).tobytes()


def test_a_float_scan_has_the_same_bits_however_long_it_waits(monkeypatch):
    pretend(monkeypatch, subgroups=True)
    # On a card, enough tiles for three levels.
    x = kw.upload(values(3003 if device().limits.loop_budget else 2**24 + 5, "float64"), "float64")
    patient = kw.run_node("scan", {"x": x})["out"]
    monkeypatch.setattr(chain, "PATIENCE", 0 if device().limits.loop_budget else 1)
    assert kw.run_node("scan", {"x": x})["out"].tobytes() == patient.tobytes()
    np.testing.assert_allclose(patient, np.cumsum(x.numpy()), 1e-9, 1e-6)
