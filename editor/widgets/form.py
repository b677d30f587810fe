"""`FieldForm`: labelled fields that follow the document, and tell why what was typed is refused."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import dearpygui.dearpygui as dpg

from kernelwire.errors import KernelwireError

from .. import colors
from ..engine import Range
from ..model.formatting import sentence, showable
from .style import FIELD, GAP
from .toolkit import Toolkit, set_text


@dataclass(frozen=True)
class Field:
    """A value as text. `commit` takes what was typed or chosen, and raises to refuse it.

    With `slide` there is a slider over `range` too, and with `more` a button. A field with no
    `commit` only shows its text. One that is `checked` or not is a checkbox, and one with `custom`
    has whatever that builds, given the parent and the width, for as long as its `kind` lasts.
    """

    label: str
    text: str
    commit: Callable[[str], None] | None = None
    help: str = ""
    hint: str = ""
    choices: tuple[str, ...] = ()
    invalid: bool = False
    range: Range | None = None
    number: float = 0
    slide: Callable[[float], None] | None = None
    more: Callable[[], None] | None = None
    checked: bool | None = None
    custom: Callable[[int, int], None] | None = None
    kind: str = ""

    @property
    def structure(self) -> object:
        """What cannot change without new widgets."""
        lacks = not self.commit, not self.more, self.checked is None
        return self.label, self.help, self.choices, self.range, self.kind, lacks

    @property
    def is_typed(self) -> bool:
        return not (self.choices or self.custom) and self.checked is None


@dataclass
class Widgets:
    field: Field
    entry: int = 0
    slider: int = 0
    refused: bool = False


@dataclass
class FieldForm:
    """Fields in so many `columns`. `on_release` is called when a slider is let go."""

    toolkit: Toolkit
    parent: int
    columns: int = 1
    on_release: Callable[[], None] = lambda: None
    widgets: dict[str, Widgets] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.item = dpg.add_group(parent=self.parent)
        self.refusal = dpg.add_text(parent=self.parent, color=colors.ERROR, show=False)
        self._built: object = None

    def collect(self) -> None:
        """Commit what was typed into a field that has just been left, and follow the sliders."""
        for widgets in self.widgets.values():
            typed = widgets.field.commit and widgets.field.is_typed
            if typed and dpg.is_item_deactivated_after_edit(widgets.entry):
                self._commit(widgets, dpg.get_value(widgets.entry))
            if widgets.slider and widgets.field.slide and dpg.is_item_edited(widgets.slider):
                widgets.field.slide(dpg.get_value(widgets.slider))
            if widgets.slider and dpg.is_item_deactivated(widgets.slider):
                self.on_release()

    def show(self, subject: object, fields: Sequence[Field], width: float) -> None:
        """Show the fields of `subject`. Widgets last while it and their kinds stay the same."""
        built = subject, [one.structure for one in fields], width, self.toolkit.theme.scale
        if built != self._built:
            self._built = built
            self._build(fields, width)
        for one in fields:
            widgets = self.widgets[one.label]
            widgets.refused &= one.text == widgets.field.text
            widgets.field = one
            self._refresh(widgets)

    def _refresh(self, widgets: Widgets) -> None:
        one, red = widgets.field, widgets.field.invalid or widgets.refused
        if one.custom:
            return
        if one.checked is not None:
            dpg.set_value(widgets.entry, one.checked)
        elif not widgets.refused:
            set_text(widgets.entry, one.text)
        if one.is_typed:
            dpg.configure_item(widgets.entry, hint=showable(one.hint))
        if widgets.slider and not dpg.is_item_active(widgets.slider):
            dpg.set_value(widgets.slider, one.number)
        dpg.bind_item_theme(widgets.entry, self.toolkit.styles.invalid if red else 0)
        dpg.configure_item(self.refusal, show=any(w.refused for w in self.widgets.values()))

    def _commit(self, widgets: Widgets, text: str) -> None:
        try:
            if widgets.field.commit and text != widgets.field.text:
                widgets.field.commit(text)
            widgets.refused = False
        except KernelwireError as error:
            widgets.refused = True
            dpg.set_value(self.refusal, showable(sentence(error.reason)))
        dpg.bind_item_theme(widgets.entry, self.toolkit.styles.invalid if widgets.refused else 0)
        dpg.configure_item(self.refusal, show=any(w.refused for w in self.widgets.values()))

    def _build(self, fields: Sequence[Field], width: float) -> None:
        toolkit, font = self.toolkit, self.toolkit.theme.text
        dpg.delete_item(self.item, children_only=True)
        dpg.configure_item(self.refusal, wrap=int(width), show=False)
        self.widgets, gap, row = {}, toolkit.px(GAP), 0
        share = (width - 2 * gap * (self.columns - 1)) / self.columns
        for index, one in enumerate(fields):
            column = index % self.columns
            row = row if column else dpg.add_group(horizontal=True, parent=self.item)
            above = fields[column :: self.columns]
            longest = max(toolkit.measure(other.label, font)[0] for other in above)
            label_width = min(max(longest, share * 0.26) + gap * 1.5, share * 0.48)
            left = int(column * (share + 2 * gap))
            text = showable(toolkit.elided(one.label, font, label_width - gap))
            label = dpg.add_text(text, color=colors.MUTED, parent=row, indent=left or -1)
            if one.help:
                toolkit.explain(label, one.help)
            controls = dpg.add_group(horizontal=True, parent=row, indent=left + int(label_width))
            self.widgets[one.label] = self._controls(one, controls, int(share - label_width))

    def _controls(self, one: Field, row: int, width: int) -> Widgets:
        toolkit, widgets = self.toolkit, Widgets(one)

        def chosen(_: int, choice: str | bool) -> None:
            self._commit(widgets, str(choice))

        if one.custom:
            one.custom(row, width)
            return widgets
        if one.more:
            width -= toolkit.px(FIELD + GAP + 4)
        if one.range:
            widgets.slider = dpg.add_slider_double(
                min_value=one.range.low,
                max_value=one.range.high,
                width=width - toolkit.px(76 + GAP),
                format="",
                no_input=True,
                parent=row,
            )
            width = toolkit.px(76)
        if one.checked is not None:
            widgets.entry = dpg.add_checkbox(callback=chosen, parent=row)
        elif one.choices:
            widgets.entry = dpg.add_combo(one.choices, width=width, callback=chosen, parent=row)
        else:
            widgets.entry = dpg.add_input_text(
                width=width, auto_select_all=True, readonly=not one.commit, parent=row
            )
        if one.more:
            toolkit.button(
                row,
                "…",
                lambda: widgets.field.more and widgets.field.more(),
                width=toolkit.px(FIELD + 4),
            )
        return widgets
