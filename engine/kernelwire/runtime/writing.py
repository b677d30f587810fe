"""Writing the files of a run's `output` nodes."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Any

from .. import files
from ..atomic import check_name
from ..errors import FileError, GraphError, KernelwireError, naming, suggest
from ..graph import Document, Resolved
from ..graph.document import ARRAY_INPUTS
from ..grid import Grid
from ..ir.buffer import Buffer
from ..overwrites import Overwrites
from ..trace.bodies import Checked
from ..trace.control.ports import RATE

STEP = "{step}"
# The files of so many passes are checked before a run, and later ones when their turn comes.
STEPS_AHEAD = 1000


def files_read(checked: Checked, inputs: Mapping[str, Any]) -> list[Path]:
    """The graphs, shaders and data that a run with these inputs reads."""
    own = checked.resolved.document.path
    # A memory map and a PIL image know the file that they stand for.
    given = [getattr(value, "filename", value) for value in inputs.values()]
    return [
        *([own] if own else []),
        *(path for path, _ in checked.files),
        *(path for id, path in checked.named_files if id not in inputs),
        *(Path(name) for name in given if isinstance(name, str | PathLike)),
    ]


def path_problems(document: Document) -> dict[str, KernelwireError]:
    """Why each output that has such a fault could not be written, in the working folder."""
    claims, problems = Overwrites(), dict[str, KernelwireError]()
    for id in document.of_type("output"):
        if (name := document.nodes[id].params.get("path")) and isinstance(name, str):
            try:
                with naming(id):
                    _claim(claims, files.inside(Path(), name.replace(STEP, "0")), id)
            except KernelwireError as error:
                problems[id] = error
    return problems


def _claim(claims: Overwrites, path: Path, id: str) -> None:
    check_name(path)
    files.check_writable(path)
    if (other := claims.claim(path, id)) not in (None, id):
        raise FileError(f"{other} writes {path} too.")


class Writer:
    """Writes the files of one run's outputs.

    Paths are checked before anything runs. Those `chosen` by the caller may be anywhere.
    """

    def __init__(
        self,
        resolved: Resolved,
        folder: str | PathLike[str] | None,
        chosen: Mapping[str, str | PathLike[str]],
        warnings: list[str],
    ) -> None:
        self.written: list[Path] = []
        self._folder, self._warnings = Path(folder or "."), warnings
        self._params: dict[str, Mapping[str, Any]] = {
            id: node.params for id, node in resolved.nodes.items() if node.type.name == "output"
        }
        if unknown := chosen.keys() - self._params.keys():
            name = min(unknown, key=str)
            raise GraphError(f"there is no output {name!r}. {suggest(name, self._params)}")
        self._chosen = {name: str(path) for name, path in chosen.items()}
        named = {id: params["path"] for id, params in self._params.items() if params["path"]}
        self._names: dict[str, str] = named | self._chosen
        self._animations: dict[str, files.Film] = {}
        # Frames a second, for a video whose node gives none.
        self.rate: float | None = None
        self._in_place: set[str] = set()
        self.every_pass = [
            id for id, name in self._names.items() if STEP in name or files.is_animation(Path(name))
        ]
        self.overwrites = Overwrites()
        for id in self._names:
            self._claimed(id, 0)

    def check(self, saved: Document, read: Iterable[Path], steps: range) -> None:
        """Refuses to write, in these passes, over a file that is `read`, unless that is meant.

        It is meant if the caller names that very file, or if the graph as it is `saved`, with no
        settings for this run, gives the one path to both an input and the output.
        """
        paths = {
            id: PureWindowsPath(str(saved.nodes[id].params.get("path"))).parts
            for id in saved.of_type(*ARRAY_INPUTS, "output")
        }
        sources = {path for id, path in paths.items() if id not in self._params}
        self.overwrites = Overwrites(read)
        for id, name in self._names.items():
            is_both = paths[id] in sources and paths[id] == PureWindowsPath(name).parts
            if STEP not in name and (id in self._chosen or is_both):
                self._in_place.add(id)
            for step in steps[: STEPS_AHEAD if STEP in name else 1]:
                self._checked(id, step)

    def _claimed(self, id: str, step: int) -> Path:
        name = self._names[id].replace(STEP, str(step))
        with naming(id):
            path = Path(name) if id in self._chosen else files.inside(self._folder, name)
            _claim(self.overwrites, path, id)
        return path

    def _checked(self, id: str, step: int) -> Path:
        path = self._claimed(id, step)
        advice = f"Write somewhere else, or ask for it with --output {id}={path}."
        with naming(id):
            self.overwrites.check(path, allow_read=id in self._in_place, advice=advice)
        return path

    def write(
        self, outputs: Mapping[str, Buffer], grids: Mapping[str, Grid], step: int, last: bool
    ) -> None:
        """Write one pass's files: those made for every pass, and after the `last` the others."""
        paths = {id: self._checked(id, step) for id in (self._names if last else self.every_pass)}
        for id, path in paths.items():
            with naming(id):
                self._write(id, outputs, grids.get(id), path)

    def _write(self, id: str, outputs: Mapping[str, Buffer], grid: Grid | None, path: Path) -> None:
        def warn(message: str) -> None:
            self._warnings.append(f"{id}: {message}")

        array, channels = outputs[id].numpy(), outputs[id].channels
        given, dtype = outputs.get(RATE.format(id)), self._params[id]["dtype"]
        # So that an encoder's thread need not copy it.
        array.flags.writeable = not files.is_animation(path)
        if id in self._animations:
            self._animations[id].add(array)
            return
        rate = None if given is None else float(given.numpy().item())
        if files.is_animation(path) and STEP not in self._names[id]:
            self._animations[id] = files.film(
                path, self.rate if rate is None else rate, warn, dtype
            )
            self._animations[id].add(array)
            return
        files.write(path, array, channels=channels, dtype=dtype, rate=rate, grid=grid, warn=warn)
        self.written.append(path)

    def close(self, keep: bool) -> None:
        """Finish the animations, or leave the old files as they were."""
        animations, self._animations = self._animations, {}
        try:
            for id, animation in animations.items() if keep else ():
                with naming(id):
                    animation.close()
                self.written.append(animation.path)
        finally:
            for animation in animations.values():
                animation.discard()
