"""Pushing onto queues: one atomic a thread beside one a workgroup, and the ordered push.

A run makes the queues anew and pushes half of the elements. Every result is checked before it is
timed, and the time of making the queues alone is taken off.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np

import kernelwire as kw
from kernelwire.dtypes import Array
from kernelwire.gpu.device import device

from .timing import one_node, resident, timed

METHODS = ("atomic", "workgroup", "ordered")
COUNTS = (1, 4)


def pushing(method: str, queues: dict[str, int], inputs: dict[str, Array]) -> Callable[[], Any]:
    graph = kw.Graph()
    wires = {name: graph.add("input", id=name) for name in inputs}
    empty = graph.add("queue", {}, queues)
    pushed = graph.add("enqueue", {"queue": empty, **wires}, {"method": method})
    graph.add("output", {"x": pushed}, id="out")
    return resident(graph, inputs)


def measure(size: int, count: int) -> dict[str, float]:
    """Milliseconds for each method."""
    rng = np.random.default_rng(0)
    mask, numbers = rng.random(size) < 0.5, rng.integers(0, count, size, np.int32)
    inputs: dict[str, Array] = {"mask": mask, "number": numbers} if count > 1 else {"mask": mask}
    queues = {"capacity": size // count, "count": count}
    making, times = timed(resident(one_node("queue", {}, queues), {})), {}
    for method in METHODS:
        run = pushing(method, queues, inputs)
        result = run()
        first = kw.run_node("queue_items", {"queue": result["out"]})["values"]
        if result.warnings or not np.array_equal(
            np.sort(first), np.flatnonzero(mask & (numbers == 0))
        ):
            raise SystemExit(f"{method} loses items.")
        times[method] = timed(run) - making
    return times


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    limits = device().limits
    size = 2 ** (20 if limits.software else 24)
    print(f"{limits.name}, {limits.driver}. {size:,} elements.")
    for count in COUNTS:
        times = measure(size, count)
        spelled = ", ".join(f"{name} {ms:.4g}" for name, ms in times.items())
        ratio = times["atomic"] / times["workgroup"]
        print(f"Queues {count}: {spelled} ms; workgroup is {ratio:.2f}× atomic")


if __name__ == "__main__":
    main()
