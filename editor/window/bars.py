"""The menus and buttons along the top, and the keys that go with them."""

from collections.abc import Callable, Sequence

import dearpygui.dearpygui as dpg

from ..context import Context
from ..model.geometry import Box
from ..widgets.input import Chord
from ..widgets.style import GAP
from ..widgets.toolkit import place
from .command import Command

MENUS_WIDTH = 364
PASSES_A_FRAME = ("1", "10", "100", "1000")
# The commands that have a button, with its width.
BUTTONS = {
    "Play": 72,
    "Step": 52,
    "Reset": 56,
    "Record…": 84,
    "Present": 68,
    "Fuse": 52,
    "Check": 60,
    "Stop": 68,
}
# Those that a narrow window has only in its menu.
SPARE_BUTTONS = ("Record…", "Present")


class TopBar:
    def __init__(self, context: Context, parent: int, commands: Sequence[Command]) -> None:
        self.context, self.commands, toolkit = context, commands, context.toolkit
        self._chords = [(Chord.parse(key), one) for one in commands for key in one.keys]
        self._menus, self._tools = toolkit.region(parent), toolkit.region(parent)
        dpg.configure_item(self._menus, menubar=True)
        dpg.bind_item_theme(self._menus, toolkit.styles.menus)
        bar = dpg.add_menu_bar(parent=self._menus)
        self.menus: dict[str, int] = {}
        self.items = {one.label: self._menu_item(bar, one) for one in commands}
        self._row = dpg.add_group(horizontal=True, parent=self._tools)
        self.buttons: dict[str, int] = {}
        for label in BUTTONS:
            one = next(one for one in commands if one.label == label)
            if label == "Fuse":
                self._add_passes()
            help = f"{one.help}  ({one.keys[0]})"
            self.buttons[label] = toolkit.button(self._row, label, one.run, help)
        self._shown: object = None

    def _menu_item(self, bar: int, command: Command) -> int:
        if command.menu not in self.menus:
            self.menus[command.menu] = dpg.add_menu(label=command.menu, parent=bar)
        if command.separator:
            dpg.add_separator(parent=self.menus[command.menu])
        return int(
            dpg.add_menu_item(
                label=command.label,
                shortcut=next(iter(command.keys), ""),
                check=command.is_on is not None,
                callback=lambda: command.run(),
                parent=self.menus[command.menu],
            )
        )

    def _add_passes(self) -> None:
        def chosen(_: int, text: str) -> None:
            self.context.client.passes_a_frame = int(text.lstrip("×"))

        choices = [f"×{count}" for count in PASSES_A_FRAME]
        self.passes = dpg.add_combo(
            choices, default_value=choices[0], no_arrow_button=True, callback=chosen,
            parent=self._row,
        )  # fmt: skip
        self.context.toolkit.explain(
            self.passes, "Passes to a step, and to each picture while playing."
        )
        self._space = dpg.add_spacer(parent=self._row)

    @property
    def has_open_menu(self) -> bool:
        return any(map(dpg.is_item_focused, self.menus.values()))

    def pressed(self) -> Callable[[], object] | None:
        """What the key that was just pressed asks for. Keys in the code pane never edit nodes."""
        input = self.context.toolkit.input
        for chord, command in self._chords:
            if input.reader and command.menu in ("Edit", "Node"):
                continue
            if input.pressed(chord, command.repeats) and command.enabled():
                return command.run
        return None

    def update(self, box: Box | None) -> None:
        if box is None:
            self._shown = None
            place(self._menus, None)
            place(self._tools, None)
            return
        toolkit, client, (left, top, right, bottom) = self.context.toolkit, self.context.client, box
        states = [(bool(one.enabled()), bool(one.is_on and one.is_on())) for one in self.commands]
        shown = box, states, bool(client.slow_job), toolkit.theme.scale
        # A menu item ticks itself when it is clicked, whatever its command then does.
        if shown == self._shown and not toolkit.input.down:
            return
        self._shown, middle = shown, left + toolkit.px(MENUS_WIDTH)
        place(self._menus, (left, top, middle, bottom))
        place(self._tools, (middle, top, right, bottom))
        span = sum(toolkit.px(width + GAP) for width in [*BUTTONS.values(), 54, 14])
        has_room = span <= right - middle
        for label in SPARE_BUTTONS:
            dpg.configure_item(self.buttons[label], show=has_room)
            span -= 0 if has_room else toolkit.px(BUTTONS[label] + GAP)
        x = max((left + right - span) / 2 - middle, 0)
        dpg.configure_item(self._row, pos=(int(x), toolkit.px(6)))
        dpg.configure_item(self.passes, width=toolkit.px(54))
        dpg.configure_item(self._space, width=toolkit.px(14))
        for command, (enabled, is_on) in zip(self.commands, states, strict=True):
            dpg.configure_item(self.items[command.label], enabled=enabled, default_value=is_on)
            if button := self.buttons.get(command.label):
                dpg.configure_item(
                    button, enabled=enabled, width=toolkit.px(BUTTONS[command.label])
                )
                dpg.bind_item_theme(button, toolkit.styles.lit if is_on else 0)
        dpg.configure_item(self.buttons["Play"], label="Pause" if client.playing else "▶  Play")
        dpg.configure_item(self.buttons["Record…"], label="●  Record")
        dpg.bind_item_theme(
            self.buttons["Record…"], toolkit.styles.alarm if client.recording else 0
        )
        dpg.configure_item(self.buttons["Stop"], label="■  Stop")
        dpg.bind_item_theme(self.buttons["Stop"], toolkit.styles.alarm if client.slow_job else 0)
