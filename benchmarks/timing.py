"""The one way in which GPU work is timed."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from statistics import median
from typing import Any

import numpy as np

import kernelwire as kw

# Under OpenGL an idle card drops to a low clock, and takes this long to come back.
WARM_UP = 0.7
# That of a peer, which is timed straight after other work on the card.
PEERS_WARM_UP = 0.2
BATCHES = 5
BATCH_SECONDS = 0.03


def batch_seconds(
    work: Callable[[], object], synchronize: Callable[[], object], calls: int
) -> float:
    """Seconds a call, over back-to-back calls with one synchronise."""
    start = time.perf_counter()
    for _ in range(calls):
        work()
    synchronize()
    return (time.perf_counter() - start) / calls


def timed(
    work: Callable[[], object],
    synchronize: Callable[[], object] = kw.synchronize,
    warm_up: float = WARM_UP,
) -> float:
    """Milliseconds a call: the median over batches of back-to-back calls with one synchronise."""
    batch = partial(batch_seconds, work, synchronize)
    batch(1)
    end, each = time.perf_counter() + warm_up, batch(1)
    while time.perf_counter() < end:
        each = batch(max(int(0.01 / each), 1))
    return 1e3 * median(batch(max(int(BATCH_SECONDS / each), 1)) for _ in range(BATCHES))


def uploaded(value: Any, channels: bool = False) -> Any:
    """An array on the GPU, where float64 stays float64 as it does for the peers. A number stays."""
    if not np.ndim(value):
        return value
    return kw.upload(value, "float64" if value.dtype == np.float64 else None, channels)


def resident(graph: kw.Graph, inputs: Mapping[str, Any], **options: Any) -> Callable[[], kw.Result]:
    """A call that runs the graph through `Session.run`, with the cache off and data on the GPU."""
    session = kw.Session(graph)
    on_gpu = {
        name: value if isinstance(value, kw.Buffer) else kw.upload(value)
        for name, value in inputs.items()
    }
    return lambda: session.run(on_gpu, download=False, write=False, **options)


def one_node(
    type: str,
    inputs: Mapping[str, Any],
    params: Mapping[str, Any] | None = None,
    port: str = "out",
    dispatch: Mapping[str, Any] | None = None,
) -> kw.Graph:
    """A graph of one node with the output "out". Inputs whose value is None become the graph's."""
    wires = {name: name for name, value in inputs.items() if value is None}
    node = {
        "type": type,
        "inputs": {**inputs, **wires},
        "params": params or {},
        "dispatch": dispatch,
    }
    nodes = {type: node, "out": {"type": "output", "inputs": {"x": f"{type}.{port}"}}}
    return kw.Graph.from_dict(
        {"kernelwire": 1, "nodes": nodes | {n: {"type": "input"} for n in wires}}
    )
