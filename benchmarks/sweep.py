"""Look for cliffs: each of `sweep_cases` beside CuPy and PyTorch, the worst first.

Compiling takes most of the time, so several processes may prepare cases. While one of them times
its case, the others are stopped, which needs POSIX. The least of several short batches counts.
With no card, the shapes are small and the peers are NumPy and SciPy.
"""

import argparse
import json
import multiprocessing
import os
import re
import signal
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict
from functools import cache, partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

import kernelwire as kw
from kernelwire import ndimage
from kernelwire.gpu.device import device

from .report import OURS
from .sweep_cases import Case, Shape, cases
from .timing import batch_seconds, uploaded

BATCHES, BATCH_SECONDS = 5, 0.002
# How many of the worst are timed again at the end, with no other case under way.
AGAIN = 60
# The ports of the nodes in the cases. Their other arguments are parameters.
PORTS = {"x", "indices", "values", "counts", "labels", "points", "base", "layer"}

Call = Callable[[], Any]
# What the processes share: the right to time a case, and their ids.
_turn: AbstractContextManager[Any] = nullcontext()
_processes: Sequence[int] = ()


@cache
def _noise(count: int) -> Any:
    return np.random.default_rng(0).random(count, np.float32)


def _array(name: str, shape: Shape, dtype: str) -> Any:
    """Floats from 0 to 1, or integers from 1 to 255."""
    count, start = prod(shape) * (2 if dtype == "complex64" else 1), "xymi".index(name) * 1009
    values = _noise(1 << (count + start).bit_length())[start : start + count]
    if name == "i":
        return (values[: shape[0]] * (shape[0] - 1)).astype(np.int32)
    if name == "m" or dtype == "bool":
        return values[: prod(shape)].reshape(shape) < 0.5
    if dtype == "complex64":
        return values.view(dtype).reshape(shape)
    return (values * 254 + 1 if "int" in dtype else values).astype(dtype).reshape(shape)


