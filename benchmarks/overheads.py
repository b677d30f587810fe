"""What surrounds the kernels: Python, launches, transfers, compilation and starting up."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from statistics import median

import numpy as np

import kernelwire as kw
from kernelwire.api.examples import FIRST
from kernelwire.gpu.device import device

from . import in_torch
from .timing import one_node, resident, timed
from .works import chain, chain_graph

PASSES = 2000


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _ours(large: np.ndarray) -> Iterator[tuple[str, float]]:
    tiny = np.ones(256, np.float32)
    one = resident(one_node("math", {"a": None, "b": 1.0}), {"a": tiny})
    yield "Session.run of one launch, back to back", timed(one)
    yield "The same, waiting for each", timed(lambda: (one(), kw.synchronize()))  # type: ignore[func-returns-value]
    body = kw.Graph()
    stepped = body.add("math", {"a": body.add("input", id="x"), "b": 1.0})
    body.add("output", {"x": stepped}, {"feeds": "x"}, id="next")
    loop = one_node("repeat", {"x": None}, {"graph": body.to_dict(), "count": PASSES}, "next")
    yield "A launch in a loop", timed(resident(loop, {"x": tiny})) / PASSES
    session = kw.Session(chain_graph())
    yield "NumPy in, eight math nodes, NumPy out", timed(lambda: session.run({"x": large}))
    edited = kw.Session(one_node("expression", {"a": None}, {"expression": "a"}), cache=True)
    picture = {"a": kw.upload(large[: 512 * 512].reshape(512, 512))}
    # Each text is new to the driver's own cache on disk, too.
    terms = ["sin(a)", "a * a", "sqrt(a)", "abs(a)", "exp(a)", "floor(a)", "cos(a)", "-a"]
    formulas = [" + ".join(np.random.default_rng().choice(terms, 5)) for _ in range(9)]
    times = [
        _seconds(lambda text=text: edited.run(picture, {"expression.expression": text}))  # type: ignore[misc]
        for text in formulas
    ]
    yield "An edited expression, 512², to its result", 1e3 * median(times)
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "kernelwire", "run", FIRST, "--output-dir", folder]
        runs = [
            _seconds(lambda: subprocess.run(command, check=True, capture_output=True))
            for _ in range(3)
        ]
    yield f"kernelwire run {FIRST}, from a new process", 1e3 * median(runs)


def _peers(large: np.ndarray) -> Iterator[tuple[str, float]]:
    import cupy
    import torch

    tiny = torch.ones(256, device="cuda")
    yield "A PyTorch operation, back to back", timed(lambda: tiny + 1, torch.cuda.synchronize)
    yield "The same, waiting for each", timed(lambda: (tiny + 1, torch.cuda.synchronize()), bool)
    yield (
        "NumPy in, the same in CuPy, NumPy out",
        timed(lambda: chain(cupy, None, cupy.asarray(large)).get(), bool),
    )


def main() -> None:
    limits = device().limits
    large = np.random.default_rng(0).random(2 ** (22 if limits.software else 26), np.float32)
    print(f"{limits.name}; arrays of {large.size:,} float32.")
    cuda = not limits.software and in_torch.has_cuda()
    for rows in (_ours, _peers) if cuda else (_ours,):
        for name, milliseconds in rows(large):
            print(f"{name}: {milliseconds:.4g} ms")


if __name__ == "__main__":
    main()
