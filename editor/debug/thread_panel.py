"""`ThreadPanel`: the finding that is being looked into, the open calls, and the variables."""

from collections.abc import Callable
from functools import partial

import dearpygui.dearpygui as dpg

from .. import colors
from ..model.formatting import plain, sentence, showable
from ..model.geometry import Box
from ..widgets.listing import Cell, Column, Listing, ListRow
from ..widgets.style import FIELD, GAP, MARGIN
from ..widgets.toolkit import Toolkit, place
from . import variables
from .debugger import Debugger, Watch, spell_thread
from .stepping import Line, Stepper

COLUMNS = Column(width=132), Column()


class ThreadPanel:
    """A row's key is what a click on it does. `notice` is the text above the rows."""

    def __init__(self, toolkit: Toolkit, parent: int, debugger: Debugger) -> None:
        self.toolkit, self.debugger, self.region = toolkit, debugger, toolkit.region(parent)
        self.passes = dpg.add_slider_int(
            min_value=1,
            clamped=True,
            callback=lambda _, number: debugger.turn_to_pass(number - 1),
            parent=self.region,
        )
        self._notice = dpg.add_text(parent=self.region)
        dpg.bind_item_font(self._notice, toolkit.theme.small)
        self.listing = Listing(toolkit, self.region, COLUMNS, small=True)
        self.notice = ""
        self._unfolded: frozenset[str] = frozenset()
        self._rows: list[ListRow] = []
        self._actions: dict[object, Callable[[], object]] = {}
        self._shown: object = None

    @property
    def pointed(self) -> str | None:
        """The path of the variable under the mouse."""
        row = self.listing.hovered
        return row.key if row and isinstance(row.key, str) else None

    def update(self, box: Box) -> None:
        debugger, px, stepper = self.debugger, self.toolkit.px, self.debugger.stepper
        place(self.region, box)
        width, finding, trace = box.width, debugger.finding, debugger.trace
        remarks = [finding.reason] if finding else []
        remarks += trace.notes if trace else ()
        self.notice = debugger.trouble or "\n".join(plain(sentence(one)) for one in remarks)
        top = self._offer_passes()
        dpg.configure_item(
            self._notice,
            default_value=showable(self.notice),
            color=colors.ERROR if debugger.trouble else colors.WARNING,
            pos=(px(MARGIN), top + px(4)),
            wrap=int(width - 2 * px(MARGIN)),
            show=bool(self.notice),
        )
        top += dpg.get_item_rect_size(self._notice)[1] + px(14) if self.notice else 0
        if (shown := (stepper, stepper and stepper.index, finding, self._unfolded)) != self._shown:
            self._shown, self._rows, self._actions = shown, [], {}
            self._list_accesses()
            if stepper:
                self._list_calls(stepper)
                self._list_variables(stepper)
        empty = "No variables yet." if stepper else "" if self.notice else "Tracing…"
        body = Box(0, min(top, box.height / 2), width, box.height)
        if row := self.listing.update(body, self._rows, debugger.access, empty):
            self._actions[row.key]()

    def _offer_passes(self) -> int:
        """Show the slider if the kernel runs in a loop, and give the height that it takes."""
        trace, px = self.debugger.trace, self.toolkit.px
        count = trace.iterations if trace else 1
        dpg.configure_item(
            self.passes, show=count > 1, pos=(px(MARGIN), px(GAP)), width=-px(MARGIN)
        )
        if trace and not dpg.is_item_active(self.passes):
            dpg.configure_item(self.passes, max_value=count, format=f"pass %d of {count:,}")
            wanted = self.debugger.iteration
            dpg.set_value(self.passes, (trace.iteration if wanted is None else wanted) + 1)
        return px(FIELD + 2 * GAP) if count > 1 else 0

    def _add(self, key: object, cells: tuple[Cell, Cell], run: Callable[[], object]) -> None:
        self._rows.append(ListRow(key, cells, cells[1].text if len(cells[1].text) > 36 else ""))
        self._actions[key] = run

    def _list_accesses(self) -> None:
        finding = self.debugger.finding
        if finding is None or len(finding.accesses) < 2:
            return
        for which, access in enumerate(finding.accesses):
            what = (
                f"{'writes' if access.is_write else 'reads'} on {Line.of(access.file, access.line)}"
            )
            cells = Cell(spell_thread(access.thread)), Cell(what, colors.WARNING)
            self._add(access, cells, partial(self.debugger.open_finding, finding, which))

    def _list_calls(self, stepper: Stepper) -> None:
        for index in stepper.callers():
            where = f"{stepper.steps[index].function}, {stepper.lines[index]}"
            cells = Cell("called from", colors.FAINT), Cell(where, colors.ACCENT)
            self._add(index, cells, partial(stepper.go_to, index))

    def _list_variables(self, stepper: Stepper) -> None:
        for number, access in enumerate(stepper.step.accesses):
            value = "" if access.value is None else variables.spelled(access.value, 6)
            verb = "writes" if access.is_write else "reads"
            text = f"{access.name} = {value}" if value else access.name
            cell = Cell(text, colors.GOOD if access.is_write else colors.TEXT)
            if not access.inside:
                cell = Cell(f"{access.name}, out of range", colors.ERROR)
            self._add(("memory", number), (Cell(verb, colors.FAINT), cell), lambda: None)
        for one in variables.tree(stepper.step, self._unfolded):
            arrow = "" if not one.has_parts else "▼ " if one.path in self._unfolded else "▶ "
            name = Cell("    " * one.depth + arrow + one.label, colors.MUTED)
            cell = Cell(one.text, colors.GOOD if one.is_changed else colors.TEXT)
            show = partial(self.debugger.show, Watch(stepper.line, one.path))
            self._add(one.path, (name, cell), partial(self._fold, one.path) if arrow else show)

    def _fold(self, path: str) -> None:
        self._unfolded ^= {path}
