"""Which inputs, parameters and outputs a node shows, and how each is edited.

A `Row` is one value that can be typed or wired, whether it comes from the node's signature, from
its shader, from a node inside it, or is merely written in the file. The card and the inspector both
build their controls from rows. `in_use` and `folded` choose those that are worth the room.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from string import ascii_lowercase
from typing import Any, Literal, TypeAlias, cast

from ..engine import OPERATIONS, Document, Node, Param, Port, Socket, Wire
from ..model import edits
from ..model.hints import Hints, input_hints, param_hints, slider_of, suits
from ..model.ports import NodeInfo, PortCache
from ..model.shader_settings import setting_label, settings_of, size_options
from ..model.values import brief, is_number, is_vector

Widget: TypeAlias = Literal[
    "none", "number", "bool", "choice", "text", "elsewhere", "vector", "color", "curve", "gradient",
    "define",
]  # fmt: skip

# Until a node is unfolded it shows what is written or wired, and fills up to so many rows.
FOLDED_PARAMS, FOLDED_FIELDS = 3, 6
# How many groups within each other pass on an exposed row.
MOST_DEPTH = 4
NO_HINTS = Hints()
# The only unwritten parameters worth a row on these, whose others are seldom used.
ESSENTIAL = {
    "input": ("path",),
    "output": ("path",),
    "expect": (),
    "kernel": ("file", "source"),
    "repeat": ("count", "until"),
    "subgraph": (),
    "resize": ("shape", "filter", "scale"),
}
SELDOM = (
    "antialias", "channels_last", "cval", "keepdims", "skip_nan", "stream", "truncate", "unit",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Row:
    """An input, which has a `port`, or a parameter. A stray one is in the file but unknown.

    A group's row that stands for one of a node inside it has that node's id and row as `inner`.
    A `setting` is an entry of a kernel's `outputs`, `samplers` or `defines`.
    """

    socket: Socket
    name: str
    port: Port | None = None
    param: Param | None = None
    written: Any = None
    wire: Wire | None = None
    hints: Hints = NO_HINTS
    stray: bool = False
    setting: bool = False
    inner: "tuple[str, Row] | None" = None

    @property
    def label(self) -> str:
        if self.inner:
            return f"{self.inner[0]} {self.inner[1].label}"
        return setting_label(self.name) if self.setting else self.name.removeprefix("uniforms.")

    @property
    def value(self) -> Any:
        """What is written, else the default."""
        return self.hints.default if self.written is None else self.written

    @property
    def help(self) -> str:
        about = self.port or self.param
        return "The node has nothing of this name." if self.stray else about.help if about else ""

    @property
    def has_pin(self) -> bool:
        # A macro is needed to compile, before any wire has a value.
        is_fixed = self.name.startswith("defines") or self.hints.control == "size" or self.inner
        return bool(self.wire or self.port or (self.param and self.param.wirable and not is_fixed))

    @property
    def is_formula(self) -> bool:
        return bool(self.param and self.param.widget == "code" and self.widget == "text")

    @property
    def is_drawn(self) -> bool:
        """Whether its control is more than one field."""
        return self.widget in ("color", "vector", "curve", "gradient")

    @property
    def is_whole(self) -> bool:
        """Whether a drag keeps to whole numbers. Where 2 and 2.0 differ in type, it keeps that."""
        if self.hints.whole is not None:
            return self.hints.whole
        numbers = self.value if isinstance(self.value, list | tuple) else [self.value]
        return all(isinstance(number, int) for number in numbers)

    @property
    def chosen(self) -> str:
        """The label of the option in use."""
        labels = (label for label, value in self.hints.options if value == self.value)
        return next(labels, None) or brief(self.value) or "auto"

    @cached_property
    def widget(self) -> Widget:
        if self.wire or (self.port and self.port.kind in ("queue", "table")):
            return "none"
        kind, value = self.param.widget if self.param else "json", self.value
        if self.hints.options:
            return "choice"
        if kind == "bool" or isinstance(value, bool):
            return "bool"
        if kind == "file" or (kind == "code" and (self.name == "source" or "\n" in str(value))):
            return "elsewhere"
        if suits(self.hints.control, value):
            return cast(Widget, self.hints.control)
        if self.socket == ("params", "defines"):
            return "define"
        if is_vector(value):
            return "vector"
        return "number" if is_number(value) and kind != "code" else "text"


def rows_of(info: NodeInfo, depth: int = 0) -> list[Row]:
    """Every input and then every parameter, with whatever else is written or wired."""
    node, ports = info.node, info.ports
    wires = dict(node.wires())

    def row(socket: Socket, name: str, **more: Any) -> Row:
        written = None if socket in wires else edits.value_at(node, socket)
        return Row(socket, name, written=written, wire=wires.get(socket), **more)

    inputs = list(ports.inputs)
    named = {port.name for port in inputs}
    others = [name for name in sorted(node.inputs) if name not in named]
    if ports.open:
        names = (letter * length for length in count(1) for letter in ascii_lowercase)
        others.append(next(name for name in names if name not in node.inputs))
    # While the ports cannot be worked out, nothing that is written can be called wrong.
    sure = not (info.problem or ports.open)
    rows = [
        row(edits.input_socket(node, port.name), port.name, port=port, hints=_hints(info, port))
        for port in inputs
    ]
    for name in others:
        port = Port(name, optional=True, bare=True)
        rows.append(row(("inputs", name), name, port=port, stray=sure))
    params = info.type.params.values() if info.type else ()
    for param in (*params, *ports.fields):
        socket = ("params", *param.name.split(".", 1))
        rows.append(row(socket, param.name, param=param, hints=param_hints(param)))
    for param in settings_of(info):
        socket, hints = ("params", *param.name.split(".")), param_hints(param)
        if hints.control == "size":
            hints = replace(hints, options=size_options(info, socket[-1]))
        rows.append(row(socket, param.name, param=param, hints=hints, setting=True))
    taken = {one.socket for one in rows} | {edits.DISPATCH}
    for socket in dict.fromkeys([*(("params", name) for name in node.params), *wires]):
        if socket not in taken:
            name = ".".join(map(str, socket[1:]))
            rows.append(row(socket, name, param=Param(name), stray=sure and len(socket) == 2))
    return [*rows, *(_exposed(info.body, depth) if info.body and depth < MOST_DEPTH else ())]


def _hints(info: NodeInfo, port: Port) -> Hints:
    if info.body and port.name in info.body.nodes:
        return input_hints(info.body.nodes[port.name])
    if info.type and info.type.family == "picture":
        # To these, three or four numbers are a colour.
        return Hints(control="color")
    return replace(input_hints(info.node), default=None)


def _exposed(body: Document, depth: int) -> Iterator[Row]:
    for id in sorted(id for id, node in body.nodes.items() if node.exposed):
        for own in rows_of(PortCache().get(body, id), depth + 1):
            if own.name in body.nodes[id].exposed and not own.wire:
                name, param = f"{id}.{own.name}", own.param or Param(own.name, help=own.help)
                yield replace(
                    own,
                    socket=("exposed", name),
                    name=name,
                    port=None,
                    param=param,
                    inner=(id, own),
                )


def in_use(info: NodeInfo, rows: list[Row]) -> list[Row]:
    """Without what the chosen operation does not take, or a mapping shown by entries."""
    node, idle = info.node, set()
    if node.type == "math" and (op := OPERATIONS.get(str(node.params.get("op", "add")))):
        idle = {("inputs", name) for name in "abc"[op.arity :] if name not in node.inputs}
    if node.type == "reduce" and node.params.get("op") != "percentile":
        idle = {("params", "q")}
    if info.type and node.type == "kernel":
        mappings = ("uniforms", "outputs", "samplers")
        idle = {("params", n) for n in mappings if isinstance(node.params.get(n), dict | None)}
    return [row for row in rows if row.wire or row.socket not in idle]


def folded(info: NodeInfo, rows: list[Row], in_body: bool) -> list[Row]:
    """The rows that a node shows until it is unfolded. A body's ports have no use for a path."""
    node = info.node
    fields = [row for row in rows if row.param in info.ports.fields]
    shown = {row for row in rows if row.port or row.wire or row.stray} | {*fields[:FOLDED_FIELDS]}
    shown |= {row for row in rows if row.inner or (row.setting and row.label in info.undefined)}
    params = [row for row in rows if row.param and not (row in fields or row.setting or row.inner)]
    shown |= {row for row in params if not isinstance(row.written, dict | None)}
    if node.type == "input" and not node.params.get("path"):
        # The default's control shows these.
        shown -= {r for r in params if r.name in ("control", "choices")}
        shown -= {r for r in params if r.name == "range" and slider_of(node) and not r.wire}
    elif node.type == "input":
        shown -= {row for row in rows if row.port and row.written is None and not row.wire}
    elif node.type == "resize" and "scale" in node.params:
        params = [row for row in params if row.name != "shape"]
    for row in _worth_showing(node, params):
        useless = in_body and row.name == "path" and node.type in ("input", "output")
        if len(shown.intersection(params)) < FOLDED_PARAMS and not useless:
            shown.add(row)
    return [row for row in rows if row in shown or row.wire]


def _worth_showing(node: Node, params: list[Row]) -> Iterator[Row]:
    essential = ESSENTIAL.get(node.type)
    written = {*node.params, *node.inputs}
    if node.type in ("kernel", "input") and written & {"file", "source", "default"}:
        return
    for row in params:
        assert row.param
        usual = row.param.default not in (None, ()) or row.param.widget == "file"
        usual = usual and row.name not in SELDOM
        if usual if essential is None else row.name in essential:
            yield row


def outputs_of(info: NodeInfo, read: Collection[str | None]) -> list[Port]:
    """The node's outputs, and those that wires name though it lacks them."""
    own = list(info.ports.outputs)
    lacking = {port for port in read if port} - {port.name for port in own}
    first = [Port("out")] if None in read and not own and "out" not in lacking else []
    help = "" if info.problem else "The node has no output of this name."
    return [*own, *first, *(Port(name, help=help) for name in sorted(lacking))]
