"""`Graph`: a graph to build, load, save and run."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, Self

from .. import graph as documents
from ..arguments import as_path, by_name, check_options
from ..errors import GraphError, KernelwireError, suggest
from ..graph import Document, Node
from ..graph.document import INPUTS
from ..graph.file import check_id
from ..ir.dispatch import Dispatch, as_written
from ..kernel.node import node_type
from ..result import NodeReport, Result
from ..runtime.session import Session
from ..runtime.writing import Writer
from ..trace.bodies import resolve_deeply
from .examples import graph_path


class Graph:
    """Nodes and wires. Its `document` is a value, which each change replaces."""

    def __init__(self, document: Document | None = None) -> None:
        if not isinstance(document, Document | None):
            raise GraphError("Graph() starts an empty graph. See `load` and `Graph.from_dict`.")
        self._document = document or Document()
        # Nodes that were added since the document was last asked for, so that adding is O(1).
        self._added: dict[str, Node] = {}
        self._numbers: dict[str, int] = {}
        # In a notebook: the run of a cell that added each node, and the last run's reports.
        self._cells: dict[str, int] = {}
        self._ran: tuple[Document, dict[str, NodeReport]] | None = None

    @property
    def document(self) -> Document:
        if self._added:
            nodes, self._added = {**self._document.nodes, **self._added}, {}
            self._document = replace(self._document, nodes=nodes)
        return self._document

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], folder: str | PathLike[str] | None = None) -> Self:
        """The graph for a file's JSON. Its files are looked for in `folder`, or the working one."""
        return cls(documents.from_dict(data, as_path("." if folder is None else folder, "folder")))

    def to_dict(self) -> dict[str, Any]:
        return documents.to_dict(self.document)

    def to_python(self) -> str:
        """Source whose function `main` takes the inputs by name, and returns the outputs."""
        from .to_python import to_python

        return to_python(self.document)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file, whole or not at all. The names of files that it reads follow the move."""
        documents.save(self.document, as_path(path, "path"))

    @property
    def inputs(self) -> list[str]:
        return self.document.of_type(*INPUTS)

    @property
    def outputs(self) -> list[str]:
        return self.document.of_type("output")

    def add(
        self,
        type: str | Callable[..., Any],
        inputs: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        *,
        id: str | None = None,
        dispatch: Mapping[str, Any] | Dispatch | None = None,
    ) -> str:
        """Add a node, and give its id, which is also the wire from its first output.

        In a notebook, it replaces a node of that id that an earlier run of a cell added.
        """
        name = node_type(type).name
        stem = name.rpartition(".")[2]
        while id is None:
            self._numbers[stem] = number = self._numbers.get(stem, 0) + 1
            id = stem if number == 1 else f"{stem}_{number}"
            id = None if id in self else id
        check_id(id)
        cell = _running_cell()
        if id in self and self._cells.get(id, cell) == cell:
            raise GraphError(f"there is a node {id!r} already. `remove` takes it out.")
        values = {"inputs": by_name(inputs, "inputs"), "params": by_name(params, "params")}
        parts = {"type": name, **values, "dispatch": as_written(dispatch)}
        data = {"kernelwire": documents.VERSION, "nodes": {id: parts}}
        self._added |= documents.from_dict(data, self._document.folder).nodes
        if cell is not None:
            self._cells[id] = cell
        return id

    def remove(self, id: str) -> None:
        """Take a node out. Its readers keep their wires, for a node that is added in its place."""
        if id not in self:
            raise GraphError(f"there is no node {id!r}. {suggest(id, self.document.nodes)}")
        document = self.document
        frames = {
            name: frame.model_copy(update={"nodes": tuple(it for it in frame.nodes if it != id)})
            for name, frame in document.frames.items()
        }
        self._document = replace(
            document,
            nodes={it: node for it, node in document.nodes.items() if it != id},
            layout={it: place for it, place in document.layout.items() if it != id},
            frames=frames,
        )

    def __contains__(self, id: object) -> bool:
        return isinstance(id, str) and (id in self._document.nodes or id in self._added)

    def __len__(self) -> int:
        return len(self.document.nodes)

    def set(self, params: Mapping[str, Any]) -> None:
        """Change values for good, named as `run` names them: {"soft.sigma": 3}."""
        self._document = documents.overridden(self.document, by_name(params, "params"))

    def problems(self) -> list[KernelwireError]:
        """All that can be seen to be wrong without running the graph."""
        resolved = resolve_deeply(self.document).resolved
        problems = list(resolved.problems.values())
        try:
            Writer(resolved, None, {}, [])
        except KernelwireError as error:
            problems.append(error)
        return problems

    def validate(self) -> None:
        """Raise the first of `problems`."""
        if problems := self.problems():
            raise problems[0]

    def run(
        self,
        inputs: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Result:
        """Run it once, with the options of `Session.run`."""
        check_options(options, Session.run, "Inputs and parameters each go in a dict.")
        result = Session(self.document).run(inputs, params, **options)
        if _running_cell() is not None:
            self._ran = self.document, result.nodes
        return result

    def _repr_html_(self) -> str:
        """A diagram for notebooks, with the launches of the last `run` if nothing has changed."""
        from .diagram import diagram

        is_known = self._ran is not None and self._ran[0] is self.document
        return diagram(self.document, self._ran[1] if self._ran and is_known else {})

    def __repr__(self) -> str:
        return f"<Graph of {len(self)} nodes: {self.inputs} → {self.outputs}>"


def _running_cell() -> int | None:
    """The number of the cell that IPython is running, if this is IPython."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "execution_count", None)


def load(path: str | PathLike[str]) -> Graph:
    """The graph in a file, or the bundled example of that name."""
    return Graph(documents.load(graph_path(path)))
