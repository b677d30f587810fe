"""`kernelwire run`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ..api.worker import Worker
from .console import console, print_table, print_warnings
from .options import DeviceIndex, GraphName, Inputs, Settings, Timeout, pairs, settings

SHOWN_LAUNCHES = 60


def run(
    graph: GraphName,
    inputs: Inputs = None,
    values: Settings = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option("--output", metavar="NAME=FILE", help="Write an output to this file."),
    ] = None,
    output_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the graph's own outputs go.")
    ] = None,
    steps: Annotated[int, typer.Option(min=1, help="Run the whole graph so many times.")] = 1,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Write every launch to this file.")
    ] = None,
    no_fuse: Annotated[bool, typer.Option("--no-fuse", help="Give each node its launch.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Catch faults in your kernels.")] = False,
    timeout: Timeout = None,
    device: DeviceIndex = None,
) -> None:
    """Run a graph without the editor."""
    options = {
        "inputs": {name: Path(file) for name, file in pairs(inputs, "--input").items()},
        "params": settings(values),
        "outputs": pairs(outputs, "--output"),
        "output_dir": output_dir,
        "steps": steps,
        "fuse": not no_fuse,
        "check": check,
    }
    with Worker(device) as worker:
        if timeout is not None:
            # The limit is for the graph, not for starting Python and the driver.
            worker.call(f"{__name__}:warm_up")
        worker.submit(f"{__name__}:in_worker", graph, report, options)
        summary = worker.result(timeout)
    software = " (a software renderer: no GPU is in use)" * summary["software"]
    console.print(f"Device: {summary['device']}{software}")
    if rows := summary["launches"]:
        columns = ["node", "kernel", "mode", ">local", ">groups", ">threads", ">idle", ">GPU ms"]
        print_table(columns, rows[:SHOWN_LAUNCHES])
    if len(rows) > SHOWN_LAUNCHES:
        console.print(f"… and {len(rows) - SHOWN_LAUNCHES:,} more launches. --report lists all.")
    print_warnings(summary["warnings"])
    for line in summary["outputs"]:
        console.print(line)


def warm_up() -> None:
    from ..gpu.device import device
    from ..kernel.node import node_types

    device()
    node_types()


def in_worker(name: str, report: Path | None, options: dict[str, Any]) -> dict[str, Any]:
    from ..api.graph import load
    from ..atomic import replacing
    from ..gpu.device import device

    result = load(name).run(profile=True, download=False, **options)
    if report:
        with replacing(report) as draft:
            draft.write_text(json.dumps(result.to_dict(), indent=1) + "\n", encoding="utf-8")
    lines = [
        f"{name} = {buffer.numpy()!s}" if buffer.size <= 8 else f"{name}: {buffer.describe()}"
        for name, buffer in result.items()
    ]
    written = result.written if len(result.written) <= 10 else []
    lines += [f"Wrote {path}" for path in written]
    if len(result.written) > len(written):
        lines.append(f"Wrote {len(result.written):,} files, the last being {result.written[-1]}")
    return {
        "device": result.device,
        "software": device().limits.software,
        "launches": [_row(launch) for launch in result.launches],
        "warnings": result.warnings,
        "outputs": lines,
    }


def _row(launch: Any) -> list[str]:
    from ..kernel.dispatch import spell

    fused = f" (+{len(launch.fused)} fused)" if launch.fused else ""
    time = "" if launch.gpu_ms is None else f"{launch.gpu_ms:.3f}"
    return [
        launch.node + fused,
        launch.kernel,
        launch.mode,
        spell(launch.local),
        spell(launch.groups),
        f"{launch.threads:,}",
        f"{launch.idle / max(launch.threads, 1):.1%}",
        f"{launch.runs:,} × {time}" if launch.runs != 1 else time,
    ]
