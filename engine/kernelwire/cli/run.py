"""`kernelwire run`."""

from pathlib import Path
from typing import Annotated

import typer

from ..api.worker import Worker
from ..errors import KernelwireError
from .console import ONE_FRAME, STRICT, console, print_table, print_warnings
from .options import (
    Check,
    DeviceIndex,
    GraphName,
    Inputs,
    NoFuse,
    Packs,
    Settings,
    Strict,
    Timeout,
    named_files,
    passes,
    settings,
)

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
    steps: Annotated[
        str | None,
        typer.Option(
            metavar="N|all",
            help="Run the whole graph so many times, or to the end of the video or the take.",
        ),
    ] = None,
    take: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Repeat what the editor recorded.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Write every launch to this file.")
    ] = None,
    no_fuse: NoFuse = False,
    check: Check = False,
    strict: Strict = False,
    timeout: Timeout = None,
    device: DeviceIndex = None,
    packs: Packs = None,
) -> None:
    """Run a graph without the editor."""
    options = {
        "inputs": named_files(inputs, "--input"),
        "params": settings(values),
        "outputs": named_files(outputs, "--output"),
        "output_dir": output_dir,
        "steps": passes(steps) if steps is not None else "all" if take else 1,
        "take": take,
        "fuse": not no_fuse,
        "check": check,
    }
    with Worker(device) as worker:
        if timeout is not None:
            # The limit is for the graph, not for starting Python and the driver.
            worker.call("kernelwire.cli.running:warm_up")
        worker.submit("kernelwire.cli.running:run", graph, report, options)
        summary = worker.result(timeout)
    software = " (a software renderer: no GPU is in use)" if summary["software"] else ""
    console.print(f"Device: {summary['device']}{software}")
    if rows := summary["launches"]:
        columns = ["node", "kernel", "mode", ">local", ">groups", ">threads", ">idle", ">GPU ms"]
        print_table(columns, rows[:SHOWN_LAUNCHES])
    if len(rows) > SHOWN_LAUNCHES:
        console.print(f"… and {len(rows) - SHOWN_LAUNCHES:,} more launches. --report lists all.")
    print_warnings(summary["warnings"])
    for line in summary["outputs"]:
        console.print(line)
    if summary["is_one_frame"] and steps is None:
        console.print(ONE_FRAME)
    if strict and summary["warnings"]:
        raise KernelwireError(STRICT)
