"""Structured, byte and append buffers as plain arrays under the user's names.

The compiler wraps each array as `name._data`. For a byte buffer it declares one block for each type
that is loaded or stored, all at one binding. Those become a single array of uint, so that the
buffer is one port, and checked mode sees every word.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass

from tree_sitter import Node

from ....glsl.names import escaped, shown
from ....glsl.syntax import Syntax, child
from ....glsl.types import Type, builtin
from ...text.reader import fields

# A number that the compiler has given to no name.
_UNUSED = 10**6
_FROM_BITS = {"f": "uintBitsToFloat", "i": "int", "u": ""}
_TO_BITS = {"f": "floatBitsToUint", "i": "uint", "u": ""}


@dataclass(frozen=True)
class _Block:
    node: Node
    instance: str
    element: str
    sizes: str
    readonly: bool


class Buffers:
    """`raw` names the byte buffers."""

    def __init__(self, syntax: Syntax, raw: Collection[str]) -> None:
        self._syntax, self._raw = syntax, raw
        self._blocks: dict[str, list[_Block]] = defaultdict(list)
        # By the name of a block's instance: its array, and its type if that array holds raw words.
        self._arrays: dict[str, str] = {}
        self._views: dict[str, Type] = {}
        self._counters: set[str] = set()

    def add(self, node: Node, readonly: bool) -> None:
        instance = self._syntax.field(node, "instance_name")
        declaration, declarator = fields(node)[0]
        element = self._syntax.text(child(declaration, "type_specifier"))
        sizes = self._syntax.text(declarator).removeprefix("_data")
        self._blocks[shown(instance)].append(_Block(node, instance, element, sizes, readonly))

    def declarations(self) -> dict[str, str]:
        """The declaration of each array, by its identifier."""
        made = {}
        for number, (name, blocks) in enumerate(self._blocks.items()):
            array, element, sizes = blocks[0].instance, blocks[0].element, blocks[0].sizes
            stem = re.sub(r"_(elements|counter)$", "", name)
            if {f"{stem}_elements", f"{stem}_counter"} <= self._blocks.keys() and stem != name:
                # An append or consume buffer.
                is_counter = name.endswith("counter")
                array, sizes = (array, "") if is_counter else (escaped(stem, _UNUSED), sizes)
                self._counters |= {array} if is_counter else set()
            elif len(blocks) > 1 or name in self._raw:
                element = "uint"
                self._views |= {b.instance: self._view(b) for b in blocks if b.element != "uint"}
            self._arrays |= {block.instance: array for block in blocks}
            access = "readonly " if all(block.readonly for block in blocks) else ""
            made[array] = f"{access}buffer KwBuffer{number} {{ {element} {array}{sizes}; }};"
        return made

    def _view(self, block: _Block) -> Type:
        kind = builtin(block.element)
        if kind and kind.scalar and kind.scalar.itemsize == 4 and len(kind.cell) < 2:
            return kind
        reason = f"the byte buffer {block.instance} is used as {block.element}. Use 32-bit numbers."
        raise self._syntax.fault(block.node, reason)

    def rewritten(self, node: Node, text_of: Callable[[Node], str]) -> str | None:
        """What stands for `node`, if it is a use of a buffer. `text_of` rewrites its parts."""
        if instance := self._instance(node):
            return self._arrays[instance]
        # The compiler writes a store to a byte buffer as `uvec2 temporary = view[i] = value;`.
        store = node.child_by_field_name("value") if node.type == "declarator" else None
        if store and store.type == "assignment_expression":
            return self._stored(node, store, text_of)
        if node.type != "subscript_expression":
            return None
        instance = self._instance(node.child_by_field_name("argument"))
        if instance and self._arrays[instance] in self._counters:
            return self._arrays[instance]
        if (kind := self._views.get(instance or "")) is None:
            return None
        lanes = (f"{_FROM_BITS[kind.dtype.kind]}({word})" for word in self._words(node, text_of))
        return f"{kind.name}({', '.join(lanes)})"

    def _stored(self, declarator: Node, store: Node, text_of: Callable[[Node], str]) -> str | None:
        element, value = store.named_children[0], store.named_children[-1]
        kind = self._views.get(self._instance(element.child_by_field_name("argument")) or "")
        if kind is None:
            return None
        name = self._syntax.field(declarator, "name")
        lanes = [f"{name}.{lane}" for lane in "xyzw"] if kind.cell else [name]
        pairs = zip(self._words(element, text_of), lanes, strict=False)
        stores = (f"{word} = {_TO_BITS[kind.dtype.kind]}({lane})" for word, lane in pairs)
        return "; ".join([f"{kind.name} {name} = {text_of(value)}", *stores])

    def _words(self, element: Node, text_of: Callable[[Node], str]) -> list[str]:
        """The words behind an element of a view. The compiler's indices have no side effects."""
        instance = self._instance(element.child_by_field_name("argument")) or ""
        count, index = (*self._views[instance].cell, 1)[0], text_of(element.named_children[-1])
        return [f"{self._arrays[instance]}[{count}u * ({index}) + {i}u]" for i in range(count)]

    def _instance(self, node: Node | None) -> str | None:
        """The block whose `_data` this is."""
        if node is None or node.type != "field_expression":
            return None
        instance = self._syntax.field(node, "argument")
        return instance if instance in self._arrays else None
