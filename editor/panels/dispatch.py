"""The inspector's Dispatch page: the setting, the launches, and what they cover."""

from collections.abc import Callable, Mapping
from typing import Any

import dearpygui.dearpygui as dpg

from kernelwire.errors import DispatchError, GraphError

from .. import colors
from ..context import Context
from ..model import dispatch, edits
from ..model.formatting import sentence, showable
from ..model.geometry import Box
from ..widgets.form import Field, FieldForm
from ..widgets.listing import ROW, Listing
from ..widgets.style import FIELD, GAP, MARGIN, SCROLLBAR
from ..widgets.toolkit import place
from .launches import COLUMNS, MOST_LAUNCHES, CoverageView, launch_row

_MODES = "\n".join(f"{mode}: {help}" for mode, help in dispatch.MODE_HELP.items())
LEAST_DRAWING = 130


class DispatchPage:
    def __init__(self, context: Context, parent: int) -> None:
        self.context, toolkit = context, context.toolkit
        self.region = toolkit.region(parent, scrolls=True)
        self._top = toolkit.region(self.region, padded=True)
        self.form = FieldForm(toolkit, self._top, columns=2)
        self.reason = dpg.add_text(color=colors.ERROR, parent=self._top)
        self.listing = Listing(toolkit, self.region, COLUMNS, small=True)
        self.coverage = CoverageView(context, self.region)
        self._chosen, self._shown = ("", 0), object()

    def update(self, box: Box, id: str) -> None:
        context, px = self.context, self.context.toolkit.px
        place(self.region, box)
        snapshot, own = context.client.snapshot, context.state.prefix + id
        launches = snapshot.launches(own)[:MOST_LAUNCHES]
        width, height = box.size
        if dpg.get_y_scroll_max(self.region) > 0:
            width -= px(SCROLLBAR)
        if (shown := (own, context.state.revision, snapshot, width)) != self._shown:
            self._shown = shown
            self._show_setting(id, width - 2 * px(MARGIN))
            self._rows = [launch_row(index, one, own) for index, one in enumerate(launches)]
        lines = (len(self.form.widgets) + 1) // 2
        remarks = [item for item in (self.form.refusal, self.reason) if dpg.is_item_shown(item)]
        top = px(8) + lines * px(FIELD + GAP)
        top += sum(dpg.get_item_rect_size(item)[1] + px(GAP) for item in remarks)
        place(self._top, (0, 0, width, top))
        index = min(self._chosen[1] if self._chosen[0] == own else 0, len(launches) - 1)
        fitting = max((height - top - px(LEAST_DRAWING)) // px(ROW) - 1, 1)
        middle = top + (min(len(launches), fitting, 6) + 1) * px(ROW)
        empty = "It launches nothing of its own."
        if row := self.listing.update(Box(0, top, width, middle), self._rows, index, empty):
            self._chosen = own, self._rows.index(row)
        bottom = max(height, middle + px(LEAST_DRAWING - 30))
        place(self.coverage.region, (0, middle, width, bottom) if launches else None)
        if launches:
            self.coverage.update(width, bottom - middle, launches[index])

    def _show_setting(self, id: str, width: float) -> None:
        state, snapshot = self.context.state, self.context.client.snapshot
        own, setting = state.prefix + id, state.current.nodes[id].dispatch or {}
        launch = next((one for one in snapshot.launches(own) if one.node == own), None)
        error, mode = snapshot.errors.get(own), str(setting.get("mode", "auto"))
        reason = dispatch.problem(setting, snapshot.limits)
        reason = reason or (error.reason if isinstance(error, DispatchError) else "")
        dpg.configure_item(
            self.reason,
            default_value=showable(sentence(reason)),
            show=bool(reason),
            wrap=int(width),
        )

        def field(
            label: str, key: str, changed: Callable[[str], Mapping[str, Any]], help: str
        ) -> Field:
            def commit(text: str) -> None:
                if id in state.current.nodes:
                    state.apply(
                        edits.set_dispatch(state.current, id, changed(text)), f"Set {label}"
                    )

            value, ran = setting.get(key), getattr(launch, key, "")
            return Field(
                label,
                mode if key == "mode" else dispatch.format_sizes(value, for_typing=True),
                commit,
                help,
                hint=dispatch.format_sizes(ran, for_typing=True),
                choices=dispatch.MODES if key == "mode" else (),
                invalid=bool(reason) and key in _blamed(reason, setting),
            )

        def other(key: str, read: Callable[[str], Any]) -> Callable[[str], Mapping[str, Any]]:
            return lambda text: {**setting, key: read(text) if text.strip() else None}

        fields = [
            field("mode", "mode", lambda text: dispatch.with_mode(setting, text, launch), _MODES),
            field("local", "local", other("local", dispatch.parse_sizes), self._local_help()),
            field(
                "groups", "groups", lambda text: dispatch.with_groups(setting, text, launch),
                "Numbers, or expressions such as ceil_div(n, local_x).",
            ),
            field(
                "per thread", "per_thread", other("per_thread", _count),
                "Elements in a row that each thread takes.",
            ),
        ]  # fmt: skip
        if mode not in ("auto", "manual", "indirect"):
            help = "The port whose buffer is measured. By default, the first output."
            fields.append(field("of", "of", other("of", str.strip), help))
        if mode == "cover":
            sizes = other("size", lambda text: dispatch.parse_sizes(text, least=0))
            fields.append(field("size", "size", sizes, "What to cover, in place of the grid."))
        # The launches of a subgraph or a loop are those of the nodes inside.
        self.form.show(own, fields if launch or setting else [], width)

    def _local_help(self) -> str:
        limits = self.context.client.snapshot.limits
        most = f" This device allows {limits.threads:,} in all." if limits else ""
        return f"The threads of one workgroup, such as 256 or 16×16.{most}"


def _blamed(reason: str, setting: Mapping[str, Any]) -> set[str]:
    """The keys of the dispatch setting that an error's reason mentions."""
    named = {key for key in setting if key in reason.replace("`", "").split()[:4]}
    return named or {"groups" if "groups" in setting else "mode"}


def _count(text: str) -> int:
    if not text.strip().isdecimal():
        raise GraphError("give a whole number.")
    return dispatch.parse_sizes(text)[0]