def _shrunk(shape: Shape) -> Shape:
    while prod(shape) > 2**16:
        shape = tuple(size // 2 if size == max(shape) else size for size in shape)
    return shape


def _node(type: str, **arguments: Any) -> Any:
    inputs = {name: arguments.pop(name) for name in PORTS & set(arguments)}
    return kw.call(type, inputs, arguments)


def _at(ufunc: Any, x: Any, indices: Any, values: Any) -> Any:
    out = x.copy()
    ufunc.at(out, indices, values)
    return out


def _assigned(x: Any, index: Any, values: Any) -> Any:
    out = x.copy()
    out[index] = values
    return out


def _function(text: str, names: list[str], xp: Any, nd: Any, **more: Any) -> Any:
    @cache
    def disk(size: int, rank: int) -> Any:
        return xp.asarray(((np.indices([size] * rank) - size // 2) ** 2).sum(0) <= (size // 2) ** 2)

    def corner(x: Any, size: int) -> Any:
        return x[(slice(size),) * x.ndim]

    scope = {"np": xp, "nd": nd, "node": _node, "at": _at, "assigned": _assigned, **more}
    return eval(f"lambda {', '.join(names)}: {text}", scope | {"disk": disk, "corner": corner})


def _contenders(case: Case) -> Iterator[tuple[str, Call, Call]]:
    """A name, a call that does the work, and one that waits for it."""
    on_card = "NVIDIA" in device().limits.name
    shape = case.shape if on_card else _shrunk(case.shape)
    names = [name for name in "xymi" if name == "x" or re.search(rf"\b{name}\b", case.ours)]
    arrays = [_array(name, shape, case.dtype) for name in names]
    buffers = [uploaded(a) for a in arrays]
    session = kw.Session(kw.jit(_function(case.ours, names, np, ndimage)).graph(*buffers))
    inputs = dict(zip(names, buffers, strict=True))
    yield OURS, lambda: session.run(inputs, download=False)["out"], kw.synchronize
    if case.cupy and not on_card:
        from scipy import ndimage as on_host

        yield "NumPy", partial(_function(case.cupy, names, np, on_host), *arrays), bool
    elif case.cupy:
        import cupy
        from cupyx.scipy import ndimage as on_cupy

        in_cupy, given = _function(case.cupy, names, cupy, on_cupy), [*map(cupy.asarray, arrays)]
        yield "CuPy", lambda: in_cupy(*given), cupy.cuda.Device().synchronize
        cupy.get_default_memory_pool().free_all_blocks()
    if case.torch and on_card:
        import torch

        in_torch = _function(case.torch, names, np, None, torch=torch)
        tensors = [torch.from_numpy(a).cuda() for a in arrays]
        yield "PyTorch", lambda: in_torch(*tensors), torch.cuda.synchronize
        torch.cuda.empty_cache()


def _sample(result: Any) -> Any:
    """Some of a result's values, on the host."""
    flat = (result.numpy() if isinstance(result, kw.Buffer) else result).reshape(-1)
    return np.array(flat[:: len(flat) // 20_000 | 1].tolist(), complex)


@contextmanager
def _alone() -> Iterator[None]:
    with _turn:
        others = set(_processes[:]) - {0, os.getpid()}
        for process in others:
            os.kill(process, signal.SIGSTOP)
        try:
            yield
        finally:
            for process in others:
                os.kill(process, signal.SIGCONT)


def _least_ms(work: Call, wait: Call) -> float:
    batch = partial(batch_seconds, work, wait)
    with _alone():
        # The first calls also wait for what the others had queued.
        times = [batch(1), batch(1)]
        while len(times) < 2 + BATCHES and min(times) < 5 * BATCH_SECONDS:
            times.append(batch(int(BATCH_SECONDS / min(times)) + 1))
    return 1e3 * min(times)


def measure(case: Case) -> dict[str, Any]:
    """The case with its times in ms, the best peer's over ours, and remarks on its results."""
    times, samples, remarks = {}, {}, []
    try:
        for name, work, wait in _contenders(case):
            samples[name] = _sample(work())
            work()
            wait()
            times[name] = _least_ms(work, wait)
            ours, theirs = samples[OURS], samples[name]
            scale = 1e-3 * np.abs(ours).max(initial=0)
            if ours.shape != theirs.shape or not np.allclose(ours, theirs, 1e-3, scale, True):
                remarks.append(f"{name} gives another result")
    except Exception as error:  # One case must not end the sweep.
        remarks.append(f"{type(error).__name__}: {str(error)[:200]}")
    peers = [ms for name, ms in times.items() if name != OURS]
    ratio = min(peers) / times[OURS] if peers else None
    return {**asdict(case), "name": str(case), "ms": times, "ratio": ratio, "remarks": remarks}


def _start(turn: AbstractContextManager[Any], processes: Any) -> None:
    global _turn, _processes
    _turn, _processes = turn, processes
    with turn:
        processes[processes[:].index(0)] = os.getpid()
    warnings.simplefilter("ignore")


def line(row: dict[str, Any]) -> str:
    times = ", ".join(f"{name} {ms:.3g}" for name, ms in row["ms"].items())
    ratio = "no peer" if row["ratio"] is None else f"{row['ratio']:.2f}"
    return "; ".join([f"{ratio} {row['name']}: {times} ms", *row["remarks"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern for the cases")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes")
    parser.add_argument("--json", type=Path, help="also write the times here")
    options, context = parser.parse_args(), multiprocessing.get_context("spawn")
    chosen = {str(case): case for case in cases() if re.search(options.only, str(case))}
    rows: dict[str, dict[str, Any]] = {}

    def keep(row: dict[str, Any]) -> None:
        rows[row["name"]] = row
        if options.json:
            options.json.write_text(json.dumps(list(rows.values())), encoding="utf-8")

    def worst_first() -> list[dict[str, Any]]:
        return sorted(rows.values(), key=lambda row: row["ratio"] or np.inf)

    with context.Pool(
        options.jobs, _start, [context.Lock(), context.RawArray("i", options.jobs)]
    ) as pool:
        for row in pool.imap_unordered(measure, chosen.values()):
            keep(row)
        # Work that a stopped process had queued can still spoil a time.
        for row in worst_first()[:AGAIN]:
            keep(pool.apply(measure, [chosen[row["name"]]]))
    print(*map(line, worst_first()), sep="\n")


if __name__ == "__main__":
    main()
