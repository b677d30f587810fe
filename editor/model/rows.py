"""Which inputs, parameters and outputs a node shows, and how each is edited."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import count
from string import ascii_lowercase
from typing import Any, Literal, TypeAlias

from ..engine import OPERATIONS, REQUIRED, Node, Param, Port, Range, Socket, Wire
from . import edits
from .ports import NodeInfo
from .values import is_number

Widget: TypeAlias = Literal["none", "number", "bool", "choice", "text", "elsewhere"]

# Until a node is unfolded it shows what is written or wired, and fills up to so many rows.
FOLDED_PARAMS, FOLDED_FIELDS = 3, 6
# The only unwritten parameters worth a row on these, whose others are seldom used.
ESSENTIAL = {
    "input": ("path",),
    "output": ("path",),
    "expect": (),
    "kernel": ("file", "source"),
    "repeat": ("count", "until"),
    "subgraph": (),
}
SELDOM = ("antialias", "cval", "keepdims", "skip_nan", "stream", "truncate")


@dataclass(frozen=True, eq=False)
class Row:
    """An input, which has a `port`, or a parameter. A stray one is in the file but unknown."""

    socket: Socket
    name: str
    port: Port | None = None
    param: Param | None = None
    written: Any = None
    wire: Wire | None = None
    ends: Range | None = None
    stray: bool = False

    @property
    def label(self) -> str:
        return self.name.removeprefix("uniforms.")

    @property
    def value(self) -> Any:
        """What is written, else the default."""
        has_default = self.written is None and self.param and self.param.default is not REQUIRED
        return self.param.default if self.param and has_default else self.written

    @property
    def help(self) -> str:
        about = self.port or self.param
        return "The node has nothing of this name." if self.stray else about.help if about else ""

    @property
    def has_pin(self) -> bool:
        return bool(self.wire or self.port or (self.param and self.param.wirable))

    @property
    def is_formula(self) -> bool:
        return bool(self.param and self.param.widget == "code" and self.widget == "text")

    @property
    def widget(self) -> Widget:
        if self.wire or (self.port and self.port.kind in ("queue", "table")):
            return "none"
        kind = self.param.widget if self.param else "json"
        if kind == "choice" or kind == "bool":
            return kind
        if kind == "file" or (
            kind == "code" and (self.name == "source" or "\n" in str(self.value))
        ):
            return "elsewhere"
        return "number" if is_number(self.value) and kind != "code" else "text"


def rows_of(info: NodeInfo) -> list[Row]:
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
    sure, ends = not (info.problem or ports.open), slider_of(node)
    rows = [row(edits.input_socket(node, p.name), p.name, port=p, ends=ends) for p in inputs]
    for name in others:
        port = Port(name, optional=True, bare=True)
        rows.append(row(("inputs", name), name, port=port, stray=sure))
    params = info.type.params.values() if info.type else ()
    for param in (*params, *ports.fields):
        socket = ("params", *param.name.split(".", 1))
        rows.append(row(socket, param.name, param=param, ends=param.range))
    taken = {one.socket for one in rows} | {edits.DISPATCH}
    for socket in dict.fromkeys([*(("params", name) for name in node.params), *wires]):
        if socket not in taken:
            name = ".".join(map(str, socket[1:]))
            rows.append(row(socket, name, param=Param(name), stray=sure and len(socket) == 2))
    return rows


def slider_of(node: Node) -> Range | None:
    """The ends of the slider of an `input`."""
    ends = node.params.get("range") if node.type == "input" else None
    if isinstance(ends, list | tuple) and len(ends) == 2 and all(map(is_number, ends)):
        return Range(*ends) if abs(ends[1] - ends[0]) < float("inf") else None
    return None


def is_whole(row: Row, node: Node) -> bool:
    """Whether a drag keeps to whole numbers. Where 2 and 2.0 differ in type, it keeps the type."""
    if row.param and row.param.widget in ("int", "float"):
        takes_both = row.param.widget == "float" and int in row.param.parts
        return row.param.widget == "int" or (takes_both and isinstance(row.value, int))
    return "int" in str(node.params.get("dtype")) if row.ends else isinstance(row.value, int)


def in_use(info: NodeInfo, rows: list[Row]) -> list[Row]:
    """Without the operands that a `math` operation does not take, or a mapping shown by entries."""
    node, idle = info.node, set()
    if node.type == "math" and (op := OPERATIONS.get(str(node.params.get("op", "add")))):
        idle = {("inputs", name) for name in "abc"[op.arity :] if name not in node.inputs}
    if info.type:
        idle |= {("params", "uniforms")} if node.type == "kernel" else set()
    return [row for row in rows if row.wire or row.socket not in idle]


def folded(info: NodeInfo, rows: list[Row], in_body: bool) -> list[Row]:
    """The rows that a node shows until it is unfolded. A body's ports have no use for a path."""
    node = info.node
    fields = [row for row in rows if row.param in info.ports.fields]
    shown = {row for row in rows if row.port or row.wire or row.stray} | {*fields[:FOLDED_FIELDS]}
    params = [row for row in rows if row.param and row not in fields]
    shown |= {row for row in params if not isinstance(row.written, dict | None)}
    if node.type == "input" and not node.params.get("path"):
        # The slider shows its range.
        shown -= {r for r in params if r.name == "range" and slider_of(node) and not r.wire}
    elif node.type == "input":
        shown -= {row for row in rows if row.port and row.written is None and not row.wire}
    for row in _worth_showing(node, params):
        useless = in_body and row.name == "path" and node.type in ("input", "output")
        if len(shown.intersection(params)) < FOLDED_PARAMS and not useless:
            shown.add(row)
    return [row for row in rows if row in shown]


def _worth_showing(node: Node, params: list[Row]) -> Iterator[Row]:
    essential = ESSENTIAL.get(node.type)
    written = {*node.params, *node.inputs}
    if node.type in ("kernel", "input") and written & {"file", "source", "default"}:
        return
    for row in params:
        assert row.param
        usual = row.param.default not in (None, ()) or row.param.widget == "file"
        if row.name in essential if essential is not None else usual and row.name not in SELDOM:
            yield row


def outputs_of(info: NodeInfo, read: Collection[str | None]) -> list[Port]:
    """The node's outputs, and those that wires name though it lacks them."""
    own = list(info.ports.outputs)
    lacking = {port for port in read if port} - {port.name for port in own}
    first = [Port("out")] if None in read and not own and "out" not in lacking else []
    help = "" if info.problem else "The node has no output of this name."
    return [*own, *first, *(replace(Port(name), help=help) for name in sorted(lacking))]
