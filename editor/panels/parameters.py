"""The inspector's Parameters page: a node's values with their help, or the graph's sliders."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import dearpygui.dearpygui as dpg

from .. import colors
from ..board import controls
from ..board.fields import activate, add_define, toggled
from ..canvas import Canvas
from ..context import Context
from ..dialogs.files import FileDialog
from ..engine import Param, Port
from ..model import edits, values
from ..model.formatting import plain, sentence, showable
from ..model.geometry import Box
from ..model.hints import input_hints, interpolation_of
from ..model.ports import NodeInfo
from ..scene.rows import Row, in_use, rows_of
from ..storage.places import file_name
from ..widgets.form import Field, FieldForm
from ..widgets.style import MARGIN
from ..widgets.toolkit import place
from .control import ControlView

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
    beside_canvas = True

    def __init__(self, context: Context, parent: int, canvas: Canvas) -> None:
        self.context, self._canvas, toolkit = context, canvas, context.toolkit
        self.controls: dict[str, ControlView] = {}
        self._drawn: dict[str, tuple[str, Row]] = {}
        self.region = toolkit.region(parent, padded=True, scrolls=True)
        self.error = dpg.add_text(color=colors.ERROR, parent=self.region)
        self.form = FieldForm(toolkit, self.region, on_release=context.state.end_gesture)
        dpg.add_spacer(height=2, parent=self.region)
        self.help = dpg.add_text(color=colors.MUTED, parent=self.region)
        dpg.bind_item_font(self.help, toolkit.theme.small)
        self._shown: object = None
        self._subject: object = None

    def update(self, box: Box, id: str | None) -> None:
        context, state = self.context, self.context.state
        place(self.region, box)
        if self._subject == (subject := (state.opened, state.prefix, id)):
            for control in self.controls.values():
                control.follow_mouse()
        width = int(box.width - context.toolkit.px(2 * MARGIN + 8))
        info = state.info(id) if id else None
        report = context.client.snapshot.nodes.get(context.active or "")
        reason = info.problem if info else ""
        if report and (error := report.error):
            reason = error.reason if error.node == report.id else str(error)
        reason = sentence(reason)
        if (shown := (context.active, state.revision, info, reason, width)) == self._shown:
            return
        self._shown, self._drawn = shown, {}
        fields = self._node_fields(id, info) if id and info else self._graph_fields()
        self._subject = subject
        self.form.show(subject, fields, width)
        self.controls = {label: self.controls[label] for label in self._drawn}
        for label, (own, row) in self._drawn.items():
            self.controls[label].show(own, row, interpolation_of(state.current.nodes[own]))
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
            hints = input_hints(node)
            has_control = hints.ends or hints.options or hints.control
            if has_control and id not in names and not state.path:
                fields.append(self._field(id, rows_of(state.info(id))[0], id))
        return fields

    def _node_fields(self, id: str, info: NodeInfo) -> list[Field]:
        if info.type is None:
            return [Field(name, values.brief(value)) for name, value in info.node.params.items()]
        rows, common = in_use(info, rows_of(info)), info.type.params
        # What is particular to this node comes before the parameters that all of its type have.
        rows.sort(key=lambda row: row.name in common and not row.port)
        fields: dict[str, Field] = {}
        for row in rows:
            label = edits.fresh_id(row.label, fields)
            fields[label] = self._field(id, row, label)
        return list(fields.values())

    def _field(self, id: str, row: Row, label: str) -> Field:
        board, text = self._canvas.board, values.format_value(row.value)

        def write(value: object, gesture: Hashable | None = None) -> None:
            if id in board.document.nodes:
                controls.set_row(board, id, row, value, gesture)

        field = Field(label, text, lambda typed: write(controls.typed(row, typed)), row.help)
        if row.wire:
            return replace(field, text=f"← {row.wire}", commit=None)
        if row.is_drawn:
            self._drawn[label] = id, row
            return replace(field, custom=partial(self._add_control, label), kind=row.widget)
        if row.widget == "bool":
            return replace(field, checked=bool(row.value), commit=lambda _: write(toggled(row)))
        if row.widget == "choice":
            options = {showable(label): value for label, value in row.hints.options}
            return replace(
                field, text=row.chosen, choices=tuple(options), commit=lambda it: write(options[it])
            )
        if row.widget == "define":
            return replace(field, text="", hint="NAME = 1", commit=partial(add_define, board, id))
        if row.widget == "elsewhere" or (row.is_formula and not row.inner):
            field = replace(field, more=partial(self._open, id, row))
        if row.widget == "elsewhere" and isinstance(row.value, dict):
            return replace(field, text="in place", commit=None)
        if "\n" in text or len(text) > LONGEST_TEXT:
            return replace(field, text=values.brief(text), commit=None)
        if (ends := row.hints.ends) and values.is_number(row.value):

            def slide(number: float) -> None:
                write(values.scrubbed(number, 0, row.is_whole, ends), ("slider", id, row.socket))

            return replace(field, range=ends, number=row.value, slide=slide)
        hint = "a wire, a number or a list" if row.port else ""
        return replace(field, text="" if row.value == [] else text, hint=hint)

    def _add_control(self, label: str, parent: int, width: int) -> None:
        toolkit, canvas = self.context.toolkit, self._canvas
        self.controls[label] = ControlView(toolkit, canvas, parent, width, self.beside_canvas)

    def _open(self, id: str, row: Row) -> None:
        board = self._canvas.board
        if row.is_formula:
            board.window.open(id, row.name)
        else:
            activate(board, id, row, Box.at((board.view.size[0], board.view.size[1] / 2), 0, 0))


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
