"""Five ordinary functions under `kw.jit`, beside the same source on CuPy, or on NumPy with no card.

With `--first-call`, each one's first call is timed instead, beside that of `torch.compile`, which
takes the same NumPy source. Each such call is in a new process with empty caches.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from types import FunctionType
from typing import Any

import numpy as np

import kernelwire as kw
from kernelwire.gpu.device import device

from .timing import timed


def grade(photo: Any, exposure: float = 1.4, saturation: float = 1.2) -> Any:
    light = photo**2.2 * exposure
    gray = (0.2126 * light[..., 0] + 0.7152 * light[..., 1] + 0.0722 * light[..., 2])[..., None]
    vivid = np.maximum(gray + saturation * (light - gray), 0)
    return (vivid / (1 + vivid)) ** (1 / 2.2)


def hillshade(height: Any, east: float = -0.5, south: float = -0.5, up: float = 0.7) -> Any:
    dy, dx = np.gradient(height)
    facing = up - east * dx - south * dy
    return np.clip(facing / np.sqrt(1 + dx**2 + dy**2), 0, 1)


def heat(start: Any, rate: float = 0.2) -> Any:
    u = start.copy()
    for _ in range(10):
        around = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]
        u[1:-1, 1:-1] += rate * (around - 4 * u[1:-1, 1:-1])
    return u


def softmax(scores: Any) -> Any:
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def gravity(places: Any, softening: float = 0.01) -> Any:
    apart = places[None, :, :] - places[:, None, :]
    distance = np.sqrt((apart**2).sum(axis=-1) + softening)
    return (apart / distance[..., None] ** 3).mean(axis=1)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (grade, hillshade, heat, softmax, gravity)
}


def argument(name: str, side: int) -> Any:
    shape = {"grade": (side, side, 3), "gravity": (side, 3)}.get(name, (side, side))
    return np.random.default_rng(0).random(shape, np.float32)


def with_modules(function: Any, **modules: Any) -> Callable[..., Any]:
    """The same source with other imports, as after `import cupy as np`."""
    names = function.__globals__ | modules
    return FunctionType(function.__code__, names, argdefs=function.__defaults__)


def speeds(name: str, side: int, has_card: bool) -> float:
    function, values = FUNCTIONS[name], argument(name, side)
    jitted, buffer = kw.jit(function), kw.upload(values)
    theirs, wait, xp = partial(function, values), bool, np
    if has_card:
        import cupy

        theirs, xp = partial(with_modules(function, np=cupy), cupy.asarray(values)), cupy
        wait = cupy.cuda.Device().synchronize
    # Near zero, the grade's last root makes 1e-3 of a rounding error.
    atol = 2e-3 if function is grade else 1e-4
    if not xp.allclose(xp.asarray(jitted(buffer).numpy()), theirs(), 1e-3, atol):
        raise SystemExit(f"{name} gives another result.")
    session, inputs = kw.Session(jitted.graph(buffer)), {function.__code__.co_varnames[0]: buffer}
    ours, peer = timed(partial(jitted, buffer)), timed(theirs, wait)
    plain = timed(lambda: session.run(inputs, download=False), warm_up=0.1)
    print(
        f"{name}, {buffer.describe()}: Kernelwire {ours:.4g} (its Session {plain:.4g}), "
        f"{xp.__name__} {peer:.4g} ms; {peer / ours:.2f}×"
    )
    return peer / ours


def overhead() -> None:
    """A call with a new slider value, on so little data that the host's time is all."""
    jitted, photo, values = kw.jit(grade), kw.upload(argument("grade", 4)), iter(range(10**9))
    session = kw.Session(jitted.graph(photo))
    ours = timed(lambda: jitted(photo, next(values) * 1e-6))
    plain = timed(
        lambda: session.run(
            {"photo": photo}, {"exposure.default": next(values) * 1e-6}, download=False
        )
    )
    print(f"A new slider value: {ours * 1e3:.1f} µs, {ours / plain:.2f} times Session.run")


def first_call(name: str, side: int, contender: str) -> float:
    """Seconds, with the libraries imported and the data on the GPU."""
    values = argument(name, side)
    if contender == "kernelwire":
        buffer = kw.upload(values)
        start = time.perf_counter()
        kw.jit(FUNCTIONS[name])(buffer)
        kw.synchronize()
        return time.perf_counter() - start
    import torch

    tensor = torch.from_numpy(values).cuda()
    start = time.perf_counter()
    torch.compile(torch.compiler.wrap_numpy(FUNCTIONS[name]), fullgraph=True)(tensor)
    torch.cuda.synchronize()
    return time.perf_counter() - start


def in_new_process(name: str, contender: str) -> float:
    command = [sys.executable, "-m", __spec__.name, "--only", name, "--cold", contender]
    with tempfile.TemporaryDirectory() as folder:
        caches = ["TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH"]
        environment = os.environ | dict.fromkeys([*caches, "XDG_CACHE_HOME"], folder)
        run = subprocess.run(command, env=environment, capture_output=True, text=True)
    if run.returncode:
        print(f"{name} fails under {contender}: {run.stderr[-300:]}")
    return np.nan if run.returncode else float(run.stdout.split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=FUNCTIONS, help="default: all")
    parser.add_argument("--first-call", action="store_true", help="time that, and nothing else")
    parser.add_argument("--cold", choices=("kernelwire", "torch"), help=argparse.SUPPRESS)
    options, limits = parser.parse_args(), device().limits
    names, side = options.only or list(FUNCTIONS), 512 if limits.software else 4096
    print(f"{limits.name}, {limits.driver}")
    if options.cold:
        print(first_call(names[0], side, options.cold))
    elif options.first_call:
        for name in names:
            ours, theirs = in_new_process(name, "kernelwire"), in_new_process(name, "torch")
            print(f"{name}: {ours:.2f} s, torch.compile {theirs:.2f} s; {ours / theirs:.0%} of it")
    else:
        ratios = [speeds(name, side, "NVIDIA" in limits.name) for name in names]
        print(f"Geometric mean: {geometric_mean(ratios):.2f}×")
        overhead()


if __name__ == "__main__":
    main()
