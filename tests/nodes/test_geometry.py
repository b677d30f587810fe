from collections import Counter

import numpy as np
import pytest
from scipy.spatial import KDTree
from skimage import measure

import kernelwire as kw
from kernelwire.nodes.geometry import cases
from tests.nodes.agreement import agrees, run

RNG = np.random.default_rng


def contour(x, level=None, **options):
    return kw.run_node("contour", {"x": x}, {"level": level}, **options)["out"]


def isosurface(x, level=None, **options):
    return kw.run_node("isosurface", {"x": x}, {"level": level}, **options)["out"]


def in_order(rows):
    flat = rows.reshape(len(rows), -1)
    return flat[np.lexsort(flat.round(3).T)]


def segments_of(x, level):
    lines = measure.find_contours(x.astype(np.float64), level)
    return np.concatenate([np.stack([line[:-1], line[1:]], axis=1) for line in lines])


def sides(triangles):
    """How often each side is run along, from one vertex to another, with vertices met by bits."""
    numbers = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)[1].reshape(-1, 3)
    return Counter(zip(numbers.ravel(), np.roll(numbers, -1, 1).ravel(), strict=True))


def is_closed(triangles):
    found = sides(triangles)
    return all(count == 1 == found[b, a] for (a, b), count in found.items())


def area(triangles):
    a, b, c = triangles.astype(np.float64).transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def volume(triangles):
    return np.linalg.det(triangles.astype(np.float64)).sum() / 6


@pytest.mark.parametrize("level", [None, 0.3])
@pytest.mark.parametrize("shape", [(2, 9), (37, 53)])
def test_contour_has_the_segments_and_directions_of_scikit_image(shape, level):
    x = RNG(1).normal(size=shape).astype(np.float32)
    x[RNG(2).random(shape) < 0.03] = np.nan
    np.testing.assert_allclose(
        in_order(contour(x, level)), in_order(segments_of(x, level)), atol=1e-4
    )


def test_contour_through_pixels_that_equal_the_level():
    x = RNG(3).integers(0, 3, (21, 30))
    np.testing.assert_allclose(in_order(contour(x, 1)), in_order(segments_of(x, 1)), atol=1e-5)


def test_contour_stays_on_its_edges_between_extreme_values():
    for pair, column in [((-np.inf, 1), 1), ((-1, np.inf), 0), ((-3e38, 3e38), 0.5)]:
        (segment,) = contour(np.array([pair, pair], np.float32), 0)
        np.testing.assert_allclose(segment[:, 1], column, atol=1e-6)


@pytest.mark.parametrize("shape", [(0, 4), (1, 5), (3, 3)])
def test_nothing_crosses(shape):
    assert contour(np.ones(shape)).shape == (0, 2, 2)
    assert isosurface(np.ones((2, *shape))).shape == (0, 3, 3)


def test_the_wrong_axes_are_refused():
    with pytest.raises(kw.KernelwireError, match="2 axes"):
        contour(np.ones((2, 3, 4)))
    with pytest.raises(kw.KernelwireError, match="gray"):
        isosurface(kw.upload(np.ones((4, 4, 3)), channels=True))


@pytest.mark.parametrize("center", [24, 23.5, 23.87])
def test_sphere(center):
    distance = np.linalg.norm(np.indices((48, 48, 48)) - center, axis=0)
    triangles = isosurface(distance, 20)
    assert is_closed(triangles)
    assert area(triangles) == pytest.approx(5026.5, rel=0.01)
    # The lower values are inside, so that is where the triangles face.
    assert -volume(triangles) == pytest.approx(4 / 3 * np.pi * 20**3, rel=0.01)
    vertices, faces, *_ = measure.marching_cubes(distance, 20)
    assert area(triangles) == pytest.approx(measure.mesh_surface_area(vertices, faces), rel=1e-3)


