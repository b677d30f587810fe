"""A node as a card: where its pins, fields, preview and dispatch lie, and what each says.

Lengths are in the graph's units, from the card's top left corner.
"""

import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from ..colors import ColorKey
from ..engine import ARRAY_INPUTS, NESTING, Node, Port, Socket
from ..model import dispatch
from ..model.annotations import fed_input
from ..model.edits import DISPATCH, FED
from ..model.formatting import counted, format_percent, plain, sentence
from ..model.geometry import Box, Point
from ..model.hints import interpolation_of
from ..model.ports import NodeInfo
from .parts import ROW, Part, Style, row_parts
from .rows import Row, folded, in_use, outputs_of, rows_of
from .summary import RunSummary, color_key_of

WIDTH, HEADER, LINE, PAD = 220, 26, 15, 10
PREVIEWS = {"picture": 88, "points": 88, "plot": 60, "queue": 48, "text": 48, "number": 30}
# The letters on a line of a message, and its most lines. The whole of it shows on hover.
LETTERS, MOST_LINES = 35, 5
CODE_LETTERS, CODE_LINES = 29, 3
DISPATCH_PARTS = ("mode", "local", "groups", "figures")


class Pin(NamedTuple):
    """An input has a `socket` and an output a `port`. Those of parameters are diamonds."""

    name: str
    at: Point
    color_key: ColorKey
    wired: bool
    socket: Socket | None = None
    port: Port | None = None
    diamond: bool = False
    hint: str = ""


@dataclass(frozen=True, eq=False)
class Card:
    id: str
    info: NodeInfo
    summary: RunSummary
    # All that can be edited or wired, shown or not.
    rows: list[Row]
    parts: list[Part]
    pins: list[Pin]
    height: float

    def part(self, name: str) -> Part | None:
        return next((part for part in self.parts if part.name == name), None)

    def output(self, port: str | None) -> Pin | None:
        """The pin of an output, or with None of the first."""
        return next((p for p in self.pins if p.port and port in (None, p.port.name)), None)

    def input(self, socket: Socket) -> Pin | None:
        return next((pin for pin in self.pins if pin.socket == socket), None)


def output_color_key(port: Port, summary: RunSummary, first: bool) -> ColorKey:
    is_queue = first and summary.preview and summary.preview.kind == "queue"
    return color_key_of("queue" if is_queue else port.kind, dict(summary.forms).get(port.name))


class _CardBuilder:
    """Adds parts from the top down."""

    def __init__(self, summary: RunSummary, incoming: Mapping[Socket, ColorKey]) -> None:
        self.summary, self.incoming = summary, incoming
        self.parts: list[Part] = []
        self.pins: list[Pin] = []
        self.y: float = HEADER + 4

    def line(self, left: float = PAD, right: float = WIDTH - PAD) -> Box:
        return Box(left, self.y + 1, right, self.y + ROW - 1)

    def input_pin(self, name: str, socket: Socket, row: Row | None, hint: str) -> None:
        port = row and row.port
        color_key = self.incoming.get(socket) or color_key_of(port.kind if port else "", None)
        at, wired = (0, self.y + ROW / 2), socket in self.incoming
        self.pins.append(
            Pin(f"in:{name}", at, color_key, wired, socket, diamond=not port, hint=hint)
        )

    def row(self, row: Row, right: float, interpolation: str = "") -> None:
        """It leaves `y` at the row's last line."""
        parts = row_parts(row, self.line(right=right), interpolation)
        self.parts += parts
        if row.has_pin:
            self.input_pin(row.name, row.socket, row, row.help)
        self.y = max(part.box.bottom for part in parts) + 1 - ROW

    def formula(self, row: Row) -> None:
        lines = _wrapped(str(row.value or ""), CODE_LETTERS, CODE_LINES) or [""]
        box = self.line()
        self.y += (len(lines) - 1) * LINE
        box, hint = box._replace(bottom=self.line().bottom), f"{row.value}\n\n{row.help}"
        self.parts.append(
            Part(f"field:{row.name}", "code", box, "", "\n".join(lines), hint, row=row)
        )

    def output(self, port: Port, left: float, wired: bool, first: bool, stray: bool) -> None:
        color_key, at = output_color_key(port, self.summary, first), (WIDTH, self.y + ROW / 2)
        box = self.line(left, WIDTH - PAD - 2)
        self.parts.append(Part("", "output", box, value=port.name, hint=port.help, bad=stray))
        self.pins.append(Pin(f"out:{port.name}", at, color_key, wired, port=port, hint=port.help))

    def preview(self) -> None:
        if preview := self.summary.preview:
            top = self.y + 3
            self.y = top + PREVIEWS.get(preview.kind, 48)
            self.parts.append(Part("preview", "preview", Box(PAD, top, WIDTH - PAD, self.y)))
            if preview.kind == "queue":
                return
            remark = "stale" if self.summary.stale else "" if preview.data is None else preview.text
            form = preview.form.describe()
            box = Box(PAD, self.y + 1, WIDTH - PAD, self.y + 1 + LINE)
            self.parts.append(Part("caption", "caption", box, form, remark, f"{form}\n{remark}"))
            self.y = box.bottom - 2

    def footer(self) -> None:
        top = self.y + 4
        self.parts.append(Part("footer", "footer", Box(0, top, WIDTH, top + ROW)))
        self.y = top + 4

    def dispatch(self, setting: dispatch.Setting, pin: bool) -> None:
        summary, setting = self.summary, setting or {}
        launch, bad = summary.launch, summary.bad_dispatch
        self.footer()

        def add(name: str, style: Style, box: Box, text: str, value: str, hint: str) -> None:
            hint, unset = sentence(summary.error) if bad else hint, name not in setting
            self.parts.append(Part(name, style, box, text, value, hint, bad=bad, unset=unset))

        mode = str(setting.get("mode", "auto"))
        local = dispatch.format_sizes(setting.get("local") or (launch and launch.local)) or "–"
        add("mode", "choice", self.line(right=116), "", mode, dispatch.MODE_HELP.get(mode, ""))
        add("local", "field", self.line(119), "local", local, "Threads in a workgroup")
        if pin:
            self.input_pin("dispatch", DISPATCH, None, "Indirect dispatch: groups, or a count")
        self.y += ROW
        sizes = setting.get("groups") if bad or not launch else launch.groups
        groups = dispatch.format_sizes(sizes) or "–"
        add("groups", "field", self.line(), "groups", groups, "Workgroups of the launch")
        self.y += ROW
        if launch and not bad:
            idle = f"{format_percent(dispatch.idle_share(launch))} idle"
            more = f" · {summary.launches} launches" if summary.launches > 1 else ""
            hint = f"{launch.idle:,} of {launch.threads:,} threads have no element"
            self.figures(idle + more, summary.time, hint)
        elif not bad:
            self.figures(summary.remark, "", "")

    def figures(self, text: str, time: str, hint: str) -> None:
        box = Box(PAD + 1, self.y, WIDTH - PAD - 1, self.y + LINE + 1)
        self.parts.append(Part("figures", "figure", box, text, time, hint))
        self.y = box.bottom - 2

    def totals(self) -> None:
        self.footer()
        launches = counted(self.summary.launches, "launch")
        self.figures(launches, self.summary.time, "Double-click to enter")

    def message(self, style: Style, text: str, most: int) -> None:
        text = sentence(text)
        lines = _wrapped(plain(text), LETTERS, most)
        box = Box.at((4, self.y + 5), WIDTH - 8, len(lines) * LINE + 8)
        self.parts.append(Part(style, style, box, "\n".join(lines), hint=text))
        self.y = box.bottom - 1


