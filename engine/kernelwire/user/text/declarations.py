"""Reads a shader's global declarations, and rewrites those that OpenGL would not take as they are.

Ports come from here rather than from the driver, which forgets whatever a shader does not use.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from tree_sitter import Node

from ...dtypes import UINT32, Array, Shape
from ...glsl.constants import Unknown
from ...glsl.names import shown
from ...glsl.source import ShaderError, ask_for
from ...glsl.syntax import Syntax, child, declarators, walk
from ...glsl.types import Type
from .interface import Pairing
from .reader import GlobalVariable, Qualifiers, Reader
from .resources import OPAQUE, opaque, storage_block
from .uniforms import Loose, uniform_block

_OF_INTEREST = re.compile(r"\b(uniform|buffer|shared|struct|layout)\b")


class Declarations(Reader):
    """`local` takes the place of the shader's own local size wherever a constant depends on it.

    `pairings` has the samplers that were made of separate ones, each in a declaration of its own.
    """

    def __init__(
        self, syntax: Syntax, local: Shape | None = None, pairings: Mapping[str, Pairing] = {}
    ) -> None:
        super().__init__(syntax)
        self._pairings = pairings
        self.unsized_shared: list[Node] = []
        self.scope.values["gl_WorkGroupSize"] = np.array(local or (1, 1, 1), UINT32)
        self._overridden = local is not None
        self._follow_local = {"gl_WorkGroupSize"}
        self._uniform_layout: dict[str, Node | None] = {}
        self._constant_ids: dict[int, int] = {}
        self._local_ids: dict[int, int] = {}
        self._loose = Loose(self)
        node = syntax.root
        try:
            for node in syntax.root.children:
                if node.has_error and node.type != "function_definition":
                    # The driver is the judge of the rest, but no port may go missing.
                    if _OF_INTEREST.search(syntax.text(node)):
                        raise syntax.syntax_error(node)
                elif node.type == "declaration":
                    self._declaration(node)
            self.loose_block = self._loose.finish()
        except Unknown as reason:
            raise self._unreadable(node, reason) from None

    def _unreadable(self, node: Node, reason: Unknown) -> ShaderError:
        """A size that names something which is never given a value wants a macro."""
        source = self.syntax.source.text
        for part in walk(node):
            value = part.child_by_field_name("value") if part.type == "layout_argument" else None
            size = part if part.type == "array_specifier" else value
            for name in re.findall(r"(?<![.\w])(?!gl_)[A-Za-z_]\w*", self.syntax.text(size)):
                if not re.search(rf"\w\s+{name}\s*[=;,[]|\b{name}\s*[=(]", source):
                    return ask_for([name], self.syntax.place(node))
        return self.syntax.fault(node, f"this declaration cannot be read: {reason}.")

    def _declaration(self, node: Node) -> None:
        names = declarators(node)
        typed = child(names[0], "type") if names else node
        qualifiers, specifier = self.qualifiers(typed), child(typed, "type_specifier")
        words = qualifiers.words
        if child(node, "field_declaration_list"):
            if "buffer" in words:
                storage_block(self, node, qualifiers)
            elif "uniform" in words:
                layout = self._uniform_layout | qualifiers.layout
                uniform_block(self, node, replace(qualifiers, layout=layout))
        elif names and specifier and "uniform" in words:
            self._uniforms(node, specifier, qualifiers)
        elif names and specifier and "in" not in words:
            self._variables(node, specifier, qualifiers)
        elif words & {"in", "uniform", "buffer"} or child(node, "precision_qualifier"):
            self._uniform_layout |= qualifiers.layout if "uniform" in words else {}
            self._local_size(qualifiers.layout)
            self.edits.replace(node, "")

    def _local_size(self, layout: dict[str, Node | None]) -> None:
        for axis, letter in enumerate("xyz"):
            if size := layout.get(f"local_size_{letter}"):
                self._set_local(axis, self.scope.count(size))
            if number := layout.get(f"local_size_{letter}_id"):
                self._local_ids[axis] = self.number(number)
        self._specialize_local()

    def _specialize_local(self) -> None:
        for axis, number in self._local_ids.items():
            if number in self._constant_ids:
                self._set_local(axis, self._constant_ids[number])

    def _set_local(self, axis: int, size: int) -> None:
        sizes = list(self.interface.local or (1, 1, 1))
        sizes[axis] = size
        self.interface.local = sizes[0], sizes[1], sizes[2]
        if not self._overridden:
            self.scope.values["gl_WorkGroupSize"] = np.array(sizes, np.uint64).astype(UINT32)

    def _uniforms(self, node: Node, specifier: Node, qualifiers: Qualifiers) -> None:
        type_name, names = self.syntax.line(specifier), declarators(node)
        if OPAQUE.match(type_name):
            pairing = self._pairings.get(self.syntax.field(names[0], "name"))
            spelled = [opaque(self, part, type_name, qualifiers, pairing) for part in names]
        else:
            base = self.type(specifier)
            spelled = [f"{type_name};"] if child(specifier, "struct_specifier") else []
            spelled += [self._loose.add(part, *self._valued(part, base)) for part in names]
        self.edits.replace(node, " ".join(spelled))

    def _valued(self, declarator: Node, base: Type) -> tuple[Type, Array | None]:
        """A declarator's whole type, and its initial value if that can be worked out."""
        kind = base.array(self.scope.dims(declarator))
        given = declarator.child_by_field_name("value")
        try:
            value = self.scope.value(given, kind) if given else None
        except Unknown:
            return kind, None
        if kind.is_unsized and value is not None:
            kind = kind.element.array((len(value),))
        return kind, value

    def _variables(self, node: Node, specifier: Node, qualifiers: Qualifiers) -> None:
        if qualifiers.node and "constant_id" in qualifiers.layout:
            self.edits.replace(qualifiers.node, "const")
        try:
            base = self.type(specifier)
            for declarator in declarators(node):
                name = self.syntax.field(declarator, "name")
                follows = self._follows_local(declarator, specifier)
                if "shared" in qualifiers.words:
                    self._shared(name, base.array(self.scope.dims(declarator)), node, follows)
                elif "const" in qualifiers.words:
                    self._follow_local |= {name} if follows else set()
                    self._constant(name, self._valued(declarator, base)[1], qualifiers)
        except Unknown:
            # Nothing outside the shader depends on it, so it is left to the driver.
            if "shared" in qualifiers.words:
                self.unsized_shared.append(node)

    def _follows_local(self, *nodes: Node) -> bool:
        words = re.findall(r"\w+", " ".join(map(self.syntax.text, nodes)))
        return not self._follow_local.isdisjoint(words)

    def _shared(self, name: str, kind: Type, node: Node, follows_local: bool) -> None:
        self.declare(name, GlobalVariable(kind, is_shared=True))
        self.interface.shared_bytes += kind.nbytes
        name, place = shown(name), self.syntax.place(node)
        if kind.dims and not (follows_local or place.in_library or self.interface.fixed_by):
            self.interface.fixed_by = (
                f"the shared array {name} ({place}) has a fixed size. Size it by gl_WorkGroupSize"
            )

    def _constant(self, name: str, value: Array | None, qualifiers: Qualifiers) -> None:
        if value is None:
            return
        self.scope.values[name] = value
        if "constant_id" in qualifiers.layout:
            self.interface.constants[name] = value
            if not value.shape and value.dtype.kind in "iu" and value > 0:
                self._constant_ids[self.number(qualifiers.layout["constant_id"])] = int(value)
                self._specialize_local()
