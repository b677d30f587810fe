"""How the live editor keeps up: python -m benchmarks.editor_live [PART ...]

The parts are slider, kernel and memory, and gray_scott, n_bodies, present and overhead, which
`playing` stands for.

It opens the real window, so with no display put `xvfb-run -a -s "-screen 0 1280x720x24"` first.
A script takes a step before each frame of the editor's own loop.
Memory and CPU time are read from /proc.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from editor.app import App
from editor.model import edits
from kernelwire import graph

from .editor_playing import PARTS
from .editor_script import Scripted, Steps, opened, settled

EDITS = 5000
SLOW_KERNEL = Path(__file__).with_name("editor_slow.comp")


def five_nodes(side: int) -> dict[str, Any]:
    return {
        "noise": {"type": "random", "params": {"shape": [side, side]}},
        "soft": {"type": "gaussian", "inputs": {"x": "noise"}, "params": {"sigma": 2.0}},
        "edges": {"type": "sobel", "inputs": {"x": "soft"}},
        "bright": {"type": "math", "inputs": {"a": "edges", "b": 4}, "params": {"op": "multiply"}},
        "out": {"type": "output", "inputs": {"x": "bright"}},
    }


def slide(app: App, sigma: float) -> None:
    state = app.context.state
    state.apply(edits.set_param(state.root, "soft", "sigma", sigma), "Set sigma", "slider")


def cpu_seconds(app: App) -> float:
    fields = (
        Path(f"/proc/{app.context.client.worker.pid}/stat").read_text().rpartition(")")[2].split()
    )
    return time.process_time() + (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def slider(app: App) -> Steps[None]:
    """From an edit to the end of the frame that shows its result, on 512² and five nodes."""
    client = app.context.client
    yield from opened(app, five_nodes(512))
    times, work = [], []
    for sigma in np.linspace(1, 4, 41).tolist():
        preview, answer = client.snapshot.previews["out"], app.viewer.answer
        start, used = time.perf_counter(), cpu_seconds(app)
        slide(app, sigma)
        while client.snapshot.previews["out"] is preview or app.viewer.answer is answer:
            yield
        times.append(1000 * (time.perf_counter() - start))
        work.append(1000 * (cpu_seconds(app) - used))
        yield from settled(app)
    print(f"slider to nodes and viewer: median {median(times):.0f} ms, worst {max(times):.0f} ms")
    print(f"  CPU time of the window and the worker together: median {median(work):.0f} ms")
    runs = client.runs
    for sigma in np.linspace(4, 1, 100).tolist():
        slide(app, sigma)
        yield
    print(f"a drag of 100 edits, one a frame, made {client.runs - runs} runs")


def frame_times(goes_on: Callable[[], bool]) -> Steps[str]:
    marks = [time.perf_counter()]
    yield
    while goes_on():
        marks.append(time.perf_counter())
        yield
    seconds, gap = marks[-1] - marks[0], 1000 * np.diff(marks).max()
    rate = (len(marks) - 1) / seconds
    return f"{rate:.0f} frames a second for {seconds:.1f} s, the longest {gap:.0f} ms"


def kernel(app: App) -> Steps[None]:
    """The frame rate at rest, and through a kernel that takes about 3 s."""
    client, state = app.context.client, app.context.state
    params = {"file": str(SLOW_KERNEL), "outputs": {"y": {"shape": [1]}}}
    yield from opened(app, {"slow": {"type": "kernel", "params": params}})
    end = time.perf_counter() + 3
    print("at rest:", (yield from frame_times(lambda: time.perf_counter() < end)))

    def launch(groups: int) -> None:
        setting = {"mode": "manual", "groups": [groups]}
        state.apply(edits.set_dispatch(state.root, "slow", setting), "Set groups")

    groups = 1
    while (ms := client.snapshot.gpu_ms("slow") or 0) < 300:
        launch(groups := groups * 4)
        yield from settled(app)
    launch(round(groups * 3000 / ms))
    print("through the kernel:", (yield from frame_times(lambda: client.busy)))


def resident_mib(pid: int | None) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def memory(app: App) -> Steps[None]:
    """An edit a frame: values, a node that comes and goes, moves and other selections."""
    client, state = app.context.client, app.context.state
    yield from opened(app, five_nodes(64))
    for count in range(1, EDITS + 1):
        root, turn = state.root, count % 5
        if turn == 0:
            state.select([list(root.nodes)[count // 5 % 5]])
            state.apply(edits.move(root, {"out": (1200, count % 300)}), "Move")
        elif turn == 1:
            extra = graph.Node(type="math", inputs={"a": "soft", "b": count}, params={"op": "add"})
            state.apply(edits.add(root, f"extra {count}", extra, (300, 400)), "Add")
        elif turn == 4:
            state.apply(edits.delete(root, [f"extra {count - 3}"]), "Delete")
        else:
            slide(app, 1 + count / EDITS)
        if count % 1000 == 0:
            window, worker = resident_mib(os.getpid()), resident_mib(client.worker.pid)
            print(
                f"{count} edits, {client.runs} runs: "
                f"window {window:.0f} MiB, worker {worker:.0f} MiB"
            )
        yield


def main() -> None:
    parts = {part.__name__: part for part in (slider, kernel, memory, *PARTS)}
    names = [part.__name__ for part in PARTS] if sys.argv[1:] == ["playing"] else sys.argv[1:]

    def script(app: Scripted) -> Steps[None]:
        for name in names or parts:
            yield from parts[name](app)
        limits = app.context.client.snapshot.limits
        print(f"on {limits and limits.name}, with {os.cpu_count()} cores")

    # The user's settings and recovery files are left alone.
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"] = home
        Scripted(script).run()


if __name__ == "__main__":
    main()
