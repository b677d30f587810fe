"""Writing the files of a run's `output` nodes."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from .. import files
from ..errors import FileError, GraphError, KernelwireError, suggest
from ..graph import Resolved
from ..kernel.buffer import Buffer

STEP = "{step}"
# An output's hidden companion among the results: its sample rate.
RATE = "{}.rate"


class Writer:
    """Paths are checked before anything runs. Those `chosen` by the caller may be anywhere."""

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
        for name in sorted(chosen.keys() - self._params.keys()):
            raise GraphError(f"there is no output {name!r}. {suggest(name, self._params)}")
        self._chosen = {name: str(path) for name, path in chosen.items()}
        named = {id: params["path"] for id, params in self._params.items() if params["path"]}
        self._names: dict[str, str] = named | self._chosen
        self._animations: dict[str, files.Animation] = {}
        owners: dict[Path, str] = {}
        for id in self._names:
            path = self._path(id, 0)
            if (other := owners.setdefault(path.resolve(), id)) != id:
                raise FileError(f"{other} writes {path} too.", id)
        self.every_pass = [
            id for id, name in self._names.items() if STEP in name or files.is_animation(Path(name))
        ]

    def _path(self, id: str, step: int) -> Path:
        name = self._names[id].replace(STEP, str(step))
        try:
            path = Path(name) if id in self._chosen else files.inside(self._folder, name)
            files.check_writable(path)
        except KernelwireError as error:
            error.node = id
            raise
        return path

    def write(self, outputs: Mapping[str, Buffer], step: int, last: bool) -> None:
        """Write one pass's files: those made for every pass, and after the `last` the others."""
        for id in self._names if last else self.every_pass:
            try:
                self._write(id, outputs, self._path(id, step))
            except KernelwireError as error:
                error.node = id
                raise

    def _write(self, id: str, outputs: Mapping[str, Buffer], path: Path) -> None:
        def warn(message: str) -> None:
            self._warnings.append(f"{id}: {message}")

        array, channels = outputs[id].numpy(), outputs[id].channels
        if files.is_animation(path) and STEP not in self._names[id]:
            if id not in self._animations:
                self._animations[id] = files.Animation(path, warn)
            self._animations[id].add(array)
            return
        given = outputs.get(RATE.format(id))
        rate = None if given is None else float(given.numpy().item())
        dtype = self._params[id]["dtype"]
        files.write(path, array, channels=channels, dtype=dtype, rate=rate, warn=warn)
        self.written.append(path)

    def close(self, keep: bool) -> None:
        """Finish the animations, or leave the old files as they were."""
        while self._animations:
            _, animation = self._animations.popitem()
            if keep:
                animation.close()
                self.written.append(animation.path)
            else:
                animation.discard()
