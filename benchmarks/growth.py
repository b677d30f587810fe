"""How time and memory grow with ten times the elements, and with ten times the nodes."""

import gc
import time
import tracemalloc
from collections.abc import Callable

import numpy as np

import kernelwire as kw
from kernelwire.gpu.device import device

from .timing import resident, timed

LENGTHS = (1_000, 10_000)


def chain(length: int) -> kw.Graph:
    graph = kw.Graph()
    value = graph.add("input", id="x")
    for _ in range(length):
        value = graph.add("math", {"a": value, "b": 1.0})
    graph.add("output", {"x": value}, id="out")
    return graph


def buffers_held(work: Callable[[], object], nbytes: int) -> float:
    """The most GPU memory in use during the work, in buffers of this size."""
    pool, peak = device().pool, [0]
    take = pool.take

    def watched(size: int) -> object:
        block = take(size)
        peak.append(pool.used)
        return block

    gc.collect()
    before, pool.take = pool.used, watched  # type: ignore[method-assign,assignment]
    try:
        work()
    finally:
        del pool.take
    return (max(peak) - before) / nbytes


def by_elements(size: int) -> tuple[float, float]:
    graph, x = chain(100), np.zeros(size, np.float32)
    held = buffers_held(lambda: graph.run({"x": x}, fuse=False), x.nbytes)
    return timed(resident(graph, {"x": x}, fuse=False)), held


def by_nodes(length: int, fuse: bool) -> tuple[float, float]:
    """From building the graph to its result, with the shaders already compiled."""

    def work() -> None:
        result = chain(length).run({"x": np.zeros(1000, np.float32)}, fuse=fuse)
        assert result["out"][0] == length

    def seconds() -> float:
        # Every sample covers as many nodes, or a short one would slip between a host's busy spells.
        repeats = max(LENGTHS) // length
        gc.collect()
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        return (time.perf_counter() - start) / repeats

    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return 1e3 * min(seconds() for _ in range(3)), peak / 2**20


def main() -> None:
    limits = device().limits
    print(limits.name)
    small = 10**5 if limits.software else 5 * 10**6
    for size in (small, 10 * small):
        milliseconds, held = by_elements(size)
        print(f"100 unfused nodes, {size:,} elements: {milliseconds:,.1f} ms, {held:.2f} buffers")
    for fuse in (False, True):
        for length in LENGTHS:
            milliseconds, peak = by_nodes(length, fuse)
            print(
                f"{length:,} nodes, fuse={fuse}: {milliseconds:,.0f} ms, {peak:.1f} MiB of Python"
            )


if __name__ == "__main__":
    main()
