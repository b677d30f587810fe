"""What can be added to a graph, and searching it by name, operation and description."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..engine import ARRAY_INPUTS, LIBRARY, NESTING, Document, Node, NodeType, node_types
from ..model.ports import NodeInfo, PortCache
from ..scene.rows import Row, in_use, rows_of
from .synonyms import meant_by

GROUPS = ("Your library", "Buffers", "Pictures", "Library", "Kernels", "Structure")
# Choices that say what a node does, rather than how.
OPERATION_PARAMS = ("op", "to", "distribution")


@dataclass(frozen=True, eq=False)
class PaletteItem:
    """A node to add. An operation, such as `math` with "sin", is listed only when searched for."""

    name: str
    group: str
    summary: str
    node: Node
    description: str = ""
    is_operation: bool = False

    @cached_property
    def info(self) -> NodeInfo:
        return PortCache().get(Document({"": self.node}, folder=Path()), "")

    @property
    def family(self) -> str:
        return self.info.type.family if self.info.type else "graph"

    @property
    def inputs(self) -> list[Row]:
        return [row for row in in_use(self.info, rows_of(self.info)) if row.port]


def group_of(kind: NodeType) -> str:
    if kind.family == "buffer" or kind.name in (*ARRAY_INPUTS, "output", "queue"):
        return "Buffers"
    if kind.family == "picture":
        return "Pictures"
    return "Structure" if kind.family == "graph" else "Kernels"


def _first_params(name: str) -> dict[str, Any]:
    """What a new node needs in order to show something at once."""
    if name not in NESTING:
        return {}
    feeds = {"params": {"feeds": "x"}} if name == "repeat" else {}
    nodes = {"x": {"type": "input"}, "out": {"type": "output", "inputs": {"x": "x"}, **feeds}}
    return {"graph": {"nodes": nodes, "layout": {"x": [0, 0], "out": [600, 0]}}}


def built_in() -> Iterator[PaletteItem]:
    for name, kind in node_types().items():
        group, node = group_of(kind), Node(type=name, params=_first_params(name))
        yield PaletteItem(name, group, kind.summary, node, kind.signature.description)
        for param in (kind.params[key] for key in OPERATION_PARAMS if key in kind.params):
            for choice in param.choices:
                node = Node(type=name, params={param.name: choice})
                summary = f"{name}, with {param.name} = {choice}"
                yield PaletteItem(str(choice), group, summary, node, is_operation=True)
    slider = Node(type="input", inputs={"default": 0.5}, params={"range": [0, 1]})
    yield PaletteItem("slider", "Buffers", "An input that is one number, to drag.", slider)
    color = Node(type="input", inputs={"default": [1.0, 0.5, 0.0]}, params={"control": "color"})
    yield PaletteItem("color picker", "Buffers", "An input that is one colour.", color)


def _rank(item: PaletteItem, word: str) -> float | None:
    """Lower is better: the name, its start, a synonym, a part of it, the type, then the prose."""
    name, meant = item.name.lower().removeprefix(LIBRARY), meant_by(word)
    # The operation `step` is not the node of that name.
    is_namesake = item.is_operation and name == "step"
    if name in meant and not (is_namesake or name.startswith(word)):
        return 1.5 + meant.index(name) / 100
    prose = "" if item.is_operation else f" {item.summary} {item.description}".lower()
    tests = (
        name == word,
        name.startswith(word),
        word in item.name.lower(),
        item.node.type.lower() == word,
        f" {word}" in prose.replace("`", " "),
    )
    return tests.index(True) if any(tests) else None


def search(
    every: list[PaletteItem], query: str, fits: Callable[[PaletteItem], bool]
) -> list[PaletteItem]:
    """The items that match every word, group by group, starting with that of the best."""
    words, ranks = query.lower().split(), {}
    for item in every:
        found = [_rank(item, word) for word in words]
        if None not in found and (words or not item.is_operation) and fits(item):
            score = sum(rank or 0 for rank in found)
            ranks[item] = score, item.is_operation, len(item.name) if words else 0, item.name
    ordered = sorted(ranks, key=ranks.__getitem__)
    groups = list(dict.fromkeys(item.group for item in ordered) if words else GROUPS)
    return sorted(ordered, key=lambda item: groups.index(item.group))
