"""Row fusion: its launches, and its values on each kind of device, forced at small sizes."""

from dataclasses import replace

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.dtypes import FLOAT32
from kernelwire.gpu.device import device
from kernelwire.ir.buffer import promised
from kernelwire.kernel import Form, Limits, apply, evaluate, reduce, reshaped, term
from kernelwire.plan import plan, row_layout
from tests.building import formula, graph, node, output
from tests.engine.plan.test_plan import Recorder
from tests.nodes.primitive.test_paths import pretend
from tests.random_graphs.rows import always_fused

RANDOM = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def at_any_size():
    with always_fused():
        yield


@pytest.fixture(params=["itself", "portable", "subgroups"])
def any_device(request, monkeypatch):
    if request.param != "itself":
        pretend(monkeypatch, request.param == "subgroups")


def normal(*shape):
    return RANDOM.standard_normal(shape, np.float32)


def kernels(function, *arrays):
    """The kernels that a function takes, having checked it against NumPy and the unfused run."""
    it = kw.jit(function).graph(*arrays)
    given = dict(zip(function.__code__.co_varnames, arrays, strict=False))
    fused, unfused = it.run(given), it.run(given, fuse=False)
    with np.errstate(all="ignore"):
        expected = function(*(a.astype(float) if a.dtype.kind == "f" else a for a in arrays))
    for number, right in enumerate(expected if isinstance(expected, tuple) else [expected]):
        name = f"out_{number + 1}" if number else "out"
        np.testing.assert_allclose(fused[name], right, rtol=2e-5, atol=2e-5)
        np.testing.assert_allclose(fused[name], unfused[name], rtol=1e-6, atol=1e-6, strict=True)
    return [launch.kernel for launch in fused.launches]


def softmax(x):
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def layer_norm(x, skip, gain, bias):
    h = x + skip
    mean = h.mean(-1, keepdims=True)
    return (h - mean) / np.sqrt(h.var(-1, keepdims=True) + 1e-5) * gain + bias, h, mean


def nearest(p, c):
    return ((p[:, None, :] - c[None]) ** 2).sum(-1).argmin(1)