def test_every_case_closes_against_its_neighbours():
    x = np.pad(RNG(4).normal(size=(19, 20, 21)), 1, constant_values=-1).astype(np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(x > 0, (2, 2, 2))
    assert len(np.unique(windows.reshape(-1, 8), axis=0)) == 256
    triangles = isosurface(x, 0)
    assert is_closed(triangles)
    assert volume(triangles) > 0
    ours = np.unique(triangles.reshape(-1, 3), axis=0)
    theirs = measure.marching_cubes(x, 0, method="lorensen")[0]
    assert len(ours) == len(theirs)
    assert KDTree(theirs).query(ours)[0].max() < 1e-4


def test_each_case_has_a_vertex_on_every_crossed_edge():
    edges = [(low, low | 1 << k) for low in range(8) for k in range(3) if not low >> k & 1]
    for case in range(256):
        crossed = {(a, b) for a, b in edges if (case >> a & 1) != (case >> b & 1)}
        assert {edge for piece in cases.pieces(case, 3) for edge in piece} == crossed


def test_a_wired_level_and_a_dispatch_setting():
    x = RNG(5).random((6, 7, 9)).astype(np.float32)
    graph = kw.Graph()
    graph.add("constant", {}, {"value": 0.4}, id="level")
    setting = {"mode": "cover", "local": [4, 2, 2]}
    graph.add("isosurface", {"x": x}, {"level": {"from": "level"}}, id="mesh", dispatch=setting)
    graph.add("output", {"x": "mesh"}, id="out")
    np.testing.assert_array_equal(graph.run()["out"], isosurface(x, 0.4))


@pytest.mark.parametrize(
    ("shape", "params"),
    [
        ((1000,), {}),
        ((0, 2), {}),
        ((1, 2), {"shape": [3, 4]}),
        ((3001, 2), {"shape": [17, 9], "range": [[-1, 1], [0, 2.5]]}),
        ((3001, 3), {"shape": 5, "range": [-1, 1]}),
    ],
)
def test_splat_counts_as_histogramdd(shape, params):
    agrees("splat", {"points": RNG(6).normal(size=shape).astype(np.float32)}, params)


@pytest.mark.parametrize("dtype", ["float32", "int32"])
@pytest.mark.parametrize("given", [None, [-0.7, 6.3]])
def test_splat_puts_points_on_an_edge_where_numpy_does(dtype, given):
    edges = np.linspace(-0.7, 6.3, 71).astype(np.float32)
    points = np.concatenate([edges, np.nextafter(edges[1:], -9), np.nextafter(edges[:-1], 9)])
    agrees("splat", {"points": points.astype(dtype)}, {"shape": 70, "range": given})


def test_splat_takes_a_wired_range():
    points, ends = RNG(9).normal(size=(500, 2)).astype(np.float32), [[-1, 1], [0, 2.5]]
    graph = kw.Graph()
    graph.add("math", {"a": ends}, {"op": "negate"}, id="opposite")
    graph.add("math", {"a": "opposite"}, {"op": "negate"}, id="ends")
    graph.add("splat", {"points": points}, {"range": {"from": "ends"}}, id="counts")
    graph.add("output", {"x": "counts"}, id="out")
    np.testing.assert_array_equal(graph.run()["out"], np.histogramdd(points, range=ends)[0])


@pytest.mark.parametrize("values", [(), (500,), (500, 3)])
def test_splat_weighs_and_leaves_out_what_is_outside(values):
    points = RNG(7).normal(size=(500, 2)).astype(np.float32)
    weights = RNG(8).normal(size=values).astype(np.float32)
    points[:3, 0] = np.nan, np.inf, -np.inf
    if values:
        weights[:3] = np.nan
    params = {"shape": [6, 5], "range": [-1, 1]}
    result = agrees("splat", {"points": points, "values": weights}, params, tolerance=1e-5)
    assert result.forms["out"].channels == (len(values) == 2)


@pytest.mark.parametrize(
    ("inputs", "params", "words"),
    [
        ({"points": [[0.0, np.nan]]}, {}, "Give a `range`"),
        ({"points": [[0.0, 1.0]]}, {"range": [1, 0]}, "backwards"),
        ({"points": [[0.0, 1.0]]}, {"range": [[0, 1]] * 3}, "each of 2 axes"),
        ({"points": [[0.0, 1.0]]}, {"shape": [2, 2, 2]}, "each of 2 axes"),
        ({"points": [[0.0, 1.0]], "values": [1, 2]}, {}, "1 points"),
        ({"points": [[[0.0]]]}, {}, "N×D"),
    ],
)
def test_splat_refuses(inputs, params, words):
    with pytest.raises(kw.KernelwireError, match=words):
        run("splat", inputs, params)


def test_splat_spans_the_points_on_an_axis_with_no_range():
    points = np.random.default_rng(0).normal(size=(500, 2)).astype(np.float32)
    params = {"shape": [3, 4], "range": [None, [0, 1]]}
    expected = np.histogramdd(points, params["shape"], params["range"])[0]
    np.testing.assert_array_equal(run("splat", {"points": points}, params)["out"], expected)
