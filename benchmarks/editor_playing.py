"""How smoothly the editor plays. These are parts of `benchmarks.editor_live`.

Each plays for a while in the real window, at its own pace, with the mouse at rest. The rate counts
the frames that reach the viewer. The times are those of the window's main thread in a frame, of
which drawing is Dear PyGui's and the driver's, and of the worker's main thread.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from editor.model import edits
from kernelwire import graph
from kernelwire.api.examples import examples

from .editor_script import Scripted, Steps, opened, settled

WARM_UP, SECONDS = 1.5, 4
SHADER = Path(__file__).with_name("editor_playing.comp")


def played(app: Scripted, name: str, act: Callable[[int], None] = lambda _: None) -> Steps[None]:
    client, start = app.context.client, time.perf_counter()
    client.playing, first = True, client.pass_number
    while client.pass_number < first + 4:
        yield
        start = time.perf_counter() + WARM_UP
    while time.perf_counter() < start:
        yield
    arrivals, last, worker = list[float](), client.pass_number, worker_seconds(app)
    app.costs.clear()
    while time.perf_counter() < start + SECONDS or len(arrivals) < 3:
        act(len(app.costs))
        yield
        if client.pass_number != last:
            last = client.pass_number
            arrivals.append(time.perf_counter())
    assert client.playing and not client.snapshot.errors, (client.failure, client.snapshot.errors)
    gaps, count = 1000 * np.diff(arrivals), len(arrivals)
    ours, drawing = 1000 * np.sum(app.costs, axis=0) / count
    worker = 1000 * (worker_seconds(app) - worker) / count
    print(
        f"{name}: {1000 / gaps.mean():.1f} frames a second; between frames, 99 in 100 under "
        f"{np.percentile(gaps, 99):.0f} ms and the longest {gaps.max():.0f} ms\n"
        f"  CPU ms a frame: {ours + worker:.1f} ours (window {ours:.1f}, worker {worker:.1f}), "
        f"and {drawing:.1f} drawing",
        flush=True,
    )
    client.playing = False
    yield from settled(app)


def worker_seconds(app: Scripted) -> float:
    """The CPU time of the worker's main thread, which leaves out a software driver's kernels."""
    return (
        int(Path(f"/proc/{app.context.client.worker.pid}/schedstat").read_text().split()[0]) / 1e9
    )


def example(app: Scripted, name: str) -> Steps[None]:
    app.documents.adopt(graph.load(examples()[name]))
    yield
    app.context.client.playing = False
    yield from settled(app)


def slide(app: Scripted, id: str, value: float) -> None:
    state = app.context.state
    state.apply(edits.set_value(state.root, id, ("inputs", "default"), value), "Set", "slider")


def gray_scott(app: Scripted) -> Steps[None]:
    yield from example(app, "gray_scott")
    yield from played(app, "Gray-Scott")
    yield from played(app, "with a slider dragged", lambda n: slide(app, "feed", 0.035 + n * 1e-5))


def n_bodies(app: Scripted) -> Steps[None]:
    yield from example(app, "n_bodies")
    yield from played(app, "N bodies")


def present(app: Scripted) -> Steps[None]:
    params = {
        "file": str(SHADER),
        "uniforms": {"time": {"from": "clock.time"}},
        "outputs": {"picture": {"shape": [720, 1280]}},
    }
    nodes = {
        "clock": {"type": "clock"},
        "rings": {"type": "kernel", "params": params},
        "picture": {"type": "output", "inputs": {"x": "rings"}},
    }
    yield from opened(app, nodes)
    app.presenter.toggle()
    yield from played(app, "a 1280×720 shader in Present")
    app.presenter.toggle()


def overhead(app: Scripted) -> Steps[None]:
    """25 nodes on 64×64 values, so that nearly all of a frame's cost is ours."""
    nodes: dict[str, Any] = {
        "noise": {"type": "random", "params": {"shape": [64, 64]}},
        "gain": {"type": "input", "inputs": {"default": 0.9}, "params": {"range": [0, 1]}},
        "step 0": {"type": "input", "inputs": {"default": "noise"}},
    }
    for number in range(1, 22):
        inputs = {"a": f"step {number - 1}", "b": "gain"}
        node = {
            "type": "expression",
            "inputs": inputs,
            "params": {"expression": "fract(a * 3 + b)"},
        }
        blur = {"type": "gaussian", "inputs": {"x": inputs["a"]}}
        nodes[f"step {number}"] = node if number % 5 else blur
    nodes["next"] = {"type": "output", "inputs": {"x": "step 21"}, "params": {"feeds": "step 0"}}
    yield from opened(app, nodes)
    yield from played(app, "25 small nodes")
    yield from played(app, "with a slider dragged", lambda n: slide(app, "gain", n % 100 / 100))


PARTS = gray_scott, n_bodies, present, overhead
