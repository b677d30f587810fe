"""`kernelwire tune`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..api.worker import Worker
from .console import console, print_table
from .options import DeviceIndex, GraphName, Inputs, Packs, Settings, named_files, settings

BAR = 32


def tune(
    graph: GraphName,
    node: Annotated[str | None, typer.Option(metavar="ID", help="Tune only this node.")] = None,
    inputs: Inputs = None,
    values: Settings = None,
    device: DeviceIndex = None,
    packs: Packs = None,
) -> None:
    """Find the quickest dispatch of each node on this device. `auto` then uses it."""
    files = named_files(inputs, "--input")
    with Worker(device) as worker:
        tunings, path = worker.call(f"{__name__}:in_worker", graph, node, files, settings(values))
    for title, rows in tunings:
        console.print(title, style="bold")
        print_table([">local", ">per thread", ">GPU ms", ""], rows)
    console.print(f"Remembered in {path}" if tunings else "There is no launch to tune.")


def in_worker(
    name: str, node: str | None, inputs: dict[str, Path], params: dict[str, Any]
) -> tuple[list[tuple[str, list[list[str]]]], Path]:
    from ..api import tuning
    from ..api.graph import load
    from ..ir.dispatch import spell
    from ..trace.tunings import tunings_path

    tables = []
    for one in tuning.tune(load(name), node, inputs, params):
        slowest, rows = max(trial.gpu_ms or 0 for trial in one.trials) or 1, []
        for trial in one.trials:
            marks = " default" if trial.setting is None else ""
            marks += " ← best" if trial is one.best else ""
            bar = "█" * max(round(BAR * (trial.gpu_ms or 0) / slowest), 1)
            time = "" if trial.gpu_ms is None else f"{trial.gpu_ms:.3f}"
            note = f"rejected: {trial.rejected}" if trial.rejected else bar + marks
            rows.append([spell(trial.local), str(trial.per_thread), time, note])
        tables.append((one.node, rows))
    return tables, tunings_path()
