import numpy as np
import pytest

import kernelwire as kw
from kernelwire.editor.worker import kernels
from kernelwire.editor.worker.coloring import NOT_FINITE, colored, natural_range
from kernelwire.editor.worker.previews import preview
from kernelwire.editor.worker.queries import (
    Envelope,
    Histogram,
    Orbit,
    Plane,
    Records,
    Slices,
    Tile,
)
from kernelwire.editor.worker.strided import Strided, view_modes
from kernelwire.gpu.device import device

rng = np.random.default_rng(6)
DTYPES = ["float32", "int32", "uint32", "bool", "float64", "int64", "uint64", "complex64"]
BODIES = np.zeros(70, [("alive", bool), ("id", np.int64), ("position", np.float32, 3)])
BODIES["alive"], BODIES["id"] = np.arange(70) % 3 == 0, 2**40 - np.arange(70)
BODIES["position"] = rng.random((70, 3))


def sample(shape, dtype):
    values = rng.normal(size=shape) * 1000
    values = abs(values) if dtype[0] == "u" else values > 0 if dtype == "bool" else values
    return (values + 3j if dtype == "complex64" else values).astype(dtype)


def answer(query, array, field=None, channels=False):
    dtype = None if array.dtype.names else array.dtype
    view = Strided.of(kw.upload(array, dtype, channels), field)
    return query.answer(view, kernels.measure(view.lanes()))


@pytest.mark.parametrize("dtype", DTYPES)
def test_tiles_and_statistics_of_every_type(dtype):
    array = sample((37, 300), dtype)
    tile = answer(Tile(Plane(), (3, 99), (5, 250), 4), array)
    assert tile.dtype == array.dtype
    assert np.array_equal(tile[..., 0], array[3::4, 5:250:4])
    found = kernels.measure(Strided.of(kw.upload(array, dtype)).lanes())
    numbers = (abs(array) if dtype == "complex64" else array).astype(float)
    seen = [*found.bounds, found.mean.item(), found.deviation.item()]
    assert seen == pytest.approx([numbers.min(), numbers.max(), numbers.mean(), numbers.std()])


def test_statistics_leave_out_what_is_not_finite_and_survive_a_large_mean():
    array = 1e9 + rng.random(70_001)
    array[:20_000], array[-1] = np.nan, -np.inf
    found = kernels.measure(Strided.of(kw.upload(array, "float64")).lanes())
    assert found.not_finite == 20_001
    assert found.deviation.item() == pytest.approx(array[20_000:-1].std())


@pytest.mark.parametrize("axis", range(3))
def test_slices_of_a_volume(axis):
    volume = sample((6, 7, 8, 3), "float32")
    tile = answer(Tile(Plane(axis, 4, channel=2), (0, 99), (0, 99)), volume, channels=True)
    assert np.array_equal(tile[..., 0], volume.take(4, axis)[..., 2])


def test_tables():
    assert np.array_equal(answer(Records((60, 96)), BODIES), BODIES[60:])
    assert np.array_equal(
        answer(Tile(Plane(), (0, 70), (0, 1)), BODIES, "id").ravel(), BODIES["id"]
    )
    whole = kernels.measure(Strided.of(kw.upload(BODIES), "position").lanes())
    assert np.array_equal(whole.high[:, 0], BODIES["position"].max(axis=0))


def test_a_question_about_a_value_that_has_shrunk():
    array = sample((4, 5), "float32")
    assert answer(Tile(Plane(2, 9, 3), (64, 128), (0, 64)), array).shape == (0, 5, 1)
    assert answer(Envelope((100, 200), 10), array).size == 0


def test_an_envelope_misses_no_spike():
    signal = np.zeros(1_000_003, np.float32)
    signal[777_777], signal[-1] = 5, -2
    (line,) = answer(Envelope((0, signal.size), 300), signal)
    firsts = line[:, 0].astype(int)
    assert len(line) <= 300
    assert np.array_equal(line[:, 1], np.minimum.reduceat(signal, firsts))
    assert np.array_equal(line[:, 2], np.maximum.reduceat(signal, firsts))


def test_histograms():
    picture = rng.random((90, 110, 3), np.float32)
    edges, *lanes = answer(Histogram((0.25, 0.75)), picture, channels=True)
    for lane, counts in enumerate(lanes):
        assert np.array_equal(counts[:-1], np.histogram(picture[..., lane], edges)[0])
    edges, counts = answer(Histogram(), np.arange(50, dtype=np.int32))
    assert np.array_equal(edges, np.arange(51) - 0.5) and (counts[:-1] == 1).all()
    assert answer(Histogram(), np.full(9, 1e30, np.float32))[1].tolist() == [9, 0]


