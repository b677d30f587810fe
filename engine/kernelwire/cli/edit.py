"""`kernelwire [GRAPH]`: the editor, which the engine knows only as an entry point."""

from importlib.metadata import entry_points
from pathlib import Path
from typing import Annotated

import typer

from ..errors import FileError, suggest
from .options import DeviceIndex, GraphName, Packs


def edit(
    graph: Annotated[
        str | None, typer.Argument(metavar="[GRAPH]", help="A graph file, or an example's name.")
    ] = None,
    device: DeviceIndex = None,
    packs: Packs = None,
) -> None:
    """Open the editor. This is what `kernelwire` does with no command."""
    from ..api.examples import examples, graph_path
    from . import COMMANDS

    path: Path | None = None
    if graph is not None:
        try:
            path = graph_path(graph)
        except FileError:
            advice = suggest(graph, [*COMMANDS, *examples()])
            raise FileError(f"there is no command, file or example {graph!r}. {advice}") from None
    _open(path, device)


def present(graph: GraphName, device: DeviceIndex = None, packs: Packs = None) -> None:
    """Play a graph with its output filling the window, and its sliders."""
    from ..api.examples import graph_path

    _open(graph_path(graph), device, presenting=True)


def _open(path: Path | None, device: int | None, **options: bool) -> None:
    (editor,) = {point.value: point for point in entry_points(group="kernelwire.editor")}.values()
    editor.load()(path, device, **options)
