"""Kernelwire beside PyTorch and CuPy on an NVIDIA card, and beside NumPy and SciPy elsewhere.

Every result is checked before it is timed. `--only` takes a pattern for the rows.
"""

import argparse
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

import kernelwire as kw
from kernelwire.gpu.device import device

from . import in_torch
from .daily_works import daily_works
from .primitive_works import primitive_works
from .signal_works import signal_works
from .timing import PEERS_WARM_UP, one_node, resident, timed, uploaded
from .works import Work, works

SETS = {"main": works, "daily": daily_works, "primitives": primitive_works, "signal": signal_works}

Contender = tuple[str, Callable[[], Any], Callable[[], Any], Callable[[Any], Any]]


def _by_turns(
    function: Callable[..., Any], work: Work, placed: Callable[[Any], Any]
) -> Callable[[], Any]:
    """A call of the function on each of the work's sets of inputs in turn."""
    turns = work.turns(placed)
    return lambda: function(*next(turns).values())


def _on_cpu(work: Work) -> Iterator[Contender]:
    from scipy import ndimage

    run = _by_turns(partial(work.arrays, np, ndimage), work, np.asarray)
    yield "NumPy, SciPy", run, bool, np.asarray


def _on_gpu(work: Work, compiled: bool) -> Iterator[Contender]:
    import cupy
    import torch
    from cupyx.scipy import ndimage

    in_cupy = partial(work.arrays, cupy, ndimage)
    if work.on_host:
        run = _by_turns(lambda *given: in_cupy(*map(cupy.asarray, given)).get(), work, np.asarray)
    else:
        run = _by_turns(in_cupy, work, lambda a: cupy.asarray(a) if np.ndim(a) else a)
    yield "CuPy", run, cupy.cuda.Device().synchronize, cupy.asarray
    if work.torch is None:
        return

    def repeated(function: Callable[..., Any], *tensors: Any) -> Any:
        if work.passes == 1:
            return function(*tensors)
        state = tensors
        for _ in range(work.passes):
            state = function(*state)
        return state[-1]

    def placed(value: Any) -> Any:
        return torch.from_numpy(value).cuda() if np.ndim(value) else torch.tensor(value)

    functions = {
        "PyTorch": work.torch,
        "torch.compile": torch.compile(work.torch, dynamic=False) if compiled else None,
        "conv2d": work.conv2d,
    }
    for name, function in functions.items():
        if function:
            run = _by_turns(partial(repeated, function), work, placed)
            yield name, run, torch.cuda.synchronize, cupy.asarray


def _uploaded(value: Any) -> Any:
    return uploaded(value, channels=np.shape(value)[2:] == (3,))


def _same(work: Work, a: Any, b: Any) -> bool:
    a, b = work.summary(a), work.summary(b)
    close = partial(np.allclose, rtol=work.tolerance, atol=work.tolerance)
    return bool(a.shape == b.shape and (close if work.tolerance else np.array_equal)(a, b))


def measure(work: Work, peers: Callable[[Work], Iterator[Contender]]) -> dict[str, float]:
    """Milliseconds for us, and for each peer that gives our result."""
    session, turns = kw.Session(work.graph), work.turns(np.asarray if work.on_host else _uploaded)

    def ours() -> kw.Result:
        return session.run(next(turns), download=work.on_host, write=False)

    first = ours()["out"]
    result = first if work.on_host else first.numpy()
    times = {"Kernelwire": timed(ours) / work.passes}
    for name, run, synchronize, as_array in peers(work):
        # Results are compared where the peers have them.
        result = as_array(result)
        try:
            theirs = run()
        except RuntimeError as error:
            print(f"{work.name}, {work.size}: {name} fails: {str(error)[:200]}")
            continue
        synchronize()
        # conv2d pads with zeros, so its border is not compared.
        part = np.s_[16:-16, 16:-16] if name == "conv2d" else ...
        if _same(work, as_array(theirs)[part], result[part]):
            times[name] = timed(run, synchronize, PEERS_WARM_UP) / work.passes
        else:
            print(f"{work.name}, {work.size}: {name} GIVES ANOTHER RESULT.")
    return times


def copy_bandwidth(small: bool) -> float:
    """Bytes a millisecond, read and written, of a kernel that only copies."""
    values = np.zeros(2 ** (22 if small else 26), np.float32)
    copy = resident(one_node("math", {"a": None}, {"op": "negate"}), {"a": values})
    return 2 * values.nbytes / timed(copy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", dest="sets", action="append", choices=SETS, help="default: all")
    parser.add_argument("--only", default="", help="a pattern for the names and sizes of rows")
    parser.add_argument("--no-compile", action="store_true", help="leave out torch.compile")
    parser.add_argument("--json", type=Path, help="also write the times here")
    options = parser.parse_args()
    limits = device().limits
    cuda = not limits.software and in_torch.has_cuda()
    peers = partial(_on_gpu, compiled=not options.no_compile) if cuda else _on_cpu
    bandwidth = copy_bandwidth(limits.software)
    print(f"{limits.name}, {limits.driver}. A copy moves {bandwidth / 1e6:,.0f} GB/s.")
    rows = []
    for work in chain(*(SETS[name](limits.software) for name in options.sets or SETS)):
        if not re.search(options.only, f"{work.name}, {work.size}"):
            continue
        times = measure(work, peers)
        ours, *others = times.values()
        ratio, share = min(others, default=np.nan) / ours, work.nbytes / ours / bandwidth
        rows.append({"work": work.name, "size": work.size, "ms": times, "share_of_copy": share})
        spelled = ", ".join(f"{name} {ms:.4g}" for name, ms in times.items())
        print(f"{work.name}, {work.size}: {spelled} ms; {ratio:.2f}×, {share:.0%} of a copy")
        if options.json:
            record = {"device": limits.name, "driver": limits.driver, "copy_gb_s": bandwidth / 1e6}
            text = json.dumps({**record, "rows": rows}, indent=1, ensure_ascii=False)
            options.json.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
