"""The filters against SciPy, on each of the paths that a device or a size can choose."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import kernelwire as kw
from kernelwire.gpu.device import device
from kernelwire.kernel import limits
from kernelwire.kernel.node import node_type
from kernelwire.nodes.filter import ranks, window_tiles
from tests.nodes.agreement import agrees, sample

MODES = ["reflect", "nearest", "mirror", "wrap", "constant"]


def noise(shape, dtype=np.float32, seed=0):
    values = np.random.default_rng(seed).normal(size=shape)
    if dtype is bool:
        return values > 0
    if np.dtype(dtype).kind == "f":
        return values.astype(dtype)
    info = np.iinfo(dtype)
    # SciPy compares in float64, which holds 53 bits.
    low, high = max(info.min, -(2**53)), min(info.max, 2**53)
    return np.random.default_rng(seed).integers(low, high, shape, dtype)


def agree(name, x, weights=None, dispatch=None, channels=False, **params):
    """Run the node, hold it against its twin, and give its launches."""
    more = {} if weights is None else {"weights": weights}
    inputs = {"x": kw.upload(x, x.dtype, channels), **more}
    result = kw.run_node(name, inputs, params, dispatch=dispatch)
    if channels and name != "convolve":
        params = {"axes": list(range(x.ndim - 1)), **params}
    with np.errstate(invalid="ignore"):
        expected = node_type(name).reference(x, **more, **params)
    assert result["out"].dtype == expected.dtype
    if name in ("median", "morphology"):
        np.testing.assert_array_equal(result["out"], expected, strict=True)
    else:
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
        np.testing.assert_allclose(result["out"], expected, 1e-5, 1e-5 * scale, strict=True)
    return result.nodes[name].launches


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    """Small pictures take the paths that large ones take on a graphics card."""
    monkeypatch.setattr(window_tiles, "LARGE", 0)
    monkeypatch.setattr(window_tiles, "limits", lambda: replace(limits(), software=False))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("shape", [(37, 41), (1, 1), (2, 3)])
def test_every_mode(mode, shape):
    x, edge = noise(shape), {"mode": mode, "cval": 0.75}
    agree("convolve", x, noise((3, 4)).tolist(), **edge)
    agree("gaussian", x, sigma=1.5, **edge)
    agree("sobel", x, **edge)
    agree("median", x, **edge)
    agree("morphology", x, op="close", size=[2, 5], **edge)


@pytest.mark.parametrize("flip", [True, False])
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((257,), (4,)),
        ((257,), (1,)),
        ((30, 21), (8, 9)),
        ((30, 21), (3,)),
        ((30, 21), (1, 2)),
        ((6, 7, 9), (2, 3, 4)),
        ((6, 7, 9), (3, 1, 2)),
        ((6, 7, 9), (1, 2, 2)),
        ((4, 5, 3, 6), (2, 3, 2, 3)),
    ],
)
def test_convolve_any_window(shape, size, flip):
    agree("convolve", noise(shape), noise(size, seed=1), flip=flip)


@pytest.mark.parametrize(
    ("mode", "padding"),
    [("reflect", "symmetric"), ("mirror", "reflect"), ("wrap", "wrap"), ("nearest", "edge")],
)
def test_windows_many_times_the_picture(mode, padding):
    x, weights = noise((3, 2)), noise((31, 23), seed=1)
    padded = np.pad(x, [(15, 15), (11, 11)], padding)
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape)
    out = kw.run_node("convolve", {"x": x, "weights": weights}, {"mode": mode, "flip": False})
    np.testing.assert_allclose(out["out"], (windows * weights).sum((2, 3)), atol=1e-4)
    out = kw.run_node("median", {"x": x}, {"mode": mode, "size": [31, 23]})
    np.testing.assert_array_equal(out["out"], np.median(windows, (2, 3)))
    agree("morphology", noise((9, 4)), op="dilate", size=[4, 1000], mode=mode)


def test_windows_past_the_loop_budget():
    signal = noise(40_000)
    agree("convolve", noise((5, 6)), noise((260, 260)) / 260, mode="wrap")
    agree("gaussian", signal[:50], sigma=9000, mode="nearest")
    agree("median", noise((9, 10)), size=61, mode="wrap")
    agree("median", noise((9, 30)), size=9, dispatch={"mode": "element_count"})
    ramp = signal + np.linspace(0, 1000, signal.size, dtype=np.float32)
    agree("morphology", ramp, size=70_000, mode="mirror")


@pytest.mark.parametrize("size", [(3, 3), (9, 9)])
@pytest.mark.parametrize("known", [True, False])
def test_nan_does_not_spread_under_a_zero_weight(size, known):
    x, weights = noise((30, 21)), noise(size)
    x[5, 5], x[20, 15] = np.nan, np.inf
    weights[::2, ::2] = 0
    agree("convolve", x, weights.tolist() if known else weights)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("gaussian", {"sigma": 1}),
        ("sobel", {}),
        ("sobel", {"axis": 1}),
        ("median", {}),
        ("median", {"size": 8}),
        ("morphology", {"op": "open", "size": 4}),
    ],
)
def test_nan_and_infinities(name, params):
    x = noise((40, 41))
    x[5, 5], x[20, 15], x[30:34, 30:34] = np.nan, np.inf, -np.inf
    agree(name, x, **params)


@pytest.mark.parametrize("name", ["gaussian", "sobel", "median", "morphology"])
def test_shapes_and_axes(name):
    for shape in [(0,), (0, 5), (1,), (65_537,), (6, 7, 9)]:
        agree(name, noise(shape))
    agree(name, noise((11, 13, 3)), channels=True)
    agree(name, noise((6, 7, 9)), axes=[-1, 0])
    agree(name, noise((6, 7, 9)), axes=[1, 2])


def test_gaussian_sigmas():
    agree("gaussian", noise((20, 30)), sigma=0)
    agree("gaussian", noise((20, 30)), sigma=[0, 2.3], truncate=2)
    agree("gaussian", noise((20, 30)), sigma=[1, 3], axes=[1, 0])


def test_a_slider_on_sigma_keeps_its_program():
    x = noise((200, 200))
    sources = {
        launch.glsl() for sigma in (0.4, 2, 17.3) for launch in agree("gaussian", x, sigma=sigma)
    }
    assert len(sources) == 1


@pytest.mark.parametrize("shape", [(20, 30), (6, 7, 9)])
@pytest.mark.parametrize("axis", [0, -1])
def test_sobel_is_scipys(shape, axis):
    x = noise(shape)
    for edge in ({}, {"mode": "constant"}, {"mode": "constant", "cval": 3}):
        out = kw.run_node("sobel", {"x": x}, {"axis": axis, **edge})["out"]
        np.testing.assert_allclose(out, ndimage.sobel(x, axis, **edge), atol=2e-5)


@pytest.mark.parametrize("size", [2, 5, [1, 7], [4, 3], 7, [9, 8]])
def test_median_sizes_with_ties(size):
    agree("median", np.round(noise((23, 31)) * 4), size=size)


@pytest.mark.parametrize("size", [4, 9])
@pytest.mark.parametrize(
    ("op", "function"),
    [
        ("erode", ndimage.grey_erosion),
        ("dilate", ndimage.grey_dilation),
        ("open", ndimage.grey_opening),
        ("close", ndimage.grey_closing),
        ("tophat", ndimage.white_tophat),
    ],
)
def test_morphology_is_scipys(op, function, size):
    for x in (noise((33, 35)), noise((33, 35)) > -2):
        out = kw.run_node("morphology", {"x": x}, {"op": op, "size": size})["out"]
        np.testing.assert_array_equal(out, function(x, size), strict=True)


@pytest.mark.parametrize("dtype", [bool, np.int32, np.uint32, np.int64, np.uint64, np.float64])
def test_types(dtype):
    x = noise((12, 13), dtype)
    agree("median", x, mode="constant", cval=1)
    agree("median", x, size=8)
    agree("morphology", x, op="dilate")
    agree("gaussian", x)


FILTERS = [
    ("convolve", {"weights": noise((5, 5)).tolist()}),
    ("convolve", {"weights": noise((8, 8))}),
    ("gaussian", {}),
    ("sobel", {}),
    ("median", {}),
    ("morphology", {"op": "tophat", "size": 9}),
]


@pytest.mark.parametrize(("name", "params"), FILTERS)
def test_dispatch_settings(name, params):
    x = noise((35, 100, 3))
    setting = {"mode": "cover", "local": [16, 16]}
    first = agree(name, x, dispatch=setting, channels=True, **params)[0]
    assert (first.mode, first.local, first.groups) == ("cover", (16, 16, 1), (7, 3, 1))
    agree(name, x, dispatch={"local": [7], "per_thread": 3}, channels=True, **params)
    with pytest.raises(kw.KernelwireError, match="without a thread"):
        agree(name, x, dispatch={"mode": "manual", "groups": [1]}, channels=True, **params)


@pytest.mark.parametrize("name", ["gaussian", "sobel", "median", "morphology"])
def test_elementwise_work_fuses_in(name):
    graph = kw.Graph()
    doubled = graph.add("math", {"a": graph.add("input", id="x"), "b": 2}, {"op": "multiply"})
    filtered = graph.add(name, {"x": doubled})
    graph.add("output", {"x": graph.add("math", {"a": filtered}, {"op": "abs"})}, id="y")
    fused, apart = (graph.run({"x": noise((40, 50))}, fuse=fuse) for fuse in (True, False))
    assert len(fused.launches) < len(apart.launches)
    np.testing.assert_array_equal(fused["y"], apart["y"])


@pytest.mark.usefixtures("as_on_a_gpu")
@pytest.mark.parametrize(
    ("shape", "mode"), [((70, 800), "reflect"), ((2, 53, 257, 3), "constant"), ((21, 1021), "wrap")]
)
def test_large_picture_paths(shape, mode):
    x, options = noise(shape), {"mode": mode, "cval": 0.5, "channels": len(shape) > 2}
    x.flat[[7, 20_000]] = np.nan
    planes = {"axes": [1, 2]} if len(shape) > 2 else {}
    weights = noise((1, 4, 5) if planes else (4, 5))
    agree("convolve", x, weights.tolist(), **options)
    agree("convolve", x, weights, **options)
    agree("convolve", x, weights * (weights > 0), **options)
    agree("median", x, **options, **planes)
    assert len(agree("gaussian", x, sigma=[0.5, 1.3], **options, **planes)) == 1
    assert len(agree("morphology", x, op="dilate", size=[6, 11], **options, **planes)) == 1


@pytest.mark.usefixtures("as_on_a_gpu")
def test_strips_shorter_than_the_window():
    x = noise((75, 70, 2), np.int32)
    assert len(agree("morphology", x, size=[40, 3], mode="mirror", channels=True)) == 1
    agree("gaussian", noise((3, 5, 130)), sigma=[1, 4.3, 0.3], mode="nearest")


def test_a_million_values():
    x = noise((1027, 1025))
    agree("convolve", x, noise((3, 2)).tolist())
    agree("gaussian", x, sigma=1.2)
    agree("morphology", x, size=[40, 9])


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("gaussian", {"sigma": -1}, "sigma cannot be -1"),
        ("gaussian", {"sigma": 1e30}, "may reach"),
        ("gaussian", {"sigma": [1, 2, 3]}, "3 values, and 2 axes"),
        ("gaussian", {"axes": [3]}, "no axis 3"),
        ("gaussian", {"axes": [0, -3]}, "axis 0 twice"),
        ("sobel", {"axis": -1}, "channels"),
        ("median", {"size": 0}, "size cannot be 0"),
        ("median", {"size": 5000}, "too large"),
        ("morphology", {"mode": "constant", "cval": -1}, "uint32 cannot hold"),
    ],
)
def test_bad_parameters(name, params, message):
    picture = kw.upload(np.ones((4, 5, 3), np.uint32), channels=True)
    with pytest.raises(kw.KernelwireError, match=message):
        kw.run_node(name, {"x": picture}, params)


@pytest.mark.parametrize(("shape", "message"), [((2, 2), "more axes"), ((0,), "at least one")])
def test_bad_weights(shape, message):
    with pytest.raises(kw.KernelwireError, match=message):
        kw.run_node("convolve", {"x": noise(5), "weights": noise(shape)})


def test_a_blur_of_white_is_no_whiter():
    white = np.ones((8, 8), np.float32)
    for sigma in np.linspace(0.3, 9, 30):
        assert 1 - 1e-6 < kw.run_node("gaussian", {"x": white}, {"sigma": sigma})["out"].max() <= 1


def test_a_large_array_whose_last_axis_is_shorter_than_a_run():
    x = sample((350_003, 3), special=False)
    agrees("convolve", {"x": x, "weights": sample((11, 5), special=False)}, tolerance=1e-4)
    agrees("morphology", {"x": x}, {"size": [1, 5]})


@pytest.mark.parametrize(
    ("shape", "size"), [((7, 19, 9), 3), ((21, 13, 3), [1, 5, 5]), ((19, 9), 4), ((99,), 15)]
)
def test_the_long_runs_of_a_median_on_a_gpu(monkeypatch, shape, size):
    monkeypatch.setattr(device(), "limits", replace(device().limits, software=False))
    monkeypatch.setattr(ranks, "MANY_VALUES", 1)
    x = sample(shape, special=False)
    x.flat[x.size // 2] = np.nan
    agrees("median", {"x": x}, {"size": size})