@pytest.mark.parametrize("shape", [(301, 3), (3, 7, 64), (9, 1000), (5, 257)])
def test_softmax_is_one_launch(any_device, shape):
    x = normal(*shape) * 20
    x.flat[1], x.flat[-1], x.flat[x.size // 2] = -np.inf, np.nan, np.inf
    assert kernels(softmax, x) == ["rows"]


def test_a_row_too_long_for_registers(any_device, monkeypatch):
    monkeypatch.setattr(row_layout, "MOST_HELD", 4)
    monkeypatch.setattr(row_layout, "BATCH", 8)
    assert kernels(softmax, normal(5, 5004)) == ["rows"]


def test_layer_norm_gives_its_sum_and_its_mean_too(any_device):
    x, skip = normal(2, 5, 100) + 9, normal(2, 5, 100)
    assert kernels(layer_norm, x, skip, normal(100), normal(100)) == ["rows"]


def standardised_pictures(x):
    return (x - x.mean((1, 2), keepdims=True)) / x.std((1, 2), keepdims=True)


def log_sum_exp(x):
    top = x.max(-1)
    return top + np.log(np.exp(x - top[..., None]).sum(-1))


def stretched(x):
    low = x.min(-1, keepdims=True)
    return (x - low) / (x.max(-1, keepdims=True) - low), x.argmax(-1)


def along_the_middle(x):
    return x / np.sqrt((x * x).sum(1, keepdims=True))


def along_the_first(x):
    return x - x.max(0)


def ignoring_nan(x):
    holes = np.where(x > 1, np.nan, x)
    return (holes - np.nanmean(holes, -1, keepdims=True)) / np.nanmax(holes, -1, keepdims=True)


def above_the_mean(x):
    above = x > x.mean(-1, keepdims=True)
    return above, above.sum(-1), above.all(-1)


def reversed_and_scaled(x):
    return (x[..., ::-1] - x.max(-1, keepdims=True)) * x.shape[0]


@pytest.mark.parametrize(
    "function",
    [
        standardised_pictures,
        log_sum_exp,
        stretched,
        along_the_middle,
        along_the_first,
        ignoring_nan,
        above_the_mean,
        reversed_and_scaled,
    ],
)
def test_other_formulas_and_axes(any_device, function):
    assert kernels(function, normal(6, 5, 20)) == ["rows"]


def test_weights_in_reverse(any_device):
    def weighted(x, w):
        y = x * w[::-1, None]
        return y - y.max(1, keepdims=True)

    assert "rows" in kernels(weighted, normal(30, 101), normal(30))


def test_channels_are_reduced_side_by_side(any_device):
    assert kernels(along_the_middle, normal(7, 44, 3)) == ["rows"]


def test_whole_numbers_sum_exactly(any_device):
    def centred(x):
        return x * 37 - x.sum(1, keepdims=True)

    assert kernels(centred, RANDOM.integers(-(2**25), 2**25, (9, 37), np.int32)) == ["rows"]


@pytest.mark.parametrize(("centres", "axes"), [(64, 3), (10, 16), (37, 2)])
def test_the_nearest_centre_stores_only_its_answer(any_device, centres, axes):
    p, c = normal(300, axes), normal(centres, axes)
    c[5], p[7, 0] = c[2], np.nan
    assert kernels(nearest, p, c) == ["rows"]


def test_the_loop_over_centres_has_no_division_and_loads_no_point():
    p, c = normal(300, 3), normal(64, 3)
    (launch,) = kw.jit(nearest).graph(p, c).run({"p": p, "c": c}).launches
    loop = launch.glsl().partition("for (int turn")[2].partition("\n    }")[0]
    assert "load" in loop
    assert not {"/", "%", "row"} & set(loop.replace("(", " ").split())


def test_colours_are_quantised_in_one_launch(any_device):
    def quantised(picture, palette):
        return np.abs(picture[:, :, None] - palette).sum(-1).argmin(-1)

    assert kernels(quantised, normal(9, 11, 3), normal(16, 3)) == ["rows"]


def test_forces_among_bodies(any_device):
    def forces(p, mass):
        d = p[None] - p[:, None]
        return (d * (mass / ((d * d).sum(-1) + 1) ** 1.5)[..., None]).sum(1)

    assert kernels(forces, normal(40, 3), normal(40)) == ["rows"]


def test_a_short_sum_becomes_the_term_of_any_other_reduction(any_device):
    def closest_pair(p, c):
        return ((p[:, None] - c) ** 2).sum(-1).min()

    assert set(kernels(closest_pair, normal(50, 3), normal(40, 3))) == {"reduce"}


@pytest.mark.parametrize("axes", [3, 8, 16])
def test_a_table_of_distances_is_one_launch(any_device, axes):
    def distances(p, c):
        return np.sqrt(((p[:, None] - c) ** 2).sum(-1))

    assert kernels(distances, normal(150, axes), normal(100, axes)) == ["rows"]


@pytest.mark.parametrize("length", [6, 49, 1000])
def test_a_mean_is_rounded_as_a_division_is(any_device, length):
    x = RANDOM.integers(2**23, 2**24, (200, length)).astype(np.float32) // 4
    x[0], x[1, 0] = x[0, 0], np.inf
    mean, deviation = kw.jit(lambda x: (x.mean(1), x.std(1)))(x)
    np.testing.assert_array_equal(mean, x.mean(1, dtype=float).astype(np.float32))
    assert deviation[0] == 0


@pytest.mark.parametrize("axes", [2, 3, 8])
def test_a_distance_is_its_exact_sum_rounded_once(any_device, axes):
    p, c = normal(150, axes), normal(100, axes)
    found = kw.jit(lambda p, c: ((p[:, None] - c) ** 2).sum(-1))(p, c)
    exact = ((p[:, None] - c) ** 2).sum(-1, dtype=float)
    np.testing.assert_array_equal(found, exact.astype(np.float32))


def test_a_broadcast_is_repeated_for_reductions_along_both_axes():
    def chamfer(p, c):
        apart = ((p[:, None] - c) ** 2).sum(-1)
        return apart.min(0).mean() + apart.min(1).mean()

    p, c = normal(300, 3), normal(400, 3)
    kernels(chamfer, p, c)
    launches = kw.jit(chamfer).graph(p, c).run({"p": p, "c": c}).launches
    assert max(launch.nbytes for launch in launches) < 300 * 400


def test_work_that_needs_other_rows_waits_for_them():
    def crossed(x):
        total = x.sum(1)
        return x / total[:, None] + total, x - total[::-1, None], x * total[:, None] - total.max()

    assert len(kernels(crossed, np.abs(normal(24, 24)))) > 1


def test_a_short_sum_is_still_carried_in_float64():
    def least(x):
        return x.sum(-1).min(-1)

    assert kernels(least, np.tile(np.float32([1e8, 1, -1e8]), (8, 40, 1))) == ["rows"]


def test_a_dispatch_setting_keeps_its_launch():
    x = normal(8, 40)
    total = node("reduce", {"x": "x"}, {"local": [32]}, axis=1, keepdims=True)
    it = graph(x=node("input"), s=total, y=formula("x - s", x="x", s="s"), out=output("y"))
    result = it.run({"x": x})
    assert "rows" not in [launch.kernel for launch in result.launches]
    np.testing.assert_allclose(result["out"], x - x.sum(1, keepdims=True), atol=1e-5)


def test_a_new_number_is_patched_into_the_launch():
    @kw.jit
    def tempered(x, temperature):
        return softmax(x / temperature)

    x = normal(8, 40)
    for temperature in (0.5, 2.0, 3.0, 0.25):
        np.testing.assert_allclose(tempered(x, temperature), softmax(x / temperature), rtol=1e-5)


def test_rows_are_fused_inside_a_loop():
    def balanced(x):
        return kw.repeat(lambda x: softmax(x * 3), x, 3)

    assert kernels(balanced, normal(8, 40)) == ["rows"]


def test_a_broadcast_may_be_larger_than_a_buffer_unless_it_is_stored(monkeypatch):
    monkeypatch.setattr(device(), "limits", replace(device().limits, buffer_bytes=2**16))
    p, c = normal(300, 3), normal(64, 3)
    it = kw.jit(nearest).graph(p, c)
    np.testing.assert_array_equal(it.run({"p": p, "c": c})["out"], nearest(p, c))
    with pytest.raises(kw.NodeError, match=r"300×64×3.* holds at most"):
        it.run({"p": p, "c": c}, fuse=False)


def planned(function, *shapes):
    """The launches that a large card gets for a function of terms and a `Recorder`."""
    card = Limits(storage_blocks=16, buffer_bytes=2**31 - 1, subgroup=32)
    recorder = Recorder(card)
    with recorder.node():
        out = function(*(term(promised(Form(shape, FLOAT32))) for shape in shapes))
    return [step.op for step in plan(recorder.trace.ops, [out.storage], card).steps]


def test_more_pairs_than_an_int_can_number_are_reduced_or_refused():
    def distances(p, c):
        return reduce(evaluate((p - c) * (p - c)), "sum", 2)

    shapes = (2**22, 1, 16), (64, 16)
    (launch,) = planned(lambda p, c: reduce(distances(p, c), "min", 1), *shapes)
    assert [storage.nbytes for storage in launch.outputs] == [2**24]
    with pytest.raises(kw.NodeError, match="holds at most"):
        planned(lambda p, c: reduce(evaluate(p - c), "max"), *shapes)


def test_many_costly_sweeps_along_long_rows_keep_to_the_loop_budget():
    def step(x, peak):
        for _ in range(13):
            x = abs(x * 0.5 - 0.25) * 1.5
        return x + peak

    def iterated(x):
        for _ in range(11):
            x = step(x, x.max(1, keepdims=True))
        return x

    text = "abs(" * 13 + "x" + " * 0.5 - 0.25) * 1.5" * 13 + " + peak"
    nodes = {"x0": node("input")}
    for n in range(11):
        nodes[f"peak{n}"] = node("reduce", {"x": f"x{n}"}, op="max", axis=1, keepdims=True)
        nodes[f"x{n + 1}"] = formula(text, x=f"x{n}", peak=f"peak{n}")
    x = normal(8, 8191)
    found = graph(**nodes, out=output("x11")).run({"x0": x})["out"]
    np.testing.assert_allclose(found, iterated(x), atol=1e-4)


def test_few_long_rows_store_only_the_result():
    def normalised(x):
        e = term(evaluate(apply("exp", x - reshaped(reduce(x, "max", 1), (3, 1)))))
        return evaluate(e / reshaped(reduce(e, "sum", 1), (3, 1)))

    written = [s.nbytes for launch in planned(normalised, (3, 2**20)) for s in launch.outputs]
    assert sum(nbytes >= 2**20 for nbytes in written) == 1


def test_a_square_is_a_product_until_the_exponent_changes():
    x = np.abs(normal(9))
    power = node("math", {"a": "x", "b": 2}, op="pow")
    session = kw.Session(graph(x=node("input"), y=power, out=output("y")))
    assert "kw_pow" not in session.run({"x": x}).launches[0].glsl()
    for exponent in (2.5, 2, 3):
        found = session.run({"x": x}, params={"y.b": exponent})["out"]
        np.testing.assert_allclose(found, x**exponent, rtol=1e-6)
