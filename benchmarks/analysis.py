"""The Canny and coins graphs beside the same work in CuPy, or in SciPy where there is no CUDA.

The pictures are the examples' photographs, mirrored to fill 4096². Results are compared first.
"""

import argparse
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

import kernelwire as kw
from kernelwire.gpu.device import device

from .timing import one_node, resident, timed

GRAPHS = Path(str(files("kernelwire.graphs")))
SIGMA, LOW, HIGH = 2.0, 0.1, 0.2


def ridges(xp: Any, down: Any, across: Any, centre: Any, *around: Any) -> Any:
    """Canny's thinning. `around` holds the eight neighbours of `centre`, in raster order."""
    steep, same = xp.abs(down) > xp.abs(across), down * across >= 0
    slant = xp.minimum(xp.abs(down), xp.abs(across)) / xp.maximum(xp.abs(down), xp.abs(across))
    keep = centre >= LOW
    for side in (around, around[::-1]):
        diagonal = xp.where(same, side[0], xp.where(steep, side[2], side[5]))
        keep = keep & (centre >= diagonal * slant + xp.where(steep, side[1], side[3]) * (1 - slant))
    return keep


def canny(xp: Any, ndimage: Any, thin: Callable[..., Any], x: Any) -> Any:
    blur = partial(ndimage.gaussian_filter, sigma=SIGMA, mode="constant")
    soft = blur(x) / blur(xp.ones_like(x))
    down, across = ndimage.sobel(soft, 0), ndimage.sobel(soft, 1)
    strength = xp.hypot(down, across)
    height, width = x.shape
    views = [strength[r : height - 2 + r, c : width - 2 + c] for r in range(3) for c in range(3)]
    mask = xp.zeros(x.shape, bool)
    mask[1:-1, 1:-1] = thin(down[1:-1, 1:-1], across[1:-1, 1:-1], views.pop(4), *views)
    chains, count = ndimage.label(mask, np.ones((3, 3)))
    kept = xp.zeros(count + 1, bool)
    kept[chains[mask & (strength >= HIGH)]] = True
    return kept[chains]


def coins(xp: Any, ndimage: Any, x: Any) -> Any:
    flat = ndimage.white_tophat(ndimage.gaussian_filter(x, 2), 71)
    counts, edges = xp.histogram(flat, 256)
    centres = (edges[:-1] + edges[1:]) / 2
    below, moment = xp.cumsum(counts), xp.cumsum(counts * centres)
    variance = (moment[-1] * below - moment * below[-1])[:-1] ** 2 / (below * (x.size - below))[:-1]
    labels, _ = ndimage.label(flat > centres[xp.argmax(variance)], np.ones((3, 3)))
    rows, columns = xp.nonzero(labels)
    regions = labels[rows, columns] - 1
    area = xp.bincount(regions)
    means = [xp.bincount(regions, values) / area for values in (rows, columns, x[rows, columns])]
    return xp.stack([area, *means], axis=1)


def canny_graph() -> kw.Graph:
    inputs = {"x": None, "sigma": SIGMA, "low": LOW, "high": HIGH}
    return one_node("subgraph", inputs, {"graph": str(GRAPHS / "parts/canny.json")}, "edges")


def coins_graph() -> kw.Graph:
    """The example up to its table."""
    document = kw.load(GRAPHS / "coins.json").to_dict()
    left_out = ("colors", "picture", "count", "mask_area", "coin_area", "check")
    nodes = {id: node for id, node in document["nodes"].items() if id not in left_out}
    return kw.Graph.from_dict({"kernelwire": 1, "nodes": nodes | {"photo": {"type": "input"}}})


def picture(name: str, side: int) -> Any:
    photo = kw.run_node("image", params={"path": str(GRAPHS / "data" / name)})["out"]
    return np.pad(photo, [(0, side)] * 2, "symmetric")[:side, :side].copy()


def same_edges(ours: kw.Result, theirs: Any) -> bool:
    # Rounding decides where a pixel ties with its neighbour, as many do along a mirror line.
    return bool(np.count_nonzero(ours["out"].numpy() != theirs) <= theirs.sum() / 100)


def same_table(ours: kw.Result, theirs: Any) -> bool:
    table = np.array(ours["table"].numpy().tolist())
    return bool(table.shape == theirs.shape and np.allclose(table, theirs, rtol=5e-3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=4096, help="the pictures' width and height")
    side = parser.parse_args().side
    limits = device().limits
    if not limits.software and find_spec("cupy"):
        import cupy as xp
        from cupyx.scipy import ndimage

        peer, synchronize, download = "CuPy", xp.cuda.Device().synchronize, xp.asnumpy
        thin = xp.fuse(kernel_name="ridges")(lambda *arrays: ridges(xp, *arrays))
    else:
        from scipy import ndimage

        xp, peer, synchronize, download = np, "SciPy", bool, np.asarray
        thin = partial(ridges, np)
    print(f"{limits.name}, {limits.driver}")
    camera, money = picture("camera.png", side), picture("coins.png", side)
    rows = {
        "Canny": (
            resident(canny_graph(), {"x": camera}),
            partial(canny, xp, ndimage, thin, xp.asarray(camera)),
            same_edges,
        ),
        "Coins": (
            resident(coins_graph(), {"photo": money}),
            partial(coins, xp, ndimage, xp.asarray(money)),
            same_table,
        ),
    }
    for name, (ours, theirs, same) in rows.items():
        if not same(ours(), download(theirs())):
            raise SystemExit(f"{name}: {peer} gives another result.")
        own, other = timed(ours), timed(theirs, synchronize)
        print(f"{name}, {side}²: Kernelwire {own:.4g}, {peer} {other:.4g} ms; {other / own:.2f}×")


if __name__ == "__main__":
    main()
