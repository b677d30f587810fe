"""The graphs that ship as nodes: `library:NAME` is the file graphs/library/NAME.json."""

from importlib.resources import files
from pathlib import Path

from ..errors import GraphError, suggest

PREFIX = "library:"


def library_graphs() -> dict[str, Path]:
    """Each graph's file by its name. Folders beside them hold their parts."""
    folder = Path(str(files("kernelwire.graphs"))) / "library"
    return {path.stem: path for path in sorted(folder.glob("*.json"))}


def library_path(reference: str) -> Path:
    """The file that `library:NAME` stands for."""
    name, known = reference.removeprefix(PREFIX).strip(), library_graphs()
    if name not in known:
        raise GraphError(f"the library has no graph {name!r}. {suggest(name, known)}")
    return known[name]
