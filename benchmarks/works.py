"""The rows of the comparison: as graphs, in NumPy's API (which CuPy shares), and in PyTorch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

import kernelwire as kw

from . import in_torch
from .timing import one_node

STEPS = 200
WEIGHTS = np.random.default_rng(1).random((5, 5), np.float32) / 12


@dataclass(frozen=True)
class Work:
    """`arrays` takes (xp, ndimage, *inputs), and gives the graph's output "out".

    `nbytes` is the least that the work must read and write. With `passes`, times are for one pass.
    `summary` is what is compared of results that come in no fixed order. Timed calls go round
    `changes`, each of which replaces some inputs. With `on_host`, a call goes from NumPy to NumPy.
    `conv2d` is the same work by cuDNN.
    """

    name: str
    size: str
    graph: kw.Graph
    inputs: dict[str, Any]
    arrays: Callable[..., Any]
    torch: Callable[..., Any] | None
    nbytes: int
    tolerance: float = 0
    passes: int = 1
    summary: Callable[[Any], Any] = lambda result: result
    changes: Sequence[dict[str, Any]] = ()
    on_host: bool = False
    conv2d: Callable[..., Any] | None = None

    def turns(self, placed: Callable[[Any], Any]) -> Iterator[dict[str, Any]]:
        """The inputs of each call without end, put where a contender has them."""
        sets = [{n: placed(a) for n, a in each.items()} for each in (self.inputs, *self.changes)]
        return cycle([sets[0] | changed for changed in sets])


def chain_graph() -> kw.Graph:
    graph = kw.Graph()
    value = graph.add("input", id="x")
    operations = [
        ("multiply", 1.5), ("add", 0.25), ("sin", None), ("abs", None),
        ("sqrt", None), ("subtract", 0.5), ("min", 0.4), ("multiply", 2.0),
    ]  # fmt: skip
    for op, operand in operations:
        value = graph.add("math", {"a": value, "b": operand}, {"op": op})
    graph.add("output", {"x": value}, id="out")
    return graph


def chain(xp: Any, ndimage: Any, x: Any) -> Any:
    return xp.minimum(xp.sqrt(xp.abs(xp.sin(x * 1.5 + 0.25))) - 0.5, 0.4) * 2.0


def gray_scott_graph(steps: int) -> kw.Graph:
    def laplacian(f: str) -> str:
        return f"({f}[-1,0] + {f}[1,0] + {f}[0,-1] + {f}[0,1] - 4 * {f})"

    body = kw.Graph()
    fields = {name: body.add("input", id=name) for name in "uv"}
    for name, formula in {
        "u": f"u + 0.16 * {laplacian('u')} - u * v * v + 0.035 * (1 - u)",
        "v": f"v + 0.08 * {laplacian('v')} + u * v * v - 0.1 * v",
    }.items():
        stepped = body.add("stencil", fields, {"expression": formula, "mode": "wrap"})
        body.add("output", {"x": stepped}, {"feeds": name}, id=f"next_{name}")
    params = {"graph": body.to_dict(), "count": steps}
    return one_node("repeat", {"u": None, "v": None}, params, "next_v")


def gray_scott(steps: int, xp: Any, ndimage: Any, u: Any, v: Any) -> Any:
    def laplacian(f: Any) -> Any:
        return xp.roll(f, 1, 0) + xp.roll(f, -1, 0) + xp.roll(f, 1, 1) + xp.roll(f, -1, 1) - 4 * f

    for _ in range(steps):
        uvv = u * v * v
        u, v = (
            u + 0.16 * laplacian(u) - uvv + 0.035 * (1 - u),
            v + 0.08 * laplacian(v) + uvv - 0.1 * v,
        )
    return v


def _flat(n: int, size: str) -> Iterator[Work]:
    random = np.random.default_rng(n)
    floats, x = {"x": random.random(n, np.float32)}, {"x": None}
    integers = {"x": random.integers(0, 16, n, np.int32)}
    masked = {**floats, "mask": random.random(n, np.float32) < 0.5}
    masks = [{"mask": random.random(n, np.float32) < 0.5}]
    rows: list[tuple[Any, ...]] = [
        ("Eight math nodes", chain_graph(), floats, chain, in_torch.chain, 8, 1e-5),
        ("Sum", one_node("reduce", x), floats, lambda xp, _, x: x.sum(), in_torch.total, 4, 1e-5),
        ("Argmax", one_node("reduce", x, {"op": "argmax"}), floats,
         lambda xp, _, x: x.argmax(), in_torch.argmax, 4, 0),
        ("int32 scan", one_node("scan", x), integers,
         lambda xp, _, x: xp.cumsum(x, dtype=xp.int32), in_torch.scan, 8, 0),
        ("Compact", one_node("compact", {"x": None, "mask": None}), masked,
         lambda xp, _, x, mask: x[mask], in_torch.compact, 10, 0),
        ("Histogram, 256 bins", one_node("histogram", x, {"bins": 256, "range": [0, 1]}), floats,
         lambda xp, _, x: xp.histogram(x, 256, (0, 1))[0], in_torch.histogram, 4, 0),
        ("Sort float32 keys", one_node("sort", x), floats,
         lambda xp, _, x: xp.sort(x), in_torch.sort, 8, 0),
    ]  # fmt: skip
    for name, graph, inputs, arrays, torch, each, tolerance in rows:
        changes = masks if inputs is masked else ()
        yield Work(name, size, graph, inputs, arrays, torch, each * n, tolerance, changes=changes)


def _filters(shape: tuple[int, ...], size: str) -> Iterator[Work]:
    picture, x = np.random.default_rng(2).random(shape, np.float32), {"x": None}
    rest, bell = (1,) * (len(shape) - 2), np.array(in_torch.GAUSSIAN, np.float32)
    weights, sigma = WEIGHTS.reshape(5, 5, *rest), (4, 4, 0)[: len(shape)]
    rows: list[tuple[Any, ...]] = [
        ("5×5 convolution", one_node("convolve", {**x, "weights": WEIGHTS.tolist()}),
         lambda xp, nd, x: nd.convolve(x, xp.asarray(weights)),
         partial(in_torch.convolve, WEIGHTS.tolist()), in_torch.by_conv2d(WEIGHTS[::-1, ::-1])),
        ("Gaussian, σ = 4", one_node("gaussian", x, {"sigma": 4}),
         lambda xp, nd, x: nd.gaussian_filter(x, sigma), in_torch.gaussian,
         in_torch.by_conv2d(bell[:, None], bell[None])),
        ("3×3 median", one_node("median", x, {"size": 3}),
         lambda xp, nd, x: nd.median_filter(x, (3, 3, *rest)), in_torch.median, None),
    ]  # fmt: skip
    for name, graph, arrays, torch, conv2d in rows:
        inputs, nbytes = {"x": picture}, 2 * picture.nbytes
        yield Work(name, size, graph, inputs, arrays, torch, nbytes, 1e-5, conv2d=conv2d)


def _simulation(side: int, steps: int) -> Work:
    u, v = np.ones((side, side), np.float32), np.zeros((side, side), np.float32)
    middle = slice(side // 2 - 10, side // 2 + 10)
    u[middle, middle], v[middle, middle] = 0.5, 0.25
    arrays, graph = partial(gray_scott, steps), gray_scott_graph(steps)
    inputs, step = {"u": u, "v": v}, in_torch.gray_scott
    return Work(
        "Gray-Scott step", f"{side}²", graph, inputs, arrays, step, 4 * u.nbytes, 1e-4, steps
    )


def works(small: bool) -> Iterator[Work]:
    """Every row at a round size, then at an odd one. `small` sizes suit a CPU."""
    power, side, height, width = (22, 2048, 1003, 1501) if small else (26, 8192, 4003, 6001)
    yield from _flat(2**power, f"2^{power}")
    yield from _filters((side, side), f"{side}²")
    yield _simulation(side // 4, STEPS // 10 if small else STEPS)
    yield from _flat(2**power - 3, f"2^{power} − 3")
    yield from _filters((height, width, 3), f"{width}×{height} RGB")
