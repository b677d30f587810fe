"""The viewer panel: which value is shown, in which mode, and fetching it from the worker.

The value stays on the GPU. In each frame the current view returns a query for the part that is in
view. It is sent when it or the value has changed, and until the answer comes the view draws the one
before.
"""

from dataclasses import replace
from typing import get_args

import dearpygui.dearpygui as dpg

from kernelwire.errors import KernelwireError

from .. import colors
from ..client.queue import WorkerJob
from ..context import Context
from ..engine import Form, OpeningView, Wire
from ..model.formatting import sentence
from ..model.geometry import Box
from ..model.hints import slider_of
from ..model.shaders import is_shadertoy
from ..widgets.tabs import HEIGHT, Tabs
from ..widgets.toolkit import place
from ..worker import jobs
from ..worker.coloring import NOT_FINITE
from ..worker.document import Answer, ValueId
from ..worker.previews import place_field
from ..worker.queries import Orbit, PaintedTile, Query, Tile
from ..worker.strided import ViewMode, field_form, view_modes
from .charts import HistogramView, PlotView
from .controls import Controls
from .footer import Footer, statistics
from .grading import Grading
from .interaction import Interaction
from .orbit import OrbitView
from .picture import PictureView
from .plain import PlainView
from .slices import SlicesView
from .table import TableView
from .view import ValueView, ViewState

FOOTER = 42
TITLES = {mode: mode.title() for mode in get_args(ViewMode)} | {"points": "Orbit"}
ALL_FIELDS = "all fields"
# The nodes whose first output is shown as labels.
LABELLING = ("label", "watershed", "select_regions")


