"""The inspector's Parameters page: a node's values with their help, or the graph's sliders."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import dearpygui.dearpygui as dpg

from kernelwire.graph.document import Socket
from kernelwire.kernel import Param, Port
from kernelwire.kernel.signature import REQUIRED

from .. import theme as colors
from ..desk import Desk
from ..dialogs.files import FileDialog
from ..model import edits, values
from ..model.ports import Known
from ..model.rows import Row, is_whole, slider_of
from ..model.spelling import plain, sentence, showable
from ..storage.places import file_name
from ..thumbnails import Box
from ..widgets.form import Field, Form
from ..widgets.kit import place
from ..window.style import MARGIN

UNSET = "default"
# A longer text is edited as code, or in the file.
LONGEST_TEXT = 2000


def choose_file(desk: Desk, id: str, name: str) -> None:
    """Ask for the file that a parameter names."""
    state = desk.state

    def accept(path: Path) -> None:
        edited = edits.set_param(state.current, id, name, file_name(state.current, path))
        state.apply(edited, f"Set {name}")

    desk.dialogs.show(FileDialog(f"The {name} of {id}", "Open", desk.folder, accept))


class ParametersPage:
    def __init__(self, desk: Desk, parent: int, open_param: Callable[[str, str], None]) -> None:
        self.desk, self._open_param, kit = desk, open_param, desk.kit
        self.region = kit.region(parent, padded=True, scrolls=True)
        self.error = dpg.add_text(color=colors.ERROR, parent=self.region)
        self.form = Form(kit, self.region, on_release=desk.state.end_gesture)
        dpg.add_spacer(height=2, parent=self.region)
        self.help = dpg.add_text(color=colors.MUTED, parent=self.region)
        dpg.bind_item_font(self.help, kit.theme.small)
        self._shown: object = None

    def update(self, box: Box, id: str | None) -> None:
        desk, state = self.desk, self.desk.state
        place(self.region, box)
        width = int(box[2] - box[0] - desk.kit.px(2 * MARGIN + 8))
        known = state.known(id) if id else None
        report, reason = (
            desk.live.snapshot.nodes.get(desk.active or ""),
            known.problem if known else "",
        )
        if report and (error := report.error):
            reason = error.reason if error.node == report.id else str(error)
        reason = sentence(reason)
        if (shown := (desk.active, state.revision, known, reason, width)) == self._shown:
            return
        self._shown = shown
        fields = self._node_fields(id, known) if id and known else self._graph_fields()
        self.form.show((state.opened, state.prefix, id), fields, width)
        help = node_help(known) if known else plain(state.current.description)
        for item, text in ((self.error, reason), (self.help, help)):
            dpg.configure_item(item, default_value=showable(text), show=bool(text), wrap=width)

    def _graph_fields(self) -> list[Field]:
        state = self.desk.state

        def commit(name: str, text: Any) -> None:
            state.apply(replace(state.current, **{name: text}), f"Set {name}")

        names = ("title", "description")
        fields = [Field(n, getattr(state.current, n), partial(commit, n)) for n in names]
        for id, node in sorted(state.current.nodes.items()):
            if slider_of(node) and id not in names and not state.path:
                known = state.known(id)
                fields += [replace(self._input(id, known, p), label=id) for p in known.ports.inputs]
        return fields

    def _node_fields(self, id: str, known: Known) -> list[Field]:
        if known.type is None:
            return [Field(name, values.brief(value)) for name, value in known.node.params.items()]
        entries = {param.name.partition(".")[0] for param in known.ports.fields}
        params = [param for param in known.type.params.values() if param.name not in entries]
        taken = {param.name for param in params}
        return [
            *(self._input(id, known, p) for p in known.ports.inputs if p.name not in taken),
            *(self._param(id, known, param) for param in [*known.ports.fields, *params]),
        ]

    def _set(self, id: str, socket: Socket, value: object, sliding: bool = False) -> None:
        state = self.desk.state
        if id in state.current.nodes:
            edited = edits.set_value(state.current, id, socket, value)
            state.apply(edited, f"Set {socket[-1]}", ("slider", id, socket) if sliding else None)

    def _input(self, id: str, known: Known, port: Port) -> Field:
        socket = edits.input_socket(known.node, port.name)
        if wire := dict(known.node.wires()).get(socket):
            return Field(port.name, f"← {wire}", help=port.help)
        value = edits.value_at(known.node, socket)
        row = Row(socket, port.name, port, written=value, ends=slider_of(known.node))
        field = Field(
            port.name,
            values.spell(value),
            lambda text: self._set(id, socket, values.parsed(text)),
            port.help,
            hint="a wire, a number or a list",
        )
        return self._sliding(field, id, row)

    def _param(self, id: str, known: Known, param: Param) -> Field:
        socket: Socket = ("params", *param.name.split(".", 1))
        label = str(socket[-1]) if socket[-1] not in {p.name for p in known.ports.inputs} else ""
        own = known.type.params if known.type else {}
        label = param.name if not label or (len(socket) > 2 and label in own) else label
        if wire := dict(known.node.wires()).get(socket):
            return Field(label, f"← {wire}", help=param.help)
        value = edits.value_at(known.node, socket)
        default = None if param.default is REQUIRED else param.default
        text = values.spell(default if value is None else value)

        def commit(typed: str) -> None:
            unset = bool(field.choices) and typed == UNSET
            self._set(id, socket, None if unset else values.parsed(typed, param))

        field = Field(label, "" if default == () and value is None else text, commit, param.help)
        if param.widget in ("code", "file") and not isinstance(value, dict):
            field = replace(field, more=partial(self._open_param, id, param.name))
        if "\n" in text or len(text) > LONGEST_TEXT or (param.names_files and text[:1] == "{"):
            return replace(field, text=values.brief(text), commit=None)
        if param.widget in ("choice", "bool"):
            choices = tuple(map(values.spell, param.choices or (True, False)))
            field = replace(field, text=text or UNSET, choices=(UNSET,) * param.nullable + choices)
        return self._sliding(field, id, Row(socket, label, None, param, value, ends=param.range))

    def _sliding(self, field: Field, id: str, row: Row) -> Field:
        if (ends := row.ends) is None or not values.is_number(row.value):
            return field
        whole = is_whole(row, self.desk.state.current.nodes[id])

        def slide(number: float) -> None:
            self._set(id, row.socket, values.scrubbed(number, 0, whole, ends), True)

        return replace(field, range=ends, number=row.value, slide=slide)


def node_help(known: Known) -> str:
    if known.type is None:
        return "This node is kept as it is, and saved back whole."
    signature = known.type.signature
    paragraphs = [" ".join(text.split()) for text in signature.description.split("\n\n")]
    parts: list[Port | Param] = [*known.ports.inputs, *signature.params.values()]
    lines = [f"{part.name}: {part.help}" for part in parts if part.help]
    lines += [f"→ {port.name}: {port.help}" for port in known.ports.outputs if port.help]
    blocks = [signature.summary, *paragraphs, "\n".join(lines)]
    return "\n\n".join(plain(block) for block in blocks if block)
