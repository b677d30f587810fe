"""`kernelwire batch`."""

import time
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import GraphError
from .console import ONE_FRAME, console, errors, print_error, print_table, print_warnings
from .options import DeviceIndex, GraphName, Packs, Settings, pairs, parsed, passes, settings

if TYPE_CHECKING:
    from ..api.batch import JobResult

SHOWN_ROWS = 40
SHOWN_VALUES = 4


def batch(
    graph: GraphName,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="NAME=GLOB", help="Run once for each file that matches."),
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option(
            "--output",
            metavar="NAME=PATTERN",
            help="Where an output goes. It may hold {stem}, {parent} and a swept {NODE.PARAM}.",
        ),
    ] = None,
    sweeps: Annotated[
        list[str] | None,
        typer.Option("--sweep", metavar="NODE.PARAM=V1,V2", help="Run once for each value."),
    ] = None,
    values: Settings = None,
    steps: Annotated[
        str,
        typer.Option(metavar="N|all", help="Passes of the graph in each run, or all of its video."),
    ] = "1",
    force: Annotated[bool, typer.Option("--force", help="Run what is done already too.")] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    device: DeviceIndex = None,
    collect: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FILE.csv", help="Join an output of all runs in one table."),
    ] = None,
    packs: Packs = None,
) -> None:
    """Run a graph over many files, or many values of its parameters."""
    from rich.progress import MofNCompleteColumn, Progress

    from ..api.batch import Batch
    from ..api.graph import load

    start, loaded = time.perf_counter(), load(graph)
    loaded.set(settings(values))
    swept = {key: _swept(key, text) for key, text in _once(sweeps, "--sweep").items()}
    work = Batch(
        loaded.document,
        _once(inputs, "--input"),
        _once(outputs, "--output"),
        swept,
        passes(steps),
        _once(collect, "--collect"),
    )
    if steps == "1" and loaded.document.of_type("video"):
        console.print(ONE_FRAME)
    if count := work.left_out:
        files = "1 file" if count == 1 else f"{count:,} files"
        console.print(f"Left out of the inputs: {files} that this batch wrote earlier.")
    finished = {}
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        for outcome in bar.track(work.run(scheduler, device, force), len(work.jobs)):
            label = outcome.job.label
            finished[label] = outcome
            print_warnings(f"{label}: {warning}" for warning in outcome.warnings)
            if outcome.error:
                print_error(f"{label}: {outcome.error}")
    outcomes = [finished[job.label] for job in work.jobs]
    _summarise(outcomes, time.perf_counter() - start)
    done = sum(not outcome.error for outcome in outcomes)
    for path in work.collect(outcomes):
        console.print(f"Collected {done:,} of {len(outcomes):,} runs in {path}.")
    if done < len(outcomes):
        raise typer.Exit(1)


def _once(texts: list[str] | None, option: str) -> dict[str, str]:
    found = pairs(texts, option)
    if len(found) < len(texts or []):
        raise GraphError(f"{option} is given twice for one name.")
    return found


def _swept(key: str, text: str) -> list[Any]:
    values = parsed(text)
    if not isinstance(values, list):
        values = [parsed(part.strip()) for part in text.split(",")]
    if not values or "" in values or len(set(map(str, values))) < len(values):
        raise GraphError(f"--sweep {key} takes different values with commas between, not {text!r}.")
    return values


def _status(outcome: "JobResult") -> str:
    return "failed" if outcome.error else "skipped" if outcome.skipped else "done"


def _summarise(outcomes: list["JobResult"], seconds: float) -> None:
    names = sorted({name for outcome in outcomes for name in outcome.values})[:SHOWN_VALUES]
    rows = [
        [
            outcome.job.label,
            _status(outcome),
            f"{outcome.seconds:.2f}" if outcome.seconds else "",
            *(outcome.values.get(name, "") for name in names),
        ]
        for number, outcome in enumerate(outcomes)
        if number < SHOWN_ROWS or outcome.error
    ]
    print_table(["run", "result", ">seconds", *(f">{name}" for name in names)], rows)
    if len(rows) < len(outcomes):
        console.print(f"… and {len(outcomes) - len(rows):,} more.")
    counts = Counter(map(_status, outcomes))
    totals = ", ".join(f"{counts[status]:,} {status}" for status in ("done", "skipped", "failed"))
    console.print(f"{totals} in {seconds:.1f} s.")
