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
from .options import Check, DeviceIndex, NoFuse, Packs, Strict, Timeout

_WORDS = {0: ("PASS", "green"), 1: ("FAIL", "red"), 2: ("ERROR", "red")}


def test(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Graphs, examples, or folders of *.test.json."),
    ],
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a JUnit XML report.")
    ] = None,
    check: Check = False,
    no_fuse: NoFuse = False,
    strict: Strict = False,
    timeout: Timeout = None,
    device: DeviceIndex = None,
    packs: Packs = None,
) -> None:
    """Run graphs and judge their expect nodes."""
    names, verdicts = find(paths), []
    with Worker(device) as worker:
        if junit:
            worker.call("kernelwire.api.suite:check_report", junit, names)
        for name in names:
            # Starting Python and the driver counts against no test. With no device, none can run.
            worker.call("kernelwire.cli.running:warm_up")
            verdicts.append(verdict := _judged(worker, name, check, not no_fuse, timeout))
            if strict and verdict.warnings and not verdict.exit_status:
                verdict.exit_status, verdict.messages = 1, [STRICT, *verdict.warnings]
                verdict.warnings = []
            _show(verdict)
    failed = sum(bool(verdict.exit_status) for verdict in verdicts)
    console.print(f"{len(verdicts) - failed} passed, {failed} failed")
    if junit:
        write_junit(verdicts, junit)
    raise typer.Exit(max(verdict.exit_status for verdict in verdicts))


def _judged(worker: Worker, name: str, check: bool, fuse: bool, timeout: float | None) -> Verdict:
    started = time.perf_counter()
    worker.submit("kernelwire.api.suite:judge", name, check, fuse)
    try:
        verdict: Verdict = worker.result(timeout)
    except Interrupted:
        raise
    except KernelwireError as error:
        # A crash, a reset or an endless kernel fails its own test only.
        verdict = Verdict.of(name, [error])
    verdict.seconds = time.perf_counter() - started
    return verdict


def _show(verdict: Verdict) -> None:
    word, color = _WORDS[verdict.exit_status]
    console.print(f"{word:5} {verdict.name}", style=color)
    for line in [*verdict.messages, *(f"warning: {text}" for text in verdict.warnings)]:
        console.print(indent(line, " " * 6))
