"""Distances, warps and disks beside CuPy's ndimage, and segmenting whole beside scikit-image.

SciPy stands in for CuPy where there is no CUDA. Results are compared first.
"""

import argparse
import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

import kernelwire as kw
from kernelwire.gpu.device import device

from .timing import one_node, resident, timed

Row = tuple[str, Callable[[], kw.Result], Callable[[], Any]]


def blobs(shape: tuple[int, ...], radius: float) -> Any:
    """Balls at random, which cover about half of the space and often touch."""
    seeds = np.ones(shape, bool)
    count = int(seeds.size / (2 * radius) ** len(shape)) + 1
    seeds.flat[np.random.default_rng(0).integers(0, seeds.size, count)] = False
    return kw.run_node("distance", {"x": seeds})["out"] < radius


def rotation(shape: tuple[int, ...]) -> tuple[Any, Any]:
    """30° about the centre, in the planes of the last two axes and of the first two."""
    matrix, angle = np.eye(len(shape)), np.radians(30)
    for first in range(len(shape) - 1):
        turn = np.eye(len(shape))
        cos, sin = np.cos(angle), np.sin(angle)
        turn[first : first + 2, first : first + 2] = [[cos, -sin], [sin, cos]]
        matrix = matrix @ turn
    centre = (np.array(shape) - 1) / 2
    return matrix.astype("float32"), (centre - matrix @ centre).astype("float32")


def rows(xp: Any, ndimage: Any, shape: tuple[int, ...]) -> Iterator[Row]:
    # CuPy would otherwise work out and write float64, which we do not.
    narrow = {} if xp is np else {"float64_distances": False}
    sparse = np.ones(shape, bool)
    sparse.flat[np.random.default_rng(0).integers(0, sparse.size, 100)] = False
    for name, mask in (("blobs", blobs(shape, 16)), ("100 zeros", sparse)):
        ours = resident(one_node("distance", {"x": None}), {"x": mask})
        theirs = partial(ndimage.distance_transform_edt, xp.asarray(mask), **narrow)
        yield f"distance, {name}", ours, theirs
    x, (matrix, offset) = np.random.default_rng(0).random(shape, "float32"), rotation(shape)
    grid = np.indices(shape, "float32")
    ripples = grid + 10 * np.sin(grid[::-1] / 40)
    for order in (1, 3):
        graph = one_node("sample", {"x": None, "coordinates": None}, {"order": order})
        theirs = partial(ndimage.map_coordinates, xp.asarray(x), xp.asarray(ripples), order=order)
        yield f"sample, order {order}", resident(graph, {"x": x, "coordinates": ripples}), theirs
        params = {"order": order, "offset": offset.tolist()}
        graph = one_node("transform", {"x": None, "matrix": None}, params)
        whole = xp.asarray(np.column_stack([matrix, offset]))
        theirs = partial(ndimage.affine_transform, xp.asarray(x), whole, order=order)
        yield f"transform, order {order}", resident(graph, {"x": x, "matrix": matrix}), theirs


