"""The commands that only look: `validate`, `examples`, `nodes` and `devices`."""

from typing import Annotated

import typer

from ..api.worker import Worker
from .console import console, print_error, print_table
from .options import GraphName, Packs


def validate(graph: GraphName, packs: Packs = None) -> None:
    """Check a graph without running it. It needs no GPU."""
    from ..api.graph import load

    loaded = load(graph)
    problems = loaded.problems()
    # Every node of a cycle has the same problem.
    cycles = {p.reason: p for p in reversed(problems) if "form a cycle" in p.reason}
    for problem in problems:
        if cycles.get(problem.reason, problem) is problem:
            print_error(problem)
    if problems:
        raise typer.Exit(2)
    console.print(f"{graph} is valid: {len(loaded):,} nodes.")


def examples() -> None:
    """List the bundled examples. Any command takes their names."""
    from ..api.examples import examples as bundled
    from ..graph import load

    print_table(["example", "shows"], [[n, load(path).title] for n, path in bundled().items()])


def nodes(
    name: Annotated[str | None, typer.Argument(metavar="[TYPE]", help="One type, in full.")] = None,
    packs: Packs = None,
) -> None:
    """List the node types, or describe one."""
    from ..api.reference import describe_type, families

    if name:
        console.print(describe_type(name))
        return
    rows = [
        [kind.name, family, kind.summary] for family, kinds in families().items() for kind in kinds
    ]
    print_table(["type", "family", "what it does"], rows)


def devices() -> None:
    """List the devices, with their limits and what each lacks. A star marks the default."""
    with Worker() as worker:
        found = worker.call("kernelwire.gpu.context:list_devices")
    rows = []
    for device in found:
        known = ["", "", "", ""]
        if limits := device.limits:
            sizes = f"{limits.threads:,}", str(limits.shared_bytes // 1024)
            known = [device.kind, limits.driver, *sizes]
        index = f"* {device.index}" if device.is_default else str(device.index)
        rows.append([index, device.name, *known, ", ".join(device.lacks)])
    headings = ["device", "kind", "driver", ">threads a group", ">shared KiB", "lacks"]
    print_table([">index", *headings], rows)
