"""Telling a graph that has only new numbers from one that has changed.

Checking a graph and tracing it take milliseconds, and a replay microseconds. So a session keeps the
*structures* that it has run lately, and describes each run as one of those with some numbers
changed, whether they came by `params` or by a new document. The graph is checked again, with those
numbers in it, only if it turns out that it must be traced.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import KernelwireError
from ..graph import Document, Node, overridden
from ..graph.numbers import is_small, numbers_of
from ..graph.resolve import spelling
from ..ir.variables import kind_of
from ..kernel.node import node_type
from ..kernel.signature import Param
from ..trace.bodies import Checked, resolve_deeply

KEPT = 8


class Structure:
    """A checked graph. `adjusted` has its own value of each number that some run has changed."""

    def __init__(self, document: Document, params: Mapping[str, Any]) -> None:
        self.checked = resolve_deeply(overridden(document, params))
        self.adjusted: dict[str, Any] = {}
        self._document = document
        self._params = {name: spelling(value) for name, value in params.items()}
        self._numbers: dict[str, tuple[Any, Param | None] | None] = {}
        self._edited: tuple[Document, dict[str, Any] | None] = document, {}
        # Each node as it was last compared, and its edits.
        self._compared: dict[str, tuple[Node, dict[str, Any]]] = {}

    @cached_property
    def number_names(self) -> set[str]:
        return {name for node in self.checked.resolved.nodes.values() for name in numbers_of(node)}

    def numbers_in(self, document: Document, params: Mapping[str, Any]) -> dict[str, Any] | None:
        """The present value of each adjusted number, or None if more than numbers differ."""
        if document is not self._edited[0]:
            self._edited = document, self._edits(document)
        if (edits := self._edited[1]) is None or not self._params.keys() <= params.keys():
            return None
        numbers = {}
        for name, value in ({**edits, **params} if edits else params).items():
            if name in self._params and self._params[name] == spelling(value):
                continue
            if (number := self._checked_number(name, value)) is None:
                return None
            numbers[name] = number
        for name in numbers.keys() - self.adjusted.keys():
            self.adjusted[name] = self._numbers[name][0]  # type: ignore[index]
        return self.adjusted | numbers

    def _checked_number(self, name: str, value: Any) -> Any:
        """The value as its node takes it, if it can stand in for the one that is there."""
        if name not in self._numbers:
            self._numbers[name] = self._number(name)
        if (own := self._numbers[name]) is None or not is_small(value):
            return None
        first, param = own
        if param:
            try:
                value = param.validate(value.item() if isinstance(value, np.generic) else value)
            except KernelwireError:
                return None
        if kind_of(value) != kind_of(first):
            return None
        return deepcopy(value) if isinstance(value, list) else value

    def _number(self, name: str) -> tuple[Any, Param | None] | None:
        node = self.checked.resolved.nodes.get(str(name).partition(".")[0])
        if node is None or (found := numbers_of(node).get(name)) is None:
            return None
        (place, *path), value = found
        params = {**node.type.params, **{field.name: field for field in node.ports.fields}}
        return value, params[".".join(map(str, path))] if place == "params" else None

    def _edits(self, document: Document) -> dict[str, Any] | None:
        """The values that differ in another document, if nothing else of its nodes does."""
        own, edits = self._document, dict[str, Any]()
        if (own.folder, own.path) != (document.folder, document.path):
            return None
        if own.nodes.keys() != document.nodes.keys():
            return None
        for id, node in document.nodes.items():
            compared, found = self._compared.get(id, (own.nodes[id], {}))
            if node is not compared:
                found = {}
                if not self._compare(id, own.nodes[id], node, found):
                    return None
                self._compared[id] = node, found
            edits |= found
        return edits

    def _compare(self, id: str, old: Node, new: Node, edits: dict[str, Any]) -> bool:
        bound = self.checked.resolved.nodes[id]
        same_kind = (old.type, old.bypass) == (new.type, new.bypass)
        return (
            same_kind
            and node_type(new.type) is bound.type
            and (old.dispatch is new.dispatch or spelling(old.dispatch) == spelling(new.dispatch))
            and _compare_values(id, old.inputs, new.inputs, edits)
            and _compare_values(id, old.params, new.params, edits)
        )


def _compare_values(
    name: str, old: Mapping[str, Any], new: Mapping[str, Any], edits: dict[str, Any]
) -> bool:
    """Add each value that differs to `edits`, or that replaces a default. False if one is gone."""
    if not old.keys() <= new.keys():
        return False
    for key, value in new.items():
        if key in old and (value is old[key] or spelling(value) == spelling(old[key])):
            continue
        if not (value and isinstance(value, dict) and isinstance(old.get(key, {}), dict)):
            edits[f"{name}.{key}"] = value
        elif not _compare_values(f"{name}.{key}", old.get(key, {}), value, edits):
            return False
    return True


@dataclass
class Version:
    """The graph of one run: a structure, with these `numbers`.

    If it `replaces_all`, no earlier structure is kept.
    """

    structure: Structure
    numbers: dict[str, Any]
    document: Document
    params: Mapping[str, Any]
    replaces_all: bool = False

    @cached_property
    def checked(self) -> Checked:
        """The graph with its numbers in it."""
        if repr(self.numbers) == repr(self.structure.adjusted):
            return self.structure.checked
        return resolve_deeply(overridden(self.document, self.params))


class Versions:
    """The structures that a session has run, the latest first."""

    def __init__(self) -> None:
        self.structures: list[Structure] = []
        self.document: Document | None = None
        self._plain: Version | None = None

    def of(self, document: Document, params: Mapping[str, Any]) -> Version:
        is_new, self.document = document is not self.document, document
        plain = None if is_new or params else self._plain
        if plain and plain.structure.checked.has_current_types:
            return plain
        version = self._find(document, params, is_new)
        # With no files to watch and no `params`, the next such run is just the same.
        checked = version.structure.checked
        is_plain = not (params or checked.files or checked.resolved.problems)
        self._plain = replace(version, replaces_all=False) if is_plain else None
        return version

    def _find(self, document: Document, params: Mapping[str, Any], is_new: bool) -> Version:
        for place, structure in enumerate(self.structures):
            if not structure.checked.is_current:
                continue
            if (numbers := structure.numbers_in(document, params)) is not None:
                if place:
                    self.structures.insert(0, self.structures.pop(place))
                return Version(structure, numbers, document, params)
        # What an edited graph leaves behind will hardly be wanted again.
        older = [] if is_new else [one for one in self.structures if one.checked.is_current]
        self.structures = [Structure(document, params), *older[: KEPT - 1]]
        return Version(self.structures[0], {}, document, params, replaces_all=not older)
