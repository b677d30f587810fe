"""Rows for the other primitives. Those with no namesake in PyTorch have only the array peer."""

from collections.abc import Iterator
from operator import add
from typing import Any

import numpy as np

from .timing import one_node
from .works import Work


def _scattered(xp: Any, ndimage: Any, x: Any, indices: Any, values: Any) -> Any:
    out = x.copy()
    xp.add.at(out, indices, values)
    return out


def _repeated(xp: Any, ndimage: Any, x: Any, counts: Any) -> Any:
    if xp is np:
        return np.repeat(x, counts)
    # CuPy's repeat takes no array of counts.
    ends = xp.cumsum(counts)
    return x[xp.searchsorted(ends, xp.arange(int(ends[-1])), "right")]


def _splatted(xp: Any, ndimage: Any, points: Any) -> Any:
    return xp.histogramdd(points, (512, 512), [(0, 1), (0, 1)])[0]


def primitive_works(small: bool) -> Iterator[Work]:
    """`small` sizes suit a CPU."""
    side, random = 1024 if small else 4096, np.random.default_rng(3)
    n, x = side * side, {"x": None}
    picture = {"x": random.random((side, side), np.float32)}
    flat = {"x": picture["x"].ravel()}
    indexed = {**flat, "indices": random.integers(0, n, n, np.int32)}
    valued = {**indexed, "values": flat["x"]}
    counted = {**flat, "counts": random.integers(0, 3, n, np.int32)}
    points = {"points": random.random((n, 2), np.float32)}
    bins = {"shape": [512, 512], "range": [[0, 1], [0, 1]]}
    rows: list[tuple[Any, ...]] = [
        ("Sum of columns", one_node("reduce", x, {"axis": 0}), picture,
         lambda xp, _, x: x.sum(0), lambda x: x.sum(0), 4),
        ("Stable argsort", one_node("sort", x, port="indices"), flat,
         lambda xp, _, x: xp.argsort(x, kind="stable"), lambda x: x.argsort(stable=True), 8),
        ("Gather", one_node("gather", dict.fromkeys(indexed)), indexed,
         lambda xp, _, x, i: x[i], lambda x, i: x.index_select(0, i), 12),
        ("Scatter add", one_node("scatter", dict.fromkeys(valued), {"op": "add"}), valued,
         _scattered, lambda x, i, v: x.index_add(0, i, v), 16),
        ("Transpose", one_node("transpose", x), picture,
         lambda xp, _, x: x.T.copy(), lambda x: x.T.contiguous(), 8),
        ("Emit", one_node("emit", dict.fromkeys(counted)), counted,
         _repeated, lambda x, counts: x.repeat_interleave(counts), 12),
        ("Splat", one_node("splat", {"points": None}, bins), points, _splatted, None, 8),
        ("Sobel, one axis", one_node("sobel", x, {"axis": 0}), picture,
         lambda xp, nd, x: nd.sobel(x, 0), None, 8),
        ("Erode, 15×15", one_node("morphology", x, {"size": 15}), picture,
         lambda xp, nd, x: nd.minimum_filter(x, 15), None, 8),
    ]  # fmt: skip
    for name, graph, inputs, arrays, torch, each in rows:
        yield Work(name, f"{side}² values", graph, inputs, arrays, torch, each * n, 1e-5)
    pair = {name: random.random((2 * side, 2 * side), np.float32) for name in "ab"}
    graph, size = one_node("math", dict.fromkeys(pair)), f"{2 * side}² values"
    yield Work("Add two arrays", size, graph, pair, lambda xp, _, a, b: a + b, add, 48 * n)
    if small:
        yield from _level_sets()


def _segments(xp: Any, ndimage: Any, x: Any) -> Any:
    from skimage.measure import find_contours

    return np.concatenate([np.stack([line[:-1], line[1:]], 1) for line in find_contours(x, 0.1)])


def _triangles(xp: Any, ndimage: Any, x: Any) -> Any:
    from skimage.measure import marching_cubes

    corners, faces, _, _ = marching_cubes(x, 0.1)
    return corners[faces]


def _size(pieces: Any) -> Any:
    """The total length of segments, or twice the area of triangles."""
    sides = pieces[:, 1:].astype(np.float64) - pieces[:, :1]
    spans = sides[:, 0] if sides.shape[1] == 1 else np.cross(sides[:, 0], sides[:, 1])
    return np.linalg.norm(spans, axis=1).sum()


def _level_sets() -> Iterator[Work]:
    """Their peer is scikit-image, which has no GPU version in PyTorch or CuPy."""
    for kind, shape, peer in [
        ("contour", (1024,) * 2, _segments),
        ("isosurface", (128,) * 3, _triangles),
    ]:
        waves = np.sin(np.indices(shape, np.float32) / 7).sum(0)
        graph, size = one_node(kind, {"x": None}, {"level": 0.1}), "×".join(map(str, shape))
        yield Work(
            kind.capitalize(), size, graph, {"x": waves}, peer, None, waves.nbytes, 1e-2, 1, _size
        )
