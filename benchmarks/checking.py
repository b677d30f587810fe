"""What checked mode and the debugger cost: `python benchmarks/checking.py [SIDE]`.

Each kernel runs over SIDE×SIDE values: plainly, with only the guards, and with races checked too.
On a software driver the times are the processor's, and on a GPU the wall's.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import kernelwire as kw
from kernelwire.gpu.device import device

HEAD = """layout(local_size_x = 256) in;
readonly buffer X { float x[]; }; writeonly buffer Y { float y[]; };
shared float tile[256];
void main() { uint i = gl_GlobalInvocationID.x, l = gl_LocalInvocationIndex;"""
KERNELS = {
    "scale": "y[i] = 2.0 * x[i]; }",
    "tiled blur": """tile[l] = x[i]; barrier();
        y[i] = (tile[(l + 255u) % 256u] + tile[l] + tile[(l + 1u) % 256u]) / 3.0; }""",
    "tree sum": """tile[l] = x[i]; barrier();
        for (uint s = 128u; s > 0u; s >>= 1) { if (l < s) tile[l] += tile[l + s]; barrier(); }
        y[i] = tile[0]; }""",
}


def milliseconds(work: Callable[[], object]) -> float:
    """The least of three, after one run that compiles."""
    clock = time.process_time if device().limits.software else time.perf_counter
    times = []
    for _ in range(4):
        start = clock()
        work()
        kw.synchronize()
        times.append(clock() - start)
    return 1000 * min(times[1:])


def graph_of(body: str, ignore: list[str]) -> kw.Graph:
    graph = kw.Graph()
    params = {"source": HEAD + body, "ignore": ignore}
    graph.add("kernel", {"x": graph.add("input", id="x")}, params, id="k")
    graph.add("output", {"x": "k.y"}, id="y")
    return graph


def main(side: int) -> None:
    inputs = {"x": kw.upload(np.ones(side * side, np.float32))}
    print(f"{device().limits.name}, {side * side:,} threads, in ms")
    print("| Kernel | Plain | Guards only | With races | One trace |\n|---|---|---|---|---|")
    for name, body in KERNELS.items():
        runs = [([], False), (["races", "unwritten"], True), ([], True)]
        works: list[Callable[[], object]] = [
            partial(kw.Session(graph_of(body, ignore)).run, inputs, check=check, download=False)
            for ignore, check in runs
        ]
        works.append(partial(kw.debug, kw.Session(graph_of(body, [])), "k", inputs))
        print(f"| {name} | {' | '.join(f'{milliseconds(work):.1f}' for work in works)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 512)