def _wrapped(text: str, letters: int, most: int) -> list[str]:
    lines = [line for own in text[:500].splitlines() for line in textwrap.wrap(own, letters)]
    return [*lines[: most - 1], f"{lines[most - 1][: letters - 2]} …"] if lines[most:] else lines


def _is_wide(row: Row) -> bool:
    return bool(row.is_drawn or row.hints.ends or row.hints.options)


def _feedback_pins(node: Node, is_fed: bool) -> list[Pin]:
    """The ends of a feedback wire, which are on the header: on any output, and on a fed input."""
    if node.type == "output":
        hint = "Drag it to an input, which then takes this value on the next pass."
        return [Pin("feeds", (WIDTH, HEADER / 2), "feedback", bool(fed_input(node)), hint=hint)]
    return [Pin("fed", (0, HEADER / 2), "feedback", wired=True, socket=FED)] if is_fed else []


def card_of(
    id: str,
    info: NodeInfo,
    summary: RunSummary,
    incoming: Mapping[Socket, ColorKey],
    read: Collection[str | None],
    unfolded: bool = False,
    in_body: bool = False,
) -> Card:
    """`incoming` has the colour key of each wire in, and `read` the outputs that have wires."""
    node, kind = info.node, info.type
    rows = in_use(info, rows_of(info))
    few = folded(info, rows, in_body)
    shown, outputs = rows if unfolded else few, outputs_of(info, read)
    if node.type in ARRAY_INPUTS and not unfolded:
        unused = {"rate", "spacing"} - {*read, *dict(summary.forms)}
        outputs = [port for port in outputs if port.name not in unused]
    build = _CardBuilder(summary, incoming)
    note = "bypassed" if node.bypass else "" if id == node.type else node.type
    hint = kind.summary if kind else f"A placeholder: {info.problem}"
    folds = len(few) < len(rows)
    title = Box(0, 0, WIDTH - 22 if folds else WIDTH, HEADER)
    build.parts.append(Part("title", "title", title, id, note, hint))
    if folds:
        hint = "Show fewer parameters" if unfolded else f"Show {len(rows) - len(few)} more"
        box = Box(title.right, 0, WIDTH, HEADER)
        build.parts.append(Part("fold", "fold", box, hint=hint, unset=not unfolded))
    build.pins += _feedback_pins(node, FED in incoming)
    # Inputs share lines with the outputs, but a slider or a drawn control needs all of its own.
    beside = [row for row in shown if row.port and not _is_wide(row)]
    for row, port in zip_longest(beside, outputs):
        split = WIDTH - PAD - (min(7 * len(port.name) + 14, 110) if port else 0)
        if row:
            build.row(row, split)
        if port:
            first = port is outputs[0]
            stray = not info.problem and port not in info.ports.outputs
            wired = port.name in read or (first and None in read)
            build.output(port, split if row else PAD, wired, first, stray)
        build.y += ROW
    for row in shown:
        if row not in beside:
            if row.is_formula:
                build.formula(row)
            else:
                build.row(row, WIDTH - PAD, interpolation_of(node))
            build.y += ROW
    build.preview()
    family = kind.family if kind else "graph"
    launches = family != "graph" and (family != "buffer" or summary.launch)
    if node.dispatch or (launches and not (node.bypass or (kind and kind.host))):
        build.dispatch(node.dispatch, node.type == "kernel" or DISPATCH in incoming)
    elif node.type in NESTING:
        build.totals()
    if summary.error:
        build.message("error", summary.error, MOST_LINES)
    elif summary.warning:
        build.message("warning", summary.warning, 2)
    return Card(id, info, summary, rows, build.parts, build.pins, build.y + 5)
