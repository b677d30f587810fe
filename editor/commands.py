"""Every command. Menus, keys, buttons and the shortcut sheet all come from this table."""

from collections.abc import Callable
from functools import partial
from typing import Any

from .board.libraries import save_as_node
from .board.tidying import Tidying
from .debug.bar import MOVES, Move
from .engine import spell
from .model.formatting import format_bytes
from .panels import templates
from .panels.dock import PAGES
from .saving import save_value, toggle_recording
from .window.command import Command
from .window.shortcuts import ShortcutSheet
from .workbench import Workbench


def commands(window: Workbench) -> list[Command]:
    others = [
        *_file(window),
        *_edit(window),
        *_node(window),
        *_tidy(window),
        *_view(window),
        *_run(window),
        *_debug(window),
    ]
    return [*others, *_help(window, others)]


def _menu(name: str, enabled: Callable[[], object] = lambda: True) -> Callable[..., Command]:
    def command(label: str, run: Callable[[], object], *keys: str, **more: Any) -> Command:
        return Command(name, label, run, keys, **{"enabled": enabled, **more})

    return command


def _switch(owner: object, name: str) -> dict[str, Any]:
    """A command's arguments for turning an attribute on and off."""
    return {
        "run": lambda: setattr(owner, name, not getattr(owner, name)),
        "is_on": lambda: getattr(owner, name),
    }


def _file(window: Workbench) -> list[Command]:
    command, documents = _menu("File"), window.documents
    when_open = _menu("File", lambda: not window.at_start)
    return [
        command("New", documents.new, "Ctrl+N"),
        command("Open…", documents.choose, "Ctrl+O"),
        command("Examples and recent files", window.toggle_start, "Ctrl+Shift+O"),
        when_open("Save", documents.save, "Ctrl+S", separator=True),
        when_open("Save as…", documents.save_as, "Ctrl+Shift+S"),
        when_open("Write outputs", documents.write_outputs, "Ctrl+E", separator=True),
        when_open("Write outputs into…", partial(documents.write_outputs, choosing=True)),
        command(
            "Save the viewer's value…",
            partial(save_value, window.context, window.viewer),
            enabled=lambda: window.viewer.source,
        ),
        command("Quit", window.quit, "Ctrl+Q", separator=True),
    ]


def _edit(window: Workbench) -> list[Command]:
    state, actions = window.context.state, window.canvas.actions
    command = _menu("Edit", lambda: window.shows_canvas)
    chosen = _menu("Edit", lambda: window.shows_canvas and state.has_selection)
    return [
        command("Undo", window.undo, "Ctrl+Z", enabled=lambda: state.undo_label, repeats=True),
        command(
            "Redo", window.redo, "Ctrl+Shift+Z", "Ctrl+Y", enabled=lambda: state.redo_label,
            repeats=True,
        ),
        chosen("Cut", actions.cut, "Ctrl+X", separator=True),
        chosen("Copy", actions.copy, "Ctrl+C"),
        command("Copy as Python", actions.copy_as_python, "Ctrl+Shift+C"),
        command("Paste", actions.paste, "Ctrl+V"),
        chosen("Duplicate", actions.duplicate, "Shift+D", "Ctrl+D"),
        chosen("Delete", actions.delete, "Delete", "X", "Backspace"),
        chosen("Delete and reconnect", actions.dissolve, "Shift+Delete"),
        command("Select all", actions.select_all, "A", "Ctrl+A", separator=True),
        chosen("Select none", actions.select_none, "Alt+A"),
    ]  # fmt: skip


def _node(window: Workbench) -> list[Command]:
    state, actions = window.context.state, window.canvas.actions
    command = _menu("Node", lambda: window.shows_canvas)
    chosen = _menu("Node", lambda: window.shows_canvas and state.selection)
    return [
        command("Add…", actions.palette, "Shift+A", "Tab"),
        command("Add a note", actions.add_note, "N"),
        *(
            command(
                f"New kernel: {name.lower()}", partial(window.new_kernel, name), separator=not index
            )
            for index, name in enumerate(templates.NAMES)
        ),
        chosen("Rename", actions.rename, "F2", separator=True),
        chosen("Bypass", actions.bypass, "M"),
        chosen("Tune", window.inspector.tune, "T"),
        chosen("Group", actions.group, "Ctrl+G", separator=True),
        chosen("Group into a loop", actions.loop, "Ctrl+Shift+G"),
        chosen("Ungroup", actions.ungroup, "Ctrl+Alt+G"),
        chosen("Save as node", partial(save_as_node, window.canvas.board)),
        chosen("Enter", actions.enter, "Enter"),
        command(
            "Leave", window.leave, "Escape", enabled=lambda: state.path or not window.shows_canvas
        ),
    ]


def _tidy(window: Workbench) -> list[Command]:
    state, tidying = window.context.state, Tidying(window.canvas.board)
    command = _menu("Edit", lambda: window.shows_canvas)
    chosen = _menu("Edit", lambda: window.shows_canvas and state.has_selection)
    return [
        command("Find a node…", tidying.find, "Ctrl+F", separator=True),
        command("Arrange", tidying.arrange, "L", separator=True),
        chosen("Align in a row", partial(tidying.align, 0), "Q"),
        chosen("Align in a column", partial(tidying.align, 1), "Shift+Q"),
        chosen("Space evenly", tidying.space_evenly, "Alt+Q"),
        chosen("Put in a new frame", tidying.add_frame, "Ctrl+J", separator=True),
        chosen("Take out of the frame", tidying.leave_frame, "Alt+P"),
    ]


