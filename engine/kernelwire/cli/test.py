"""`kernelwire test`."""

import time
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from ..api.suite import Verdict, find, write_junit
from ..api.worker import Interrupted, Worker
from ..errors import KernelwireError
from .console import STRICT, console
from .options import DeviceIndex, Packs, Strict, Timeout

_VERDICTS = {0: ("PASS", "green"), 1: ("FAIL", "red"), 2: ("ERROR", "red")}


def test(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Graphs, examples, or folders of *.test.json."),
    ],
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a JUnit XML report.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Catch faults in your kernels.")] = False,
    no_fuse: Annotated[bool, typer.Option("--no-fuse", help="Give each node its launch.")] = False,
    strict: Strict = False,
    timeout: Timeout = None,
    device: DeviceIndex = None,
    packs: Packs = None,
) -> None:
    """Run graphs and judge their expect nodes."""
    names, outcomes = find(paths), []
    with Worker(device) as worker:
        if junit:
            worker.call("kernelwire.api.suite:check_report", junit, names)
        for name in names:
            # Starting Python and the driver counts against no test. With no device, none can run.
            worker.call("kernelwire.cli.running:warm_up")
            outcomes.append(outcome := _judged(worker, name, check, not no_fuse, timeout))
            if strict and outcome.warnings and not outcome.exit_status:
                outcome.exit_status, outcome.messages = 1, [STRICT, *outcome.warnings]
                outcome.warnings = []
            _show(outcome)
    failed = sum(bool(outcome.exit_status) for outcome in outcomes)
    console.print(f"{len(outcomes) - failed} passed, {failed} failed")
    if junit:
        write_junit(outcomes, junit)
    raise typer.Exit(max(outcome.exit_status for outcome in outcomes))


def _judged(worker: Worker, name: str, check: bool, fuse: bool, timeout: float | None) -> Verdict:
    started = time.perf_counter()
    worker.submit("kernelwire.api.suite:judge", name, check, fuse)
    try:
        outcome: Verdict = worker.result(timeout)
    except Interrupted:
        raise
    except KernelwireError as error:
        # A crash, a reset or an endless kernel fails its own test only.
        outcome = Verdict.of(name, [error])
    outcome.seconds = time.perf_counter() - started
    return outcome


def _show(outcome: Verdict) -> None:
    verdict, colour = _VERDICTS[outcome.exit_status]
    console.print(f"{verdict:5} {outcome.name}", style=colour)
    for line in [*outcome.messages, *(f"warning: {text}" for text in outcome.warnings)]:
        console.print(indent(line, " " * 6))