def test_points_are_in_axis_order_and_nearer_triangles_hide_others():
    # Three corners of a box: the one left out is at the bottom right.
    points = np.array([[0, 0], [0, 20], [10, 0]], np.float32)
    drawn = answer(Orbit((200, 100)), points)[..., 3] > 0
    quarters = drawn.reshape(2, 50, 2, 100).any(axis=(1, 3))
    assert quarters.tolist() == [[True, True], [True, False]]
    flat, tilted = [[0, 0, 0], [0, 0, 9], [0, 9, 0]], [[1, 0, 0], [9, 0, 9], [1, 9, 0]]
    both = np.array([flat, tilted], np.float32)
    front, back = (answer(Orbit((64, 64), yaw, 0), both) for yaw in (0, np.pi))
    assert np.array_equal(front, answer(Orbit((64, 64), 0, 0), both[::-1].copy()))
    assert (front[..., 3] > 0).sum() > 500
    assert not np.array_equal(front[24, 24], back[24, 39])


@pytest.mark.parametrize(
    ("shape", "kind"),
    [
        ((), "number"), ((0, 3), "text"), ((3, 3), "text"), ((257,), "plot"), ((500, 1), "plot"),
        ((50, 2), "points"), ((50, 3), "points"), ((50, 2, 2), "points"), ((50, 3, 3), "points"),
        ((40, 50), "picture"), ((1, 9000), "picture"), ((40, 50, 3), "picture"),
        ((9, 40, 50), "picture"), ((2, 3, 9, 10), "picture"), ((2, 2, 2), "points"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("fill", [None, 0.0, np.nan])
def test_previews_suit_their_values(shape, kind, fill):
    array = rng.random(shape, np.float32) if fill is None else np.full(shape, fill, np.float32)
    buffer = kw.upload(array)
    shown = preview(buffer)
    assert shown.kind == kind
    assert shown.text or shown.data.shape[2] == 4
    asked = {"picture": Tile(Plane(), (0, 9), (0, 9)), "table": Tile(Plane(), (0, 9), (0, 9))}
    asked |= {"plot": Envelope((0, 99), 9), "points": Orbit((9, 9)), "histogram": Histogram()}
    for mode in view_modes(buffer) if array.size else ():
        assert answer(asked[mode], array).size


def test_a_large_value_stays_on_the_gpu(monkeypatch):
    large = kw.run_node("fill", {}, {"shape": [2048, 2048], "value": 0.5}, download=False)["out"]
    sizes, download = [], device().transfers.download
    monkeypatch.setattr(
        device().transfers, "download", lambda *a: (sizes.append(a[1].nbytes), download(*a))
    )
    assert (preview(large).data[..., 0] == 128).all()
    assert kernels.measure(Strided.of(large).lanes()).mean.item() == 0.5
    assert 0 < sum(sizes) < large.nbytes / 50


def test_colours():
    values = np.array([[[0], [0.5], [2], [np.nan], [-np.inf]]], np.float32)
    pixels = colored(values, 0, 1, "gray")[0].tolist()
    assert [pixel[0] for pixel in pixels[:3]] == [0, 128, 255]
    assert pixels[3] == pixels[4] == list(NOT_FINITE)
    assert colored(values, 0, 1, "viridis")[0, 0].tolist() == [68, 1, 84, 255]
    assert natural_range(0.1, 0.6, 0.3, values.dtype, 1) == (0, 1)
    assert natural_range(-4, 9, 0.3, values.dtype, 1) == (-4, 9)
    assert natural_range(0, 15, 0.3, values.dtype, 3) == (0, 1)


@pytest.mark.parametrize("dtype", ["float32", "int64", "bool"])
def test_projections_and_three_slices(dtype):
    volume = sample((5, 7, 9, 2), dtype)
    for axis, name in enumerate(["max", "min", "mean"]):
        tile = Tile(Plane(axis, 3, projection=name), (1, 99), (0, 99), 2)
        expected = getattr(volume, name)(axis)[1::2, ::2]
        np.testing.assert_allclose(answer(tile, volume, channels=True), expected, rtol=1e-4)
    query = Slices((1, 2, 3), channel=1, step=2)
    joined = answer(query, volume, channels=True)[..., 0]
    planes = volume[1, ..., 1], volume[:, 2, :, 1], volume[:, :, 3, 1].T
    for part, plane in zip(query.parts((5, 7, 9)), planes, strict=True):
        np.testing.assert_array_equal(joined[part], plane[::2, ::2])