def _view(window: Workbench) -> list[Command]:
    actions, dock, is_open = window.canvas.actions, window.dock, lambda: not window.at_start
    command, always = _menu("View", lambda: window.shows_canvas), _menu("View")

    def page(number: int, name: str) -> Command:
        shown = {"is_on": lambda: dock.page == name, "separator": number == 1}
        return command(
            name,
            partial(dock.toggle, name),
            f"Ctrl+{number}",
            enabled=lambda: window.shows_dock,
            **shown,
        )

    return [
        command("Frame all", actions.frame_all, "Home"),
        command("Frame the selection", actions.frame_selection, "F"),
        command("Zoom in", actions.zoom_in, "Plus", "Shift+Plus", repeats=True),
        command("Zoom out", actions.zoom_out, "Minus", repeats=True),
        command("Minimap", actions.toggle_minimap),
        command("Open on this view", window.keep_view),
        *(page(number, name) for number, name in enumerate(PAGES, 1)),
        Command("View", "Large viewer", keys=("V",), enabled=is_open, separator=True,
                **_switch(window.layout, "viewer_fills")),
        Command("View", "Pin the viewer", keys=("P",), enabled=is_open,
                **_switch(window.viewer, "pinned")),
        Command("View", "Compare with this node", window.viewer.compare_with_this, ("C",),
                enabled=lambda: not window.at_start and window.viewer.mode == "picture",
                is_on=lambda: bool(window.viewer.grading.reference)),
        always("Larger interface", partial(window.rescale, 1), "Ctrl+Plus", "Ctrl+Shift+Plus",
               separator=True),
        always("Smaller interface", partial(window.rescale, -1), "Ctrl+Minus"),
        always("Interface at 100%", partial(window.rescale, 0), "Ctrl+0"),
    ]  # fmt: skip


def _run(window: Workbench) -> list[Command]:
    client, command = window.context.client, _menu("Run", lambda: not window.at_start)

    def record() -> None:
        toggle_recording(window.context, window.viewer, window.documents.name)

    def switch(label: str, name: str, key: str, help: str, separator: bool = False) -> Command:
        own = _switch(client, name)
        return command(label, own.pop("run"), key, help=help, separator=separator, **own)

    return [
        switch("Play", "playing", "Space", "Run pass after pass, each fed by the one before."),
        command("Step", client.step, "Period", help="Go on by one step.", repeats=True),
        command("Reset", client.reset, "Shift+Space", help="Go back to the first pass."),
        command(
            "Record…", record, "F9", is_on=lambda: bool(client.recording), separator=True,
            help="Film the viewer from the first pass, and save the take that repeats it.",
        ),
        command(
            "Present", window.presenter.toggle, "F11", is_on=lambda: window.layout.presenting,
            help="Fill the window with the output and the graph's sliders.",
        ),
        Command("Run", "Sliders in Present", keys=("F10",),
                enabled=lambda: window.layout.presenting,
                **_switch(window.presenter, "shows_sliders")),
        switch("Fuse", "fuse", "Shift+F", "Outline the nodes that would run as one launch.", True),
        switch("Check", "check", "Shift+C", "Catch bad indices, NaN and failed assertions."),
        command("Run again", client.rerun, "F5", "Ctrl+R", separator=True),
        command(
            "Stop", client.stop, "Shift+Escape", help="End a kernel that is taking too long.",
            enabled=lambda: client.slow_job or client.playing,
        ),
    ]  # fmt: skip


def _debug(window: Workbench) -> list[Command]:
    panels, debugger = window.debug, window.debug.debugger
    command = _menu("Debug", lambda: window.shows_dock and panels.is_shown)

    def can_move(move: Move) -> bool:
        return window.shows_dock and panels.is_shown and debugger.can_move(*move.way)

    return [
        command("Debug this kernel", panels.start, "Ctrl+F5",
                enabled=lambda: window.shows_dock and panels.can_start),
        command("Stop debugging", debugger.stop, "Shift+F5", enabled=lambda: debugger.node),
        command("Breakpoint", panels.toggle_breakpoint, "Ctrl+B"),
        *(
            command(move.label, partial(panels.move, *move.way), move.key, repeats=True,
                    enabled=partial(can_move, move), separator=index % 4 == 0)
            for index, move in enumerate([*MOVES[4:], *MOVES[3::-1]])
        ),
    ]  # fmt: skip


def _help(window: Workbench, others: list[Command]) -> list[Command]:
    command, context = _menu("Help"), window.context
    own: list[Command] = [
        command("Shortcuts", lambda: context.dialogs.show(ShortcutSheet([*others, *own])), "F1"),
        command(
            "Help on this node", window.explain_node, "H", enabled=lambda: context.state.active
        ),
        command("This device", lambda: context.dialogs.tell("This device", _device(window))),
    ]
    return own


def _device(window: Workbench) -> str:
    client = window.context.client
    if (limits := client.snapshot.limits) is None:
        return str(client.failure or "It has not answered yet.")
    return (
        f"{limits.name}\n{limits.driver}\n\n"
        f"Local size: at most {spell(limits.local)}, and {limits.threads:,} threads in all\n"
        f"Groups in one dispatch: {spell(limits.groups)}\n"
        f"Shared memory: {format_bytes(limits.shared_bytes)}\n"
        f"Largest buffer: {format_bytes(limits.buffer_bytes)}"
    )
