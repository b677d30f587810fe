"""`kernelwire debug`."""

from typing import Annotated

import typer

from ..api.worker import Worker
from .console import console, print_warnings
from .options import DeviceIndex, GraphName, Inputs, Packs, Settings, Timeout, named_files, settings


def debug(
    graph: GraphName,
    node: Annotated[
        str, typer.Argument(metavar="NODE", help="A kernel node; in a loop or group, OUTER.INNER.")
    ],
    thread: Annotated[str, typer.Option(metavar="X,Y,Z", help="Its global id.")] = "0,0,0",
    inputs: Inputs = None,
    values: Settings = None,
    steps: Annotated[
        int, typer.Option(min=1, metavar="N", help="Debug the last of so many passes.")
    ] = 1,
    iteration: Annotated[
        int | None, typer.Option(metavar="N", help="In a loop, this launch and not the last.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Guard indices meanwhile.")] = False,
    timeout: Timeout = None,
    device: DeviceIndex = None,
    packs: Packs = None,
) -> None:
    """Print the statements that one thread of a kernel runs, with its variables."""
    options = {
        "inputs": named_files(inputs, "--input"),
        "params": settings(values),
        "thread": _thread(thread),
        "steps": steps,
        "iteration": iteration,
        "check": check,
    }
    with Worker(device) as worker:
        if timeout is not None:
            worker.call("kernelwire.cli.running:warm_up")
        worker.submit("kernelwire.cli.stepping:transcript", graph, node, options)
        text, notes = worker.result(timeout)
    console.file.write(text)
    print_warnings(notes)


def _thread(text: str) -> tuple[int, ...]:
    parts = text.strip("()[] ").replace(",", " ").split()
    if not 1 <= len(parts) <= 3 or not all(part.isdecimal() for part in parts):
        raise typer.BadParameter(f"{text!r} is not X, X,Y or X,Y,Z.", param_hint="'--thread'")
    return tuple(map(int, parts))
