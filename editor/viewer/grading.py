"""The viewer's row of controls for pictures: exposure, linear or sRGB, and comparing."""

import dearpygui.dearpygui as dpg

from ..context import Context
from ..engine import Form
from ..worker.display import Comparison, Display
from ..worker.document import ValueId
from ..worker.strided import as_seen
from .controls import Controls

NO_COMPARISON = "compare…"
MOST_STOPS = 20


class Grading:
    """Its settings stay while other nodes are shown. `reference` is the node to compare with."""

    def __init__(self, context: Context, controls: Controls) -> None:
        self._context, self._controls, row = context, controls, controls.grading_row
        self.exposure = dpg.add_drag_float(
            format="%+.1f EV",
            speed=0.02,
            min_value=-MOST_STOPS,
            max_value=MOST_STOPS,
            clamped=True,
            parent=row,
        )
        self.transfer, self.against, self.comparison = (dpg.add_combo(parent=row) for _ in range(3))
        dpg.set_item_callback(self.against, self._on_reference)
        explain = context.toolkit.explain
        explain(self.exposure, "Exposure, in stops. Drag it, or double-click to type.")
        explain(self.transfer, "What the values are. Linear light is encoded for the screen.")
        explain(self.against, "Another node of the same size, for a wipe, a difference or labels.")
        self.reference: str | None = None
        self._forms: dict[str, Form] = {}
        self._comparisons: list[Comparison] = []
        self._candidates: tuple[object, dict[str, ValueId]] = None, {}

    def _on_reference(self, _: int, chosen: str) -> None:
        self.reference = None if chosen == NO_COMPARISON else chosen

    def forget(self) -> None:
        """Start afresh, for another graph."""
        self.reference = None
        dpg.set_value(self.exposure, 0)
        dpg.set_value(self.transfer, "")

    def compared(self, shown: ValueId, form: Form, is_labels: bool) -> ValueId | None:
        """Offer the nodes that the shown value can be compared with, and give the chosen one."""
        state, snapshot = self._context.state, self._context.client.snapshot
        # Shapes seldom change while the graph plays, and snapshots come all the time.
        run = self._context.client.playback or (snapshot, state.meaning)
        if self._candidates[0] != (key := (run, state.prefix, shown, form)):
            found, space = {}, as_seen(form).space
            for id in sorted(state.current.nodes):
                report = snapshot.nodes.get(state.prefix + id)
                for port, other in list(report.outputs.items())[:1] if report else []:
                    value = ValueId(state.prefix + id, port)
                    if value != shown and not other.dtype.names and as_seen(other).space == space:
                        found[id], self._forms[id] = value, other
            self._candidates = key, found
        candidates = self._candidates[1]
        dpg.set_value(self.against, self.reference or "")
        chosen = self._controls.choose(self.against, [NO_COMPARISON, *candidates], most=62)
        dpg.configure_item(self.comparison, show=chosen in candidates)
        forms = [form, self._forms[chosen]] if chosen in candidates else []
        offered: list[Comparison] = ["wipe", "difference"]
        if any(one.dtype.kind in "biu" and not as_seen(one).channels for one in forms):
            offered.insert(0 if is_labels else 2, "overlay")
        if offered[:1] != self._comparisons[:1]:
            dpg.set_value(self.comparison, offered[0])
        self._comparisons = offered
        return candidates.get(chosen)

    def display(self, bounds: tuple[float, float] | None, color_map: str | None) -> Display:
        controls = self._controls
        dpg.configure_item(self.exposure, width=self._context.toolkit.px(64))
        compares = dpg.is_item_shown(self.comparison)
        chosen = controls.choose(self.comparison, self._comparisons, most=56) if compares else ""
        return Display(
            bounds,
            color_map,
            exposure=round(dpg.get_value(self.exposure), 2),
            linear=controls.choose(self.transfer, ["sRGB", "linear"], most=34) == "linear",
            alpha=controls.shows_alpha,
            comparison=next((each for each in self._comparisons if each == chosen), "wipe"),
        )