def disk_rows(xp: Any, ndimage: Any, shape: tuple[int, ...]) -> Iterator[Row]:
    """Sizes on both sides of the limit of a network, a footprint that is an input, and a mask."""
    x, flat = np.random.default_rng(0).random(shape, "float32"), len(shape) == 2
    theirs_x, outline = xp.asarray(x), "disk" if flat else "ball"

    def footprint(size: int) -> Any:
        return ((np.indices((size,) * len(shape)) - size // 2) ** 2).sum(0) <= (size // 2) ** 2

    for kind, function, sizes in [
        ("median", ndimage.median_filter, (3, 7, 15, 21, 23) if flat else (3, 5, 7, 9, 11)),
        ("morphology", ndimage.grey_erosion, (3, 7, 21, 31) if flat else (3, 7, 11)),
    ]:
        for size in sizes:
            graph = one_node(kind, {"x": None}, {"size": size, "window": "disk"})
            theirs = partial(function, theirs_x, footprint=xp.asarray(footprint(size)))
            yield f"{kind}, {outline} of {size}", resident(graph, {"x": x}), theirs
    ours = resident(one_node("median", {"x": None}), {"x": x})
    yield "median, box of 3", ours, partial(ndimage.median_filter, theirs_x, 3)
    mask, five = blobs(shape, 16), footprint(5)
    graph = one_node("morphology", {"x": None, "footprint": None})
    theirs = partial(ndimage.grey_erosion, theirs_x, footprint=xp.asarray(five))
    yield "morphology, footprint of 5", resident(graph, {"x": x, "footprint": five}), theirs
    graph = one_node("morphology", {"x": None}, {"size": 5, "window": "disk", "mode": "constant"})
    theirs = partial(ndimage.binary_erosion, xp.asarray(mask), xp.asarray(five))
    yield f"morphology, mask, {outline} of 5", resident(graph, {"x": mask}), theirs


def segmenting_graph() -> kw.Graph:
    graph = kw.Graph()
    x = graph.add("input", id="x")
    soft = graph.add("gaussian", {"x": x}, {"sigma": 1.5})
    mask = graph.add("math", {"a": soft, "b": graph.add("otsu", {"x": soft})}, {"op": "greater"})
    depth = graph.add("gaussian", {"x": graph.add("distance", {"x": mask})}, {"sigma": 1})
    markers = graph.add("label", {"x": graph.add("peaks", {"x": depth}, {"size": 9})})
    heights = graph.add("math", {"a": depth}, {"op": "negate"})
    labels = graph.add("watershed", {"x": heights, "markers": markers, "mask": mask})
    measures = graph.add("measure", {"labels": labels, "x": x})
    graph.add("output", {"x": f"{measures}.table"}, id="table")
    return graph


def segment(x: Any) -> Any:
    from scipy import ndimage
    from skimage import filters, measure, segmentation

    soft = ndimage.gaussian_filter(x, 1.5)
    mask = soft > filters.threshold_otsu(soft)
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(mask).astype("float32"), 1)
    markers = measure.label((depth == ndimage.maximum_filter(depth, 9)) & (depth > 0))
    labels = segmentation.watershed(-depth, markers, mask=mask)
    names = ("area", "centroid", "bbox", "axis_major_length", "intensity_mean", "intensity_std")
    return measure.regionprops_table(labels, x, names)


def segmenting(shape: tuple[int, ...]) -> str:
    """From a picture in host memory to a table there. scikit-image is slow enough to run once."""
    x = blobs(shape, 16) + np.random.default_rng(0).normal(0, 0.2, shape).astype("float32")
    ours = partial(kw.Session(segmenting_graph()).run, {"x": x})
    segment(x[(slice(48),) * x.ndim])
    start = time.perf_counter()
    theirs = segment(x)
    other, table = 1e3 * (time.perf_counter() - start), ours()["table"]
    # Rounding decides whether two peaks on a ridge tie.
    found = np.array([len(table), table["area"].sum()])
    if not np.allclose(found, [len(theirs["area"]), theirs["area"].sum()], rtol=0.02):
        raise SystemExit("segmenting: scikit-image gives another result.")
    own = timed(ours)
    return f"Kernelwire {own:.4g}, scikit-image {other:.4g} ms; {other / own:.0f}×"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=4096, help="of the picture")
    parser.add_argument("--depth", type=int, default=256, help="the side of the volume")
    parser.add_argument("--only", choices=["nodes", "disks", "segmenting"])
    parser.add_argument("--match", default="", help="a pattern that picks rows beside ndimage")
    options, limits = parser.parse_args(), device().limits
    if not limits.software and find_spec("cupy"):
        import cupy as xp
        from cupyx.scipy import ndimage

        peer, synchronize, download = "CuPy", xp.cuda.Device().synchronize, xp.asnumpy
    else:
        from scipy import ndimage

        xp, peer, synchronize, download = np, "SciPy", bool, np.asarray
    print(f"{limits.name}, {limits.driver}")
    shapes = {f"{options.side}²": (options.side,) * 2, f"{options.depth}³": (options.depth,) * 3}
    for size, shape in shapes.items():
        sets = {"nodes": rows, "disks": disk_rows}
        chosen = [made for part, made in sets.items() if options.only in (None, part)]
        for name, ours, theirs in (row for made in chosen for row in made(xp, ndimage, shape)):
            if not re.search(options.match, f"{name}, {size}"):
                continue
            # A point within rounding of an edge may fall on either side of it.
            if np.isclose(ours()["out"].numpy(), download(theirs()), 1e-5, 2e-3).mean() < 0.9999:
                raise SystemExit(f"{name}, {size}: {peer} gives another result.")
            own, other = timed(ours), timed(theirs, synchronize, warm_up=0.2)
            print(
                f"{name}, {size}: Kernelwire {own:.4g}, {peer} {other:.4g} ms; {other / own:.2f}×"
            )
    for size, shape in shapes.items() if options.only in (None, "segmenting") else ():
        print(f"segmenting, {size}: {segmenting(shape)}")


if __name__ == "__main__":
    main()
