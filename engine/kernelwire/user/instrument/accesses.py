"""Each access to a buffer, an image or shared memory, and the words that it touches.

`tile[y][x]` becomes `(value = tile[keep(i, y)][keep(j, x)], ACTION, value)`, so that an action
knows the indices and the value, and nothing is evaluated twice or in another order.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import prod
from typing import Literal

from tree_sitter import Node

from ...dtypes import Shape
from ...glsl.names import shown
from ...glsl.source import Place
from ...glsl.syntax import arguments, parameters
from ...glsl.types import Type, numeric, swizzled
from ..text.checks import image_size
from ..text.editing import Editing
from ..text.interface import ShaderPort
from ..text.uses import Use
from .base import Extent, readable, return_type, temporary
from .words import size_of, spelled

# An "exchange" is an atomic that does not depend on what was there.
AccessMode = Literal["read", "write", "update", "atomic", "exchange"]
_COMPONENTS = {letter: at for own in ("xyzw", "rgba", "stpq") for at, letter in enumerate(own)}
_COORDINATES = {1: "int", 2: "ivec2", 3: "ivec3"}


@dataclass(frozen=True)
class AccessedMemory:
    """A shared variable, which has no port; a member of a storage block; or an image."""

    name: str
    type: Type
    port: ShaderPort | None

    @property
    def is_image(self) -> bool:
        return bool(self.port and self.port.resource.texels)

    @property
    def element_words(self) -> int:
        """A texel counts as one word, since it is always read and written whole."""
        return 1 if self.is_image else size_of(self.type) // prod(n or 1 for n in self.type.dims)

    def shape(self, extent: Extent) -> Shape:
        if self.port and self.is_image:
            return extent.spaces[self.port.name]
        length = prod(extent.spaces[self.port.name]) if self.port else 0
        return tuple(size or length for size in self.type.dims)


@dataclass(frozen=True)
class Touch:
    """One access in the text, as the action after it sees it.

    It touches the words at `offsets` from the sum of each of `indices` times its stride, and
    `value` holds them, if it is known. An image's indices go from its last coordinate to x.
    """

    memory: AccessedMemory
    mode: AccessMode
    place: Place
    function: Node
    type: Type
    indices: tuple[str, ...]
    sizes: tuple[str, ...]
    strides: tuple[str, ...]
    # The greatest common divisor of these is the grain at which the memory is touched.
    steps: tuple[int, ...]
    offsets: range | tuple[int, ...]
    value: str | None
    # The path with {} for each index, as in "particles[{}].position".
    pattern: str
    follow_with: Callable[[str], None]

    @property
    def is_write(self) -> bool:
        return self.mode != "read"

    @property
    def inside(self) -> str:
        pairs = zip(self.indices, self.sizes, strict=True)
        return " && ".join(f"uint({index}) < uint({size})" for index, size in pairs) or "true"

    @property
    def start(self) -> str:
        pairs = zip(self.indices, self.strides, strict=True)
        return f"uint({' + '.join(f'{index} * {stride}' for index, stride in pairs) or 0})"


def touches(code: Editing, skip: Callable[[Node, str], None]) -> Iterator[Touch]:
    """Every access, in the order in which actions must be added, since one may lie in another.

    `skip` is told of writes that cannot be followed.
    """
    functions = readable(code)
    for use in code.functions.uses:
        if use.mode == "length" or not _is_memory(code, use):
            continue
        rows = range(use.context.start_point[0], use.context.end_point[0] + 1)
        if any(code.syntax.source.place(row) in code.refused for row in rows):
            continue
        function = next(own for own in functions if own.end_byte >= use.node.end_byte)
        make = _texel if use.port and use.port.resource.texels else _variable
        for number, (name, own) in _choices(code, use).items():
            is_plain = len(own.ports) < 2 and use.type and use.mode != "passed"
            if is_plain and (touch := make(code, own, name, function)):
                yield _if_picked(code, touch, use.element, number) if use.element else touch
            elif use.mode in ("write", "update"):
                skip(use.node, f"threads' conflicts over {shown(code.syntax.line(use.node))}")


def _choices(code: Editing, use: Use) -> dict[int, tuple[str, Use]]:
    """The name and the use of each block or image that an index into an array of them may pick."""
    name = code.syntax.text(path_of(use.node)[0])
    if not use.element:
        return {0: (name, use)}
    return {
        number: (f"{name}[{number}]", replace(use, ports=picked))
        for number, ports in enumerate(code.declared.variables[name].elements)
        if (picked := tuple(port for port in ports if port in use.ports))
    }


def _if_picked(code: Editing, touch: Touch, element: Node, number: int) -> Touch:
    picked = temporary(code, touch.function, "int")

    def follow_with(action: str) -> None:
        touch.follow_with(f"{picked} == {number} && ({action}, true)")
        code.edits.wrap(element, f"kw_keep({picked}, (", "))")

    is_constant = code.syntax.text(element).rstrip("uU").isdigit()
    return touch if is_constant else replace(touch, follow_with=follow_with)


def _is_memory(code: Editing, use: Use) -> bool:
    """Uniforms and samplers cannot change, and queues and counters look after themselves."""
    if use.port:
        return use.port.resource.kind in ("storage", "image") and not use.port.is_queue
    return code.declared.variables[code.syntax.text(path_of(use.node)[0])].is_shared


def _mode(code: Editing, use: Use) -> AccessMode:
    if use.mode == "atomic":
        return "exchange" if "Exchange" in code.syntax.field(use.context, "function") else "atomic"
    return "write" if use.mode == "write" else "update" if use.mode == "update" else "read"


def path_of(node: Node) -> list[Node]:
    """What a path such as `a.b[i]` starts from, and then each member and subscript."""
    path = []
    while node.type in ("subscript_expression", "field_expression", "parenthesized_expression"):
        if node.type != "parenthesized_expression":
            path.append(node)
        node = node.child_by_field_name("argument") or node.named_children[0]
    return [node, *path[::-1]]


def _variable(code: Editing, use: Use, name: str, function: Node) -> Touch | None:
    syntax, (root, *path) = code.syntax, path_of(use.node)
    kind = code.declared.variables[syntax.text(root)].type
    if use.element:
        kind, path = kind.element, path[1:]
    if use.port and kind.members and kind.members == use.port.resource.type.members:
        # A block's instance. Each of its members is a memory.
        if not path:
            return None
        field = syntax.field(path.pop(0), "field")
        name, kind = f"{name}.{field}", next(own.type for own in kind.members if own.name == field)
    memory, pattern = AccessedMemory(name, kind, use.port), shown(name)
    subscripts: list[tuple[Node, str, int]] = []
    offsets: range | tuple[int, ...] = range(size_of(kind))
    for part in path:
        if index := part.child_by_field_name("index"):
            if isinstance(offsets, tuple):
                return None
            size = kind.length
            unsized = f"kw_length{use.port.resource.binding}.x" if use.port else ""
            kind, pattern = kind.element, pattern + "[{}]"
            subscripts.append((index, str(size or unsized), size_of(kind)))
            offsets = offsets[: size_of(kind)]
        else:
            field = syntax.field(part, "field")
            if not (kind.members or is_swizzle(kind, field)):
                return None
            (kind, offsets), pattern = part_of(kind, field, offsets), f"{pattern}.{shown(field)}"
    result = _result_type(code, use, kind)
    if result is None or kind.has_unsized:
        return None
    indices = [f"kw_t{next(code.numbers)}" for _ in subscripts]
    value = f"kw_t{next(code.numbers)}"
    is_assigned = use.context.type == "assignment_expression" and use.mode != "read"

    def follow_with(action: str) -> None:
        declared = [f"int {index};" for index in indices]
        if result != "void":
            declared.append(f"{result} {value};")
        code.edits.wrap(function, " ".join(declared))
        assigned = use.context.child_by_field_name("right")
        if use.mode == "write" and is_assigned and assigned:
            # The memory may hold another thread's value by the time that it is read again.
            code.edits.wrap(use.context, "(", f", {action}, {value})")
            code.edits.wrap(assigned, f"{value} = ")
        else:
            _follow(code, use.node if use.mode == "read" else use.context, result, value, action)
        for index, (node, _, _) in zip(indices, subscripts, strict=True):
            code.edits.wrap(node, f"kw_keep({index}, (", "))")

    strides = [stride for _, _, stride in subscripts]
    runs = (offsets.start, len(offsets)) if isinstance(offsets, range) else (1,)
    return Touch(
        memory,
        _mode(code, use),
        syntax.place(use.node),
        function,
        kind,
        indices=tuple(indices),
        sizes=tuple(size for _, size, _ in subscripts),
        strides=tuple(map(str, strides)),
        steps=(*strides, *runs, memory.element_words),
        offsets=offsets,
        value=value if use.mode == "read" or is_assigned else None,
        pattern=pattern,
        follow_with=follow_with,
    )


def is_swizzle(kind: Type, field: str) -> bool:
    if kind.members or kind.dims or len(kind.cell) > 1 or len(field) > 4:
        return False
    return all(_COMPONENTS.get(letter, 4) < prod(kind.cell) for letter in field)


def part_of(
    kind: Type, field: str, offsets: range | tuple[int, ...]
) -> tuple[Type, range | tuple[int, ...]]:
    """A member or a swizzle, and those of `offsets` that are its words."""
    for member in kind.members:
        if member.name == field:
            return member.type, offsets[: size_of(member.type)]
        offsets = offsets[size_of(member.type) :]
    width = size_of(numeric(kind.dtype))
    picked = [offsets[_COMPONENTS[own] * width + word] for own in field for word in range(width)]
    return swizzled(kind, field), tuple(picked)


def _result_type(code: Editing, use: Use, kind: Type) -> str | None:
    """That of the expression which does the access. For an `out` argument it is the whole call."""
    if use.context.type != "function_call" or use.mode in ("read", "atomic"):
        return spelled(kind)
    overloads = code.functions.defined.get(code.syntax.field(use.context, "function"), [])
    count = len(arguments(use.context))
    types = {return_type(code, own) for own in overloads if len(parameters(own)) == count}
    return types.pop() if len(types) == 1 else None


def _follow(code: Editing, node: Node, result: str, value: str, action: str) -> None:
    if result == "void":
        code.edits.wrap(node, "(", f", {action})")
    else:
        code.edits.wrap(node, f"({value} = ", f", {action}, {value})")


def _texel(code: Editing, use: Use, name: str, function: Node) -> Touch | None:
    assert use.port
    assert use.port.resource.texels
    texels = use.port.resource.texels
    if use.context.type != "function_call" or len(given := arguments(use.context)) < 2:
        return None
    kind = numeric(texels.dtype, () if use.mode == "atomic" else (4,))
    at = temporary(code, function, _COORDINATES[texels.axes])
    value = temporary(code, function, spelled(kind))

    def follow_with(action: str) -> None:
        _follow(code, use.context, "void" if use.mode == "write" else spelled(kind), value, action)
        code.edits.wrap(given[1], f"{at} = ")
        if use.mode == "write":
            code.edits.wrap(given[-1], f"{value} = ")

    axes = "xyz"[: texels.axes][::-1]
    sizes = [f"({image_size(name, texels)}).{axis}" for axis in axes]
    return Touch(
        AccessedMemory(name, kind.element if kind.cell else kind, use.port),
        _mode(code, use),
        code.syntax.place(use.node),
        function,
        kind,
        indices=tuple(f"{at}.{axis}" for axis in axes),
        sizes=tuple(sizes),
        strides=tuple(" * ".join(["1", *sizes[axis + 1 :]]) for axis in range(len(axes))),
        steps=(1,),
        offsets=range(1),
        value=None if use.mode == "atomic" else value,
        pattern=f"{shown(name)}[{', '.join(['{}'] * len(axes))}]",
        follow_with=follow_with,
    )
