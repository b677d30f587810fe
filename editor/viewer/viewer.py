"""The viewer panel: which value is shown, how, and asking the worker for it."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

import dearpygui.dearpygui as dpg
import numpy as np

from kernelwire.errors import KernelwireError
from kernelwire.graph import Wire
from kernelwire.kernel import Form

from .. import theme as colors
from ..desk import Desk
from ..dialogs.files import FileDialog
from ..live import engine
from ..live.client import Job
from ..live.engine import Answer, Source
from ..live.looking.colouring import NOT_FINITE
from ..live.looking.kernels import Survey
from ..live.looking.previews import place_field, spell
from ..live.looking.questions import Question
from ..live.looking.strided import Look, field_form, looks
from ..model.rows import slider_of
from ..model.spelling import sentence
from ..thumbnails import Box
from ..widgets.kit import place
from ..widgets.surface import Surface
from ..widgets.tabs import HEIGHT, Tabs
from .charts import HistogramView, PlotView
from .controls import Controls
from .orbit import OrbitView
from .picture import PictureView
from .table import TableView
from .view import Scene, View

FOOTER = 42
TITLES = {look: look.title() for look in get_args(Look)} | {"points": "Orbit"}
ALL_FIELDS = "all fields"


def statistics(whole: Survey, integers: bool) -> str:
    """Of all lanes together."""
    count = whole.count.sum()
    if not count:
        return ""
    means, deviations = np.nan_to_num(whole.mean), np.nan_to_num(whole.deviation)
    with np.errstate(all="ignore"):
        mean = (means * whole.count).sum() / count
        deviation = np.sqrt((whole.count * (deviations**2 + (means - mean) ** 2)).sum() / count)
    low, high = (spell(end, 15 if integers else 5) for end in whole.bounds)
    return f"min {low}   max {high}   mean {spell(mean, 5)}   σ {spell(deviation, 5)}"


class Viewer:
    """It shows the active node, or while `pinned` or with none active, the one that it did."""

    def __init__(self, desk: Desk, parent: int) -> None:
        self.desk, kit = desk, desk.kit
        self.region = kit.region(parent)
        self.tabs, self.controls = Tabs(kit, self.region), Controls(kit, self.region)
        self.views: dict[Look, View] = {
            "picture": PictureView(kit, self.region),
            "plot": PlotView(kit, self.region),
            "points": OrbitView(kit, self.region),
            "table": TableView(kit, self.region),
            "histogram": HistogramView(kit, self.region),
        }
        self._blank, self._bottom = kit.region(self.region), kit.region(self.region)
        self._plain, self._footer = Surface(kit, self._blank), Surface(kit, self._bottom)
        for region in (self._blank, *(view.region for view in self.views.values())):
            dpg.bind_item_theme(region, kit.styles.well)
        self.id: str | None = None
        self.pinned = False
        self.look: Look | None = None
        self.source: Source | None = None
        self.answer: Answer | None = None
        self.footer = ("", "")
        self._chosen: dict[tuple[Look, ...], Look] = {}
        self._asked: object = None
        self._trouble, self._place, self._shape = "", (0, ""), tuple[int, ...]()

    def save_value(self) -> None:
        source, desk = self.source, self.desk
        if source is None:
            return

        def accept(path: Path) -> None:
            def done(warnings: list[str]) -> None:
                desk.messages.say(" ".join([f"Wrote {path}.", *map(sentence, warnings)]))

            desk.live.ask("value", Job(engine.write_value, (source, path), done, label="Writing"))

        name = f"{source.id}.{'png' if self.look == 'picture' else 'npy'}"
        desk.dialogs.show(FileDialog("Save this value", "Save", desk.folder, accept, name=name))

    def update(self, box: Box | None) -> None:
        place(self.region, box)
        if box is None:
            return
        desk, px, controls = self.desk, self.desk.kit.px, self.controls
        width, height = box[2] - box[0], box[3] - box[1]
        wire, live = self._follow(), desk.live
        if live.answer and live.answer.source == self.source:
            self.answer, self._trouble = live.answer, ""
            self._asked = self.source, self.answer.question, live.runs
        live.asked = live.answer = None
        form = desk.live.snapshot.form(desk.state.prefix + wire.node, wire.port) if wire else None
        if self.answer and self.answer.form != form:
            self.answer = None
        seen, offered = self._seen(wire, form), list[Look]()
        if seen and not (self.answer and self.answer.preview):
            offered = looks(seen)
        self.look = look = self._chosen.get(tuple(offered), offered[0]) if offered else None
        title = (self.id or "Viewer", "pinned" * self.pinned)
        names = [TITLES[name] for name in offered]
        if clicked := self.tabs.update(width, names, look and TITLES[look], title):
            self._chosen[tuple(offered)] = offered[names.index(clicked)]
        scene = None
        if seen and look:
            plane = controls.plane(seen, look)
            color_map = controls.colors(seen, plane, look)
            scene = Scene(box, seen, plane, controls.bounds(look), color_map, self.answer)
        else:
            controls.hide()
        body = 0, controls.arrange(px(HEIGHT)), width, height - px(FOOTER)
        for name, view in self.views.items():
            place(view.region, body if name == look else None)
        place(self._blank, None if look else body)
        if scene and look:
            self._ask(self.views[look].update(replace(scene, box=body)))
        else:
            self._draw_plain(body)
        self._draw_footer((0, body[3], width, height), form, seen)

    def _follow(self) -> Wire | None:
        """The output to show. For a node that has none, it is the one wired into it."""
        state, nodes = self.desk.state, self.desk.state.current.nodes
        if (state.opened, state.prefix) != self._place or self.id not in nodes:
            self._place, self.pinned = (state.opened, state.prefix), False
            outputs = state.current.of_type("output")
            paths = {id: str(nodes[id].params.get("path") or "") for id in outputs}
            outputs.sort(key=lambda id: (not paths[id].endswith(".png"), not paths[id]))
            self._show(next(iter(outputs), None))
        follows = state.active not in (None, self.id) and not self.pinned
        # A slider is moved to see what it does elsewhere.
        if follows and not (self.id and slider_of(nodes[str(state.active)])):
            self._show(state.active)
        ports = [port.name for port in state.known(self.id).ports.outputs] if self.id else []
        port, wire = self.controls.choose(self.controls.port, ports), None
        if self.id and port:
            wire = Wire(self.id, port)
        elif self.id:
            wire = next((wire for _, wire in nodes[self.id].wires() if wire.node in nodes), None)
        first = wire and next((port.name for port in state.known(wire.node).ports.outputs), None)
        wire = wire and Wire(wire.node, wire.port or first)
        # First outputs are always kept.
        self.desk.live.looked = wire if wire and wire.port != first else None
        return wire

    def _show(self, id: str | None) -> None:
        self.id = id
        self.controls.forget()

    def _seen(self, wire: Wire | None, form: Form | None) -> Form | None:
        """The form of what is looked at: all of the value, or one field of a table."""
        names, field = list(form.dtype.names or ()) if form else [], None
        if form and names:
            best = place_field(form)
            options = [*dict.fromkeys([best or ALL_FIELDS, ALL_FIELDS, *names])]
            field = self.controls.choose(self.controls.field, options)
        else:
            dpg.hide_item(self.controls.field)
        source = None
        if wire and wire.port and form:
            source = Source(self.desk.state.prefix + wire.node, wire.port, field)
        if source != self.source:
            self.source, self.answer, self._trouble = source, None, ""
        if form is None:
            return None
        # Nodes of one shape are compared at one zoom.
        if form.space != self._shape:
            self._shape = form.space
            for view in self.views.values():
                view.fit()
        if self.answer and self.answer.preview:
            self._ask(self.answer.question)
        return field_form(form, field) if field and field != ALL_FIELDS else form

    def _ask(self, question: Question) -> None:
        live, source = self.desk.live, self.source

        def done(answer: Answer) -> None:
            if answer.source == self.source:
                self.answer, self._trouble = answer, ""

        def failed(error: KernelwireError) -> None:
            self._trouble = sentence(error.reason)

        live.asked = (source, question) if source else None
        if source and not live.failure and (source, question, live.runs) != self._asked:
            self._asked = source, question, live.runs
            live.ask("viewer", Job(engine.ask, (source, question), done, failed, "Looking"))

    def _draw_plain(self, box: Box) -> None:
        surface, preview = self._plain, self.answer and self.answer.preview
        if surface.fresh(box[2] - box[0], box[3] - box[1], preview, self.id):
            if preview:
                pad = self.desk.kit.px(24)
                inner = pad, pad, surface.width - pad, surface.height - pad
                self.desk.kit.thumbnails.draw(
                    preview, surface.item, inner, self.desk.kit.theme.scale
                )
            else:
                surface.notice(
                    "It has no value yet." if self.id else "Select a node to see its value."
                )

    def _draw_footer(self, box: Box, form: Form | None, seen: Form | None) -> None:
        place(self._bottom, box)
        surface, kit, answer = self._footer, self.desk.kit, self.answer
        whole = answer.whole if answer and self.source and self.source.field != ALL_FIELDS else None
        readout = self.views[self.look].readout if self.look else ""
        queue = answer and answer.preview and answer.preview.kind == "queue" and answer.preview
        first = readout or (queue.text if queue else form.describe() if form else "")
        figures = statistics(whole, seen.dtype.kind in "iu") if whole and seen else ""
        self.footer = first, self._trouble or figures
        marks = []
        if whole and whole.not_finite:
            marks.append((f"{whole.not_finite:,} NaN or inf", NOT_FINITE))
        if self.source and self.source.id in self.desk.live.snapshot.stale:
            marks.append(("stale", colors.WARNING))
        if surface.fresh(box[2] - box[0], box[3] - box[1], self.footer, marks):
            pad, font = kit.px(10), kit.theme.small
            right = surface.width - pad * 1.0
            for text, color in marks if not readout else []:
                right -= surface.text((right, kit.px(13)), text, color, font, align="right") + pad
            surface.text((pad, kit.px(13)), first, colors.TEXT, font, width=right - pad)
            room = surface.width - 2 * pad
            surface.text((pad, kit.px(30)), self.footer[1], colors.MUTED, font, width=room)
