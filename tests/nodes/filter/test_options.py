"""Footprints, origins, derivatives, complex values and a mode for each axis, against SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import kernelwire as kw
from kernelwire.gpu.device import device
from kernelwire.kernel import limits
from kernelwire.nodes.filter import ranks
from kernelwire.nodes.filter.footprint import disk
from kernelwire.nodes.filter.selection import Selection
from tests.nodes.filter.test_filters import agree, as_on_a_gpu, noise  # noqa: F401

RANKED = {
    "median": ndimage.median_filter,
    "erode": ndimage.grey_erosion,
    "dilate": ndimage.grey_dilation,
}


def run(name, x, inputs=None, dispatch=None, **params):
    if name in ("erode", "dilate"):
        name, params = "morphology", {"op": name, **params}
    inputs = {"x": kw.upload(x, x.dtype), **(inputs or {})}
    return kw.run_node(name, inputs, params, dispatch=dispatch)["out"]


def assert_ranked_as_scipy(x, footprint, **params):
    for name, function in RANKED.items():
        out = run(name, x, {"footprint": footprint}, **params)
        np.testing.assert_array_equal(out, function(x, footprint=footprint, **params), strict=True)


def waves(shape, seed=0):
    return noise(shape, seed=seed) + 1j * noise(shape, seed=seed + 1)


@pytest.mark.parametrize("seed", range(40))
def test_a_network_picks_its_rank(seed):
    random = np.random.default_rng(seed)
    footprint = random.random(random.integers(1, 15, 2)) < random.uniform(0.2, 1)
    footprint.flat[0] = True
    taps, count = np.argwhere(footprint), int(random.choice([1, 2, 4, 8]))
    rank, x = int(random.integers(len(taps))), random.random((14, 22, 50))
    network = Selection(tuple(map(tuple, taps.tolist())), rank).network(count, True)
    functions, values = {"min": np.minimum, "max": np.maximum, "add": np.add}, {}
    for number, (op, operands) in network.steps.items():
        values[number] = x[operands] if op == "load" else functions[op](*map(values.get, operands))
    for k in range(count):
        window = x[taps[:, 0], taps[:, 1] + k]
        np.testing.assert_array_equal(values[network.results[k]], np.sort(window, 0)[rank])
        np.testing.assert_allclose(values[network.magnitudes[k]], window.sum(0))


@pytest.mark.parametrize(
    ("shape", "size", "params"),
    [
        ((50, 1), (6, 1), {"origin": [2, 0], "mode": "nearest"}),
        ((23, 31), (4, 5), {"origin": [-2, 1]}),
        ((23, 31), (13, 12), {"origin": [3, -6], "mode": "grid-constant", "cval": 0.5}),
        ((3, 4), (4, 5), {"origin": [1, 2], "mode": "grid-wrap"}),
        ((7, 9, 11), (3, 2, 3), {"origin": [1, -1, 0], "mode": "constant", "cval": -1}),
        ((7, 9, 11), (5, 4, 6), {"mode": "mirror"}),
        ((7, 9, 11), (3, 4), {"axes": [0, 2], "mode": "grid-mirror"}),
    ],
)
def test_any_footprint(shape, size, params):
    assert_ranked_as_scipy(noise(shape), noise(size, seed=1) > -0.7, **params)


def test_a_signal_keeps_the_holes_of_its_footprint():
    out = run("median", np.float32([1, 9, 2, 8, 3, 7]), {"footprint": [1, 0, 1, 0, 1]}, mode="wrap")
    assert out.tolist() == [2, 8, 2, 8, 2, 8]


def test_a_footprint_of_one_value_is_a_shift():
    assert_ranked_as_scipy(noise((5, 6)), np.array([[0, 0, 2.5], [0, 0, 0]]) != 0)


def test_a_footprint_follows_the_order_of_axes():
    x, footprint = noise((9, 11)), np.array([[1, 0, 1], [0, 1, 1]])
    out = run("erode", x, {"footprint": footprint.tolist()}, axes=[1, 0], origin=[0, 1])
    np.testing.assert_array_equal(out, ndimage.grey_erosion(x.T, None, footprint, origin=[0, 1]).T)


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_disks_have_whole_radii(axes):
    for radius in range(27):
        squares = ((np.indices((2 * radius + 1,) * axes) - radius) ** 2).sum(0)
        np.testing.assert_array_equal(disk(squares.shape), squares <= radius**2)
    assert disk((4, 4)).sum(1).tolist() == [2, 4, 4, 2]


@pytest.mark.parametrize(("shape", "size"), [((30, 41), 5), ((30, 41), 21), ((9, 10, 11), 3)])
def test_disks_with_nan_and_infinities(shape, size):
    x = noise(shape)
    x.flat[[5, 400, 700]] = np.nan, np.inf, -np.inf
    agree("median", x, size=size, window="disk")
    agree("morphology", x, op="tophat", size=size, window="disk")


@pytest.mark.parametrize("dtype", [bool, np.uint32, np.int64, np.float64])
def test_disks_of_other_types(dtype):
    x = noise((12, 13, 3), dtype)
    agree("median", x, window="disk", channels=True)
    agree("morphology", x, size=11, window="disk", channels=True)


def test_the_networks_of_a_gpu(monkeypatch):
    monkeypatch.setattr(ranks, "MANY_VALUES", 0)
    monkeypatch.setattr(ranks, "limits", lambda: replace(limits(), software=False))
    assert_ranked_as_scipy(noise((21, 30)), disk((11, 11)))
    assert "network" in agree("median", noise((6, 7, 9)))[0].kernel


@pytest.mark.parametrize("mode", ["mirror", "constant"])
def test_the_halving_of_a_gpu(monkeypatch, mode):
    monkeypatch.setattr(device(), "limits", replace(device().limits, software=False))
    x = noise((9, 20, 11))
    x[0, 0, 0], x[8, 19, 10] = -np.nan, -np.inf
    assert "rank" in agree("median", x, size=7, window="disk", mode=mode)[0].kernel


@pytest.mark.parametrize("size", [5, 11])
def test_disks_follow_a_dispatch_setting(size):
    options = {"size": size, "window": "disk", "dispatch": {"local": [7], "per_thread": 3}}
    agree("median", noise((20, 21)), **options)
    agree("morphology", noise((20, 21)), **options)


def test_windows_past_the_loop_budget():
    setting = {"local": [8], "per_thread": 32}
    launches = agree("morphology", noise((45, 9)), size=41, window="disk", dispatch=setting)
    assert len(launches) > 1 or limits().loop_budget is None
    ramp = noise(40_000) + np.linspace(0, 1000, 40_000, dtype=np.float32)
    agree("morphology", ramp, size=30_000, origin=14_000, mode="nearest")


@pytest.mark.parametrize("mode", ["reflect", "mirror", "constant"])
@pytest.mark.parametrize("shape", [(17, 19), (3, 4)])
def test_boxes_with_an_origin(shape, mode):
    x, options = noise(shape), {"origin": [-2, 2], "mode": mode}
    for name, function in RANKED.items():
        out = run(name, x, size=[4, 5], **options)
        np.testing.assert_array_equal(out, function(x, (4, 5), **options))
    agree("morphology", x, op="open", size=41, origin=[20, -19], mode=mode)
    for flip in (True, False):
        agree("convolve", x, noise((4, 5)), flip=flip, **options)


@pytest.mark.usefixtures("as_on_a_gpu")
def test_origins_on_large_picture_paths():
    x = noise((40, 1021))
    agree("convolve", x, noise((3, 5)).tolist(), origin=[-1, 2])
    agree("median", x, origin=[1, -1])
    assert len(agree("morphology", x, size=[6, 11], origin=[2, -5])) == 1
    agree("gaussian", noise((3, 5, 130)), sigma=1, mode=["constant", "wrap", "wrap"], cval=2)


@pytest.mark.parametrize(
    "modes", [["wrap", "nearest"], ["constant", "mirror"], ["grid-wrap", "constant", "reflect"]]
)
def test_a_mode_for_each_axis(modes):
    x, edge = noise((8, 9, 10)[: len(modes)]), {"mode": modes, "cval": 0.75}
    gaussian, sobel = run("gaussian", x, sigma=1, **edge), run("sobel", x, axis=1, **edge)
    np.testing.assert_allclose(gaussian, ndimage.gaussian_filter(x, 1, **edge), atol=1e-6)
    np.testing.assert_allclose(sobel, ndimage.sobel(x, 1, **edge), atol=1e-5)
    eroded = run("erode", x, size=4, origin=1, **edge)
    np.testing.assert_array_equal(eroded, ndimage.minimum_filter(x, 4, origin=1, **edge))
    agree("convolve", x, noise((3, 4, 2)[: len(modes)]), origin=-1, **edge)
    agree("median", x, window="disk", **edge)


@pytest.mark.parametrize(
    "params",
    [
        {"order": [0, 1]},
        {"order": [3, 2], "sigma": [1, 2.5], "mode": "constant", "cval": 1},
        {"order": 2, "sigma": [0, 0.1]},
        {"order": [1], "axes": [0]},
    ],
)
def test_gaussian_derivatives(params):
    agree("gaussian", noise((20, 30)), **params)


@pytest.mark.parametrize("edge", [{}, {"mode": "constant", "cval": 2}])
def test_complex_values(edge):
    x = waves((12, 13))
    agree("gaussian", x, order=[1, 0], **edge)
    agree("sobel", x, **edge)
    agree("sobel", x, axis=0, **edge)
    agree("convolve", x, noise((3, 2)), **edge)
    for flip in (True, False):
        agree("convolve", x, waves((3, 2), 5), flip=flip, **edge)
        agree("convolve", x.real.copy(), waves((3, 2), 5), flip=flip, **edge)


def test_a_wired_cval_may_be_complex():
    graph, x = kw.Graph(), waves((6, 7))
    params = {"mode": "constant", "cval": {"from": graph.add("input", id="cval")}}
    graph.add(
        "output", {"x": graph.add("gaussian", {"x": graph.add("input", id="x")}, params)}, id="y"
    )
    out = graph.run({"x": x, "cval": np.complex64(1 - 2j)})["y"]
    expected = ndimage.gaussian_filter(x, 2, mode="constant", cval=1 - 2j)
    np.testing.assert_allclose(out, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("median", {"size": 5, "origin": [2, -2], "window": "disk"}),
        ("morphology", {"op": "open", "size": 4, "origin": 1, "mode": ["grid-wrap", "nearest"]}),
        ("gaussian", {"sigma": 1, "order": 1, "axes": [1, 0], "mode": ["wrap", "mirror"]}),
    ],
)
def test_tiles_overlap_enough(name, params):
    dask_array = pytest.importorskip("dask.array")
    from kernelwire.dask import map_graph

    graph, x = kw.Graph(), noise((40, 44))
    graph.add("output", {"x": graph.add(name, {"x": graph.add("input", id="x")}, params)}, id="y")
    tiled = map_graph(graph, {"x": dask_array.from_array(x, (20, 22))})["y"]
    np.testing.assert_array_equal(tiled.compute(scheduler="synchronous"), graph.run({"x": x})["y"])


@pytest.mark.parametrize(
    ("name", "inputs", "params", "message"),
    [
        ("median", {"footprint": [[0, 0]]}, {}, "all zeros"),
        ("median", {"footprint": [1, 1]}, {}, "2 axes of x are filtered"),
        ("erode", {}, {"size": 4, "origin": 2}, "allows -2 to 1"),
        ("erode", {}, {"size": 5000, "window": "disk"}, "too large"),
        ("convolve", {"weights": [1, 2, 3]}, {"origin": [0, 0]}, "origin has 2 values"),
        ("gaussian", {}, {"mode": ["wrap"]}, "mode has 1 values"),
        ("gaussian", {}, {"order": -1}, "order cannot be -1"),
    ],
)
def test_bad_options(name, inputs, params, message):
    with pytest.raises(kw.KernelwireError, match=message):
        run(name, noise((4, 5)), inputs, **params)
