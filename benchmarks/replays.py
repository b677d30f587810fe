"""What a new number or a new count costs, beside a replay in which nothing is new."""

from collections.abc import Callable, Iterator
from itertools import count, cycle

import numpy as np

import kernelwire as kw
from kernelwire.gpu.device import device

from .timing import timed

NODES, SIZE = 20, 4096
SHADER = """#version 430
layout(local_size_x = 256) in;
readonly buffer X { float x[]; };
writeonly buffer Y { float y[]; };
uniform float gain;
void main() { y[gl_GlobalInvocationID.x] = gain * x[gl_GlobalInvocationID.x]; }
"""


def _chain() -> kw.Graph:
    """Math nodes, one of which reads a slider, and a kernel."""
    graph = kw.Graph()
    value, slider = graph.add("input", id="x"), graph.add("input", {"default": 1.0}, id="slider")
    for number in range(NODES - 4):
        operand = slider if number == 4 else 1.5
        op = "multiply" if number % 2 else "add"
        value = graph.add("math", {"a": value, "b": operand}, {"op": op}, id=f"n{number}")
    params = {"source": SHADER, "uniforms": {"gain": 1.0}}
    graph.add("output", {"x": graph.add("kernel", {"x": value}, params)}, id="out")
    return graph


def _selection() -> kw.Graph:
    """The sum of the squares of what a mask picks."""
    graph = kw.Graph()
    kept = graph.add("compact", {name: graph.add("input", id=name) for name in ("x", "mask")})
    squares = graph.add("math", {"a": kept, "b": kept}, {"op": "multiply"})
    graph.add("output", {"x": graph.add("reduce", {"x": squares})}, id="out")
    return graph


def rows(large: int) -> Iterator[tuple[str, Callable[[], object], bool]]:
    """Each row's name and work, and whether it is the replay that the following ones compare to."""
    random = np.random.default_rng(0)
    small = random.random(SIZE, np.float32)
    x, values = {"x": kw.upload(small)}, count(0.5, 1e-6)

    def numbers(name: str | None, cache: bool) -> Callable[[], object]:
        session = kw.Session(_chain(), cache)
        return lambda: session.run(x, {name: next(values)} if name else None, download=False)

    yield f"A replay of {NODES} nodes", numbers(None, False), True
    for name in ("n8.b", "slider.default", "kernel.uniforms.gain"):
        yield f"  with a new {name}", numbers(name, False), False
        yield "  and with the cache", numbers(name, True), False

    data = kw.upload(random.random(large, np.float32))
    masks = [kw.upload(random.random(large) < share) for share in np.linspace(0.3, 0.45, 9)]

    def counts(some: list[kw.Buffer], cache: bool) -> Callable[[], object]:
        session, turns = kw.Session(_selection(), cache), cycle(some)
        return lambda: session.run({"x": data, "mask": next(turns)}, download=False)

    yield f"A replay that selects from {large:,} and sums", counts(masks[:1], False), True
    yield "  with a new count", counts(masks, False), False
    yield "  and with the cache", counts(masks, True), False
    yield (
        "run_node, NumPy to NumPy",
        lambda: kw.run_node("math", {"a": small, "b": next(values)}),
        True,
    )


def main() -> None:
    limits = device().limits
    print(limits.name)
    replay = 0.0
    for name, work, is_replay in rows(2**16 if limits.software else 2**22):
        milliseconds = timed(work)
        replay = milliseconds if is_replay else replay
        share = "" if is_replay else f", {milliseconds / replay:.2f} replays"
        print(f"{name}: {milliseconds:.3g} ms{share}")


if __name__ == "__main__":
    main()
