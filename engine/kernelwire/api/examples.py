"""The bundled example graphs. Those in folders below them are their parts."""

import os
from importlib.resources import files
from os import PathLike
from pathlib import Path

from ..arguments import as_path
from ..errors import FileError, suggest
from ..graph.library import PREFIX, library_path

FIRST = "edges"


def examples() -> dict[str, Path]:
    """Each example's file by its name, the introductory one first."""
    paths = Path(str(files("kernelwire.graphs"))).glob("*.json")
    return {path.stem: path for path in sorted(paths, key=lambda p: (p.stem != FIRST, p.stem))}


def graph_path(name: str | PathLike[str]) -> Path:
    """The file of that name if there is one, else the example or the library graph."""
    path = as_path(name, "path")
    if path.suffix or len(path.parts) != 1 or os.path.isfile(path):  # noqa: PTH113
        return path
    if path.name.startswith(PREFIX):
        return library_path(path.name)
    known = examples()
    if path.name not in known:
        if os.path.isdir(path):  # noqa: PTH112 (Path raises for a name that is too long.)
            raise FileError(f"{path} is a folder. Name a graph file in it.")
        raise FileError(f"there is no file or example {path.name!r}. {suggest(path.name, known)}")
    return known[path.name]
