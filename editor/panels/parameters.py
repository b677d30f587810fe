"""The inspector's Parameters page: a node's values with their help, or the graph's sliders."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import dearpygui.dearpygui as dpg

from .. import theme as colors
from ..context import Context
from ..dialogs.files import FileDialog
from ..engine import REQUIRED, Param, Port, Socket
from ..model import edits, values
from ..model.formatting import plain, sentence, showable
from ..model.ports import NodeInfo
from ..model.rows import Row, is_whole, slider_of
from ..storage.places import file_name
from ..thumbnails import Box
from ..widgets.form import Field, FieldForm
from ..widgets.toolkit import place
from ..window.style import MARGIN

UNSET = "default"
# A longer text is edited as code, or in the file.
LONGEST_TEXT = 2000


def choose_file(context: Context, id: str, name: str) -> None:
    """Ask for the file that a parameter names."""
    state = context.state

    def accept(path: Path) -> None:
        edited = edits.set_param(state.current, id, name, file_name(state.current, path))
        state.apply(edited, f"Set {name}")

    context.dialogs.show(FileDialog(f"The {name} of {id}", "Open", context.folder, accept))


class ParametersPage:
    def __init__(
        self, context: Context, parent: int, open_param: Callable[[str, str], None]
    ) -> None:
        self.context, self._open_param, toolkit = context, open_param, context.toolkit
        self.region = toolkit.region(parent, padded=True, scrolls=True)
        self.error = dpg.add_text(color=colors.ERROR, parent=self.region)
        self.form = FieldForm(toolkit, self.region, on_release=context.state.end_gesture)
        dpg.add_spacer(height=2, parent=self.region)
        self.help = dpg.add_text(color=colors.MUTED, parent=self.region)
        dpg.bind_item_font(self.help, toolkit.theme.small)
        self._shown: object = None

    def update(self, box: Box, id: str | None) -> None:
        context, state = self.context, self.context.state
        place(self.region, box)
        width = int(box[2] - box[0] - context.toolkit.px(2 * MARGIN + 8))
        info = state.info(id) if id else None
        report, reason = (
            context.live.snapshot.nodes.get(context.active or ""),
            info.problem if info else "",
        )
        if report and (error := report.error):
            reason = error.reason if error.node == report.id else str(error)
        reason = sentence(reason)
        if (shown := (context.active, state.revision, info, reason, width)) == self._shown:
            return
        self._shown = shown
        fields = self._node_fields(id, info) if id and info else self._graph_fields()
        self.form.show((state.opened, state.prefix, id), fields, width)
        help = node_help(info) if info else plain(state.current.description)
        for item, text in ((self.error, reason), (self.help, help)):
            dpg.configure_item(item, default_value=showable(text), show=bool(text), wrap=width)

    def _graph_fields(self) -> list[Field]:
        state = self.context.state

        def commit(name: str, text: Any) -> None:
            state.apply(replace(state.current, **{name: text}), f"Set {name}")

        names = ("title", "description")
        fields = [Field(n, getattr(state.current, n), partial(commit, n)) for n in names]
        for id, node in sorted(state.current.nodes.items()):
            if slider_of(node) and id not in names and not state.path:
                info = state.info(id)
                fields += [replace(self._input(id, info, p), label=id) for p in info.ports.inputs]
        return fields

    def _node_fields(self, id: str, info: NodeInfo) -> list[Field]:
        if info.type is None:
            return [Field(name, values.brief(value)) for name, value in info.node.params.items()]
        entries = {param.name.partition(".")[0] for param in info.ports.fields}
        params = [param for param in info.type.params.values() if param.name not in entries]
        taken = {param.name for param in params}
        return [
            *(self._input(id, info, p) for p in info.ports.inputs if p.name not in taken),
            *(self._param(id, info, param) for param in [*info.ports.fields, *params]),
        ]

    def _set(self, id: str, socket: Socket, value: object, sliding: bool = False) -> None:
        state = self.context.state
        if id in state.current.nodes:
            edited = edits.set_value(state.current, id, socket, value)
            state.apply(edited, f"Set {socket[-1]}", ("slider", id, socket) if sliding else None)

    def _input(self, id: str, info: NodeInfo, port: Port) -> Field:
        socket = edits.input_socket(info.node, port.name)
        if wire := dict(info.node.wires()).get(socket):
            return Field(port.name, f"← {wire}", help=port.help)
        value = edits.value_at(info.node, socket)
        row = Row(socket, port.name, port, written=value, ends=slider_of(info.node))
        field = Field(
            port.name,
            values.format_value(value),
            lambda text: self._set(id, socket, values.parsed(text)),
            port.help,
            hint="a wire, a number or a list",
        )
        return self._sliding(field, id, row)

    def _param(self, id: str, info: NodeInfo, param: Param) -> Field:
        socket: Socket = ("params", *param.name.split(".", 1))
        label = str(socket[-1]) if socket[-1] not in {p.name for p in info.ports.inputs} else ""
        own = info.type.params if info.type else {}
        label = param.name if not label or (len(socket) > 2 and label in own) else label
        if wire := dict(info.node.wires()).get(socket):
            return Field(label, f"← {wire}", help=param.help)
        value = edits.value_at(info.node, socket)
        default = None if param.default is REQUIRED else param.default
        text = values.format_value(default if value is None else value)

        def commit(typed: str) -> None:
            unset = bool(field.choices) and typed == UNSET
            self._set(id, socket, None if unset else values.parsed(typed, param))

        field = Field(label, "" if default == () and value is None else text, commit, param.help)
        if param.widget in ("code", "file") and not isinstance(value, dict):
            field = replace(field, more=partial(self._open_param, id, param.name))
        if "\n" in text or len(text) > LONGEST_TEXT or (param.names_files and text[:1] == "{"):
            return replace(field, text=values.brief(text), commit=None)
        if param.widget in ("choice", "bool"):
            choices = tuple(map(values.format_value, param.choices or (True, False)))
            field = replace(field, text=text or UNSET, choices=(UNSET,) * param.nullable + choices)
        return self._sliding(field, id, Row(socket, label, None, param, value, ends=param.range))

    def _sliding(self, field: Field, id: str, row: Row) -> Field:
        if (ends := row.ends) is None or not values.is_number(row.value):
            return field
        whole = is_whole(row, self.context.state.current.nodes[id])

        def slide(number: float) -> None:
            self._set(id, row.socket, values.scrubbed(number, 0, whole, ends), True)

        return replace(field, range=ends, number=row.value, slide=slide)


def node_help(info: NodeInfo) -> str:
    if info.type is None:
        return "This node is kept as it is, and saved back whole."
    signature = info.type.signature
    paragraphs = [" ".join(text.split()) for text in signature.description.split("\n\n")]
    parts: list[Port | Param] = [*info.ports.inputs, *signature.params.values()]
    lines = [f"{part.name}: {part.help}" for part in parts if part.help]
    lines += [f"→ {port.name}: {port.help}" for port in info.ports.outputs if port.help]
    blocks = [signature.summary, *paragraphs, "\n".join(lines)]
    return "\n\n".join(plain(block) for block in blocks if block)