class Viewer:
    """Shows the active node. While `pinned`, or with none active, it stays on the last one."""

    def __init__(self, context: Context, parent: int) -> None:
        self.context, toolkit = context, context.toolkit
        self.region = toolkit.region(parent)
        self.tabs, self.controls = Tabs(toolkit, self.region), Controls(toolkit, self.region)
        self.grading = Grading(context, self.controls)
        self.picture = PictureView(toolkit, self.region)
        self.interaction = Interaction(context, self.picture)
        self.table, self.slices = TableView(toolkit, self.region), SlicesView(toolkit, self.region)
        self.views: dict[ViewMode, ValueView] = {
            "picture": self.picture,
            "plot": PlotView(toolkit, self.region),
            "points": OrbitView(toolkit, self.region),
            "table": self.table,
            "histogram": HistogramView(toolkit, self.region),
        }
        self._all: list[ValueView] = [*self.views.values(), self.slices]
        self._plain, self._footer = PlainView(toolkit, self.region), Footer(toolkit, self.region)
        for region in (self._plain.region, *(view.region for view in self._all)):
            dpg.bind_item_theme(region, toolkit.styles.well)
        self.id: str | None = None
        self.pinned = False
        self.mode: ViewMode | None = None
        self.source: ValueId | None = None
        self.answer: Answer | None = None
        self.footer = ("", "")
        # In Present there is nothing but the value, and the keys are always the graph's.
        self.is_bare = self._has_keys = False
        self._shown: ViewState | None = None
        self._chosen: dict[tuple[ViewMode, ...], ViewMode] = {}
        self._asked: object = None
        # How the graph asks to be shown, until the user turns to another node or mode.
        self._opening = OpeningView()
        self._trouble, self._place, self._shape = "", (0, ""), tuple[int, ...]()

    @property
    def view(self) -> ValueView | None:
        if self.mode == "picture" and self.controls.is_linked:
            return self.slices
        return self.views[self.mode] if self.mode else None

    def compare_with_this(self) -> None:
        """Make the shown node the one that others are compared with, or stop comparing."""
        prefix, grading = self.context.state.prefix, self.grading
        shown = self.source.id.removeprefix(prefix) if self.source else None
        stops = grading.reference == shown or (self.source and self.source.against)
        grading.reference, self.pinned = None if stops else shown, False
        if grading.reference:
            self.context.messages.say(f"Select a node of the same size to compare with {shown}.")

    def current_view(self) -> OpeningView:
        """What is on show, as a graph file can keep it."""
        source, is_picture = self.source, self.mode == "picture"
        zoom, center = self.picture.framing if is_picture else (1.0, (0.5, 0.5))
        is_overlay = self._shown and self._shown.display.comparison == "overlay"
        has_ports = dpg.is_item_shown(self.controls.port)
        return OpeningView(
            node=self.id,
            port=source.port if source and has_ports else None,
            field=source.field if source and source.field != ALL_FIELDS else None,
            look=self.mode,
            zoom=zoom,
            center=center,
            over=self.grading.reference if source and source.against and is_overlay else None,
        )

    @property
    def filmed(self) -> tuple[ValueId, Query] | None:
        """The query for a film's frames: the whole picture, or the points as they are seen."""
        shown, answer = self._shown, self.answer
        if self.source and shown and self.mode == "picture":
            rows, columns, _ = shown.plane.shape(shown.form)
            whole = Tile(shown.plane, (0, rows), (0, columns))
            return replace(self.source, against=None), PaintedTile(whole, shown.display)
        return (answer.source, answer.query) if answer and isinstance(answer.query, Orbit) else None

    @property
    def pointed(self) -> tuple[int, ...] | None:
        """The index of the element under the mouse, in a picture or a table."""
        mouse, place = self.picture.surface.mouse, None
        if self.view is self.picture and mouse:
            place = self.picture.pixel_at(mouse)
        elif self.mode == "table":
            place = self.table.pointed
        is_shown = dpg.is_item_shown(self.region)
        return self._shown.element(*place) if place and self._shown and is_shown else None

    def update(self, box: Box | None) -> None:
        place(self.region, box)
        if box is not None:
            self._update(box)
        region = self.view.region if self.view else self._plain.region
        self.interaction.update(box and region, self.is_bare)

    def _update(self, box: Box) -> None:
        context, px, controls = self.context, self.context.toolkit.px, self.controls
        width, height = box.size
        wire, client = self._follow(), context.client
        if client.answer and client.answer.source == self.source:
            self.answer, self._trouble = client.answer, ""
            self._asked = self.source, self.answer.query, client.runs
        client.asked = client.answer = None
        form = client.snapshot.form(context.state.prefix + wire.node, wire.port) if wire else None
        if self.answer and self.answer.form != form:
            self.answer = None
        seen, offered = self._seen(wire, form), list[ViewMode]()
        if seen and not (self.answer and self.answer.preview):
            offered = view_modes(seen)
        mode = self._chosen.get(tuple(offered), offered[0]) if offered else None
        self.mode = mode = self._opening.look if self._opening.look in offered else mode
        title = (self.id or "Viewer", "pinned" if self.pinned else "")
        names = [TITLES[name] for name in offered]
        dpg.configure_item(self.tabs.surface.item, show=not self.is_bare)
        if clicked := self.tabs.update(width, names, mode and TITLES[mode], title):
            self._chosen[tuple(offered)] = offered[names.index(clicked)]
            self._opening = OpeningView()
        view_state = None
        if seen and mode:
            plane = controls.plane(seen, mode)
            color_map = controls.colors(seen, plane, mode, self._is_labels(wire))
            display = self.grading.display(controls.bounds(mode), color_map)
            plays = client.playing and not (self.source and self.source.against)
            reads_mouse = "mouse" in client.snapshot.reads
            view_state = ViewState(
                box, seen, plane, display, self.answer, plays=plays, reads_mouse=reads_mouse
            )
        else:
            controls.hide()
        body = Box(0, controls.arrange(px(HEIGHT)), width, height - px(FOOTER))
        if self.is_bare:
            body = Box(0, 0, width, height)
            controls.arrange(height)
        self._shown = view_state
        for view in self._all:
            place(view.region, body if view is self.view else None)
        place(self._plain.region, None if mode else body)
        if view_state and self.view:
            self._ask(self.view.update(replace(view_state, box=body)))
        else:
            self._plain.update(body, self.answer.preview if self.answer else None, bool(self.id))
        self._draw_footer(Box.at((0, body.bottom), width, px(FOOTER)), form, seen)
        if self.interaction.has_keys != self._has_keys:
            self._has_keys = self.interaction.has_keys
            if self._has_keys and not self.is_bare:
                context.messages.say("The keys go to the graph, until Escape or a click elsewhere.")

    def _follow(self) -> Wire | None:
        """The output to show. For a node that has none, it is the one wired into it."""
        state, nodes = self.context.state, self.context.state.current.nodes
        if (state.opened, state.prefix) != self._place or self.id not in nodes:
            self.show_first()
        follows = state.active not in (None, self.id) and not (self.pinned or self.is_bare)
        # A slider is moved to see what it does elsewhere.
        if follows and not (self.id and slider_of(nodes[str(state.active)])):
            self._show(state.active)
        ports = [port.name for port in state.info(self.id).ports.outputs] if self.id else []
        port, wire = self.controls.choose(self.controls.port, ports), None
        if self.id and port:
            wire = Wire(self.id, port)
        elif self.id:
            wire = next((wire for _, wire in nodes[self.id].wires() if wire.node in nodes), None)
        first = wire and next((port.name for port in state.info(wire.node).ports.outputs), None)
        wire = wire and Wire(wire.node, wire.port or first)
        # First outputs are always kept.
        self.context.client.viewed = wire if wire and wire.port != first else None
        return wire

    def show_first(self) -> None:
        """Show what the graph asks for, or else the output that is most likely a picture."""
        state, document = self.context.state, self.context.state.current
        if state.opened != self._place[0]:
            self._shape = ()
            self.grading.forget()
        self._place, self.pinned = (state.opened, state.prefix), False
        if (view := document.view).node in document.nodes:
            self._show(view.node)
            self._opening, self.grading.reference = view, view.over
            dpg.set_value(self.controls.port, view.port or "")
            dpg.set_value(self.controls.field, view.field or "")
            return
        outputs = document.of_type("output")
        paths = {id: str(document.nodes[id].params.get("path") or "") for id in outputs}
        outputs.sort(key=lambda id: (not paths[id].endswith(".png"), not paths[id]))
        self._show(next(iter(outputs), None))

    def _show(self, id: str | None) -> None:
        if self._opening.over and self.grading.reference == self._opening.over:
            # The graph asked for it under one node only.
            self.grading.reference = None
        self.id, self._opening = id, OpeningView()
        self.controls.forget()
        state = self.context.state
        node = state.current.nodes.get(id or "")
        if node and node.type == "output":
            id = next((wire.node for _, wire in node.wires()), None)
            node = state.current.nodes.get(id or "")
        if id and node and is_shadertoy(node, state.info(id).ports):
            self.controls.show_as_screen()

    def _is_labels(self, wire: Wire | None) -> bool:
        node = self.context.state.current.nodes.get(wire.node) if wire else None
        if not (wire and node):
            return False
        return node.type in LABELLING or wire.port == "labels" or bool(self._opening.over)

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
            source = ValueId(self.context.state.prefix + wire.node, wire.port, field)
            if self.mode == "picture" and not names:
                against = self.grading.compared(source, form, self._is_labels(wire))
                source = replace(source, against=against)
        if source != self.source:
            self.source, self.answer, self._trouble = source, None, ""
        if form is None:
            return None
        # Nodes of one shape are compared at one zoom.
        if form.space != self._shape:
            self._shape = form.space
            for view in self._all:
                view.fit()
            self.picture.fit(self._opening.zoom, self._opening.center)
        if self.answer and self.answer.preview:
            self._ask(self.answer.query)
        return field_form(form, field) if field and field != ALL_FIELDS else form

    def _ask(self, query: Query) -> None:
        client, source = self.context.client, self.source

        def done(answer: Answer) -> None:
            if answer.source == self.source:
                self.answer, self._trouble = answer, ""

        def failed(error: KernelwireError) -> None:
            self._trouble = sentence(error.reason)

        client.asked = (source, query) if source else None
        # Each frame of a playing graph answers it anyway.
        is_needed = not (client.failure or client.playback)
        if source and is_needed and (source, query, client.runs) != self._asked:
            self._asked = source, query, client.runs
            client.ask("viewer", WorkerJob(jobs.ask, (source, query), done, failed, "Looking"))

    def _draw_footer(self, box: Box, form: Form | None, seen: Form | None) -> None:
        answer = self.answer
        stats = answer.stats if answer and self.source and self.source.field != ALL_FIELDS else None
        readout = self.view.readout if self.view else ""
        queue = answer and answer.preview and answer.preview.kind == "queue" and answer.preview
        first = readout or (queue.text if queue else form.describe() if form else "")
        figures = statistics(stats, seen.dtype.kind in "iu") if stats and seen else ""
        remark = self.picture.remark if self.view is self.picture else ""
        self.footer = first, self._trouble or remark or figures
        marks = []
        if stats and stats.not_finite:
            marks.append((f"{stats.not_finite:,} NaN or inf", NOT_FINITE))
        if self.interaction.has_keys:
            marks.append(("keys", colors.ACCENT))
        if self.source and self.source.id in self.context.client.snapshot.stale:
            marks.append(("stale", colors.WARNING))
        self._footer.update(box, self.footer, [] if readout else marks)
