"""`Recorder`: films a value while the graph plays, and notes the take that repeats it."""

from pathlib import Path
from typing import Any

from kernelwire.errors import FileError, KernelwireError

from ..engine import Document, Live, Node, Overwrites, Take, files, is_small, node_type, ports_of
from .document import Answer, OpenDocument, ValueId
from .queries import Query

FILM_RATE = 60


def take_path(film: Path) -> Path:
    return film.with_suffix(".take.json")


class Recorder:
    """`query` gives each frame's pixels. The graph must start again from its first pass."""

    def __init__(self, path: Path, source: ValueId, query: Query) -> None:
        for written in (path, take_path(path)):
            Overwrites().check(written)
        self.source, self._query, self._warnings = source, query, list[str]()
        self._film = files.film(path, FILM_RATE, self._warnings.append)
        self._document: Document | None = None
        self._passes: list[tuple[Live, dict[str, Any]]] = []
        # What the first pass must set, and what the next one will.
        self._starts: dict[str, Any] = {}
        self._changes: dict[str, Any] = {}
        self._frames = 0

    def follow(self, document: Document) -> str:
        """Note the values that have changed, or say why the take cannot follow the edit."""
        before, self._document = self._document, document
        if before is document:
            return ""
        if before is None:
            for id in document.of_type("input"):
                if is_small(value := document.nodes[id].inputs.get("default")):
                    self._starts[f"{id}.default"] = value
            return ""
        refusal = "A take holds only changes of values, so this edit ended the recording."
        if before.nodes.keys() != document.nodes.keys():
            return refusal
        for id, node in document.nodes.items():
            if node != (earlier := before.nodes[id]):
                old, new = _values(earlier, before), _values(node, document)
                changed = {name for name in old | new if old.get(name) != new.get(name)}
                is_settable = all(_is_plain(side.get(n)) for side in (old, new) for n in changed)
                if _structure(earlier) != _structure(node) or not is_settable:
                    return refusal
                for name in changed:
                    self._starts.setdefault(f"{id}.{name}", old[name])
                    self._changes[f"{id}.{name}"] = new[name]
        return ""

    def add_pass(self, live: Live) -> None:
        self._passes.append((live, self._changes))
        self._changes = {}

    def add_frame(self, opened: OpenDocument, shown: Answer | None) -> str:
        """Film the last pass, or say why not. `shown` is the viewer's, which may be just that."""
        stats = shown.stats if shown and shown.source == self.source else None
        try:
            if not (shown and stats and shown.query == self._query):
                shown = opened.answer(self.source, self._query, stats)
            if shown.data is None:
                raise FileError("the value is no longer a picture.")
            self._film.add(shown.data[..., :3], self._passes[-1][0].time)
        except KernelwireError as error:
            del self._passes[self._frames :]
            return f"The recording ended: {error}"
        self._frames = len(self._passes)
        return ""

    def finish(self) -> tuple[list[Path], list[str]]:
        """Write the film and the take, and give their paths and the warnings."""
        with self._film as film:
            if not self._passes:
                raise FileError("nothing was recorded.")
            seconds = sum(live.dt or 0 for live, _ in self._passes)
            take = Take(round(len(self._passes) / seconds, 3))
            for step, (live, changes) in enumerate(self._passes):
                take.append(live, changes if step else self._starts | changes)
            take.save(take_path(film.path))
        return [film.path, take_path(film.path)], self._warnings


def _structure(node: Node) -> object:
    """What no parameter of a run can change."""
    return node.type, node.bypass, node.dispatch, dict(node.wires())


def _is_plain(value: object) -> bool:
    return isinstance(value, int | float | str | list | tuple)


def _values(node: Node, document: Document) -> dict[str, Any]:
    """A node's values, defaults included, named as `--set` names them after the node's id."""
    try:
        params = [*node_type(node.type).params.values(), *ports_of(node, document.folder).fields]
    except KernelwireError:
        params = []
    values = {param.name: param.default for param in params}
    for name, value in (node.inputs | node.params).items():
        if isinstance(value, dict):
            values |= {f"{name}.{entry}": item for entry, item in value.items()}
        else:
            values[name] = value
    return values
