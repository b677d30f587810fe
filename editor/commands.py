"""Every command. Menus, keys, buttons and the shortcut sheet all come from this table."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from kernelwire.kernel.dispatch import spell

from .dialogs.sheet import Sheet
from .model.spelling import spell_bytes
from .panels import templates
from .panels.dock import PAGES
from .window.command import Command

if TYPE_CHECKING:
    from .app import App


def commands(app: "App") -> list[Command]:
    return [*_file(app), *_edit(app), *_node(app), *_view(app), *_run(app), *_help(app)]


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


def _file(app: "App") -> list[Command]:
    command, documents = _menu("File"), app.documents
    when_open = _menu("File", lambda: not app.at_start)
    return [
        command("New", documents.new, "Ctrl+N"),
        command("Open…", documents.choose, "Ctrl+O"),
        command("Examples and recent files", app.toggle_start, "Ctrl+Shift+O"),
        when_open("Save", documents.save, "Ctrl+S", parts=True),
        when_open("Save as…", documents.save_as, "Ctrl+Shift+S"),
        when_open("Write outputs", documents.write_outputs, "Ctrl+E", parts=True),
        when_open("Write outputs into…", partial(documents.write_outputs, choosing=True)),
        command(
            "Save the viewer's value…", app.viewer.save_value, enabled=lambda: app.viewer.source
        ),
        command("Quit", app.quit, "Ctrl+Q", parts=True),
    ]


def _edit(app: "App") -> list[Command]:
    state, actions = app.desk.state, app.canvas.actions
    command = _menu("Edit", lambda: app.shows_canvas)
    chosen = _menu("Edit", lambda: app.shows_canvas and (state.selection or state.selected_notes))
    return [
        command("Undo", state.undo, "Ctrl+Z", enabled=lambda: state.undo_label, repeats=True),
        command(
            "Redo", state.redo, "Ctrl+Shift+Z", "Ctrl+Y", enabled=lambda: state.redo_label,
            repeats=True,
        ),
        chosen("Cut", actions.cut, "Ctrl+X", parts=True),
        chosen("Copy", actions.copy, "Ctrl+C"),
        command("Paste", actions.paste, "Ctrl+V"),
        chosen("Duplicate", actions.duplicate, "Shift+D", "Ctrl+D"),
        chosen("Delete", actions.delete, "Delete", "X", "Backspace"),
        chosen("Delete and reconnect", actions.dissolve, "Shift+Delete"),
        command("Select all", actions.select_all, "A", "Ctrl+A", parts=True),
        chosen("Select none", actions.select_none, "Alt+A"),
    ]  # fmt: skip


def _node(app: "App") -> list[Command]:
    state, actions = app.desk.state, app.canvas.actions
    command = _menu("Node", lambda: app.shows_canvas)
    chosen = _menu("Node", lambda: app.shows_canvas and state.selection)
    return [
        command("Add…", actions.palette, "Shift+A", "Tab"),
        command("Add a note", actions.add_note, "N"),
        *(
            command(f"New kernel: {name.lower()}", partial(app.new_kernel, name), parts=not index)
            for index, name in enumerate(templates.NAMES)
        ),
        chosen("Rename", actions.rename, "F2", parts=True),
        chosen("Bypass", actions.bypass, "M"),
        chosen("Tune", app.inspector.tune, "T"),
        command("Arrange", actions.arrange, "L"),
        chosen("Group", actions.group, "Ctrl+G", parts=True),
        chosen("Group into a loop", actions.loop, "Ctrl+Shift+G"),
        chosen("Ungroup", actions.ungroup, "Ctrl+Alt+G"),
        chosen("Enter", actions.enter, "Enter"),
        command(
            "Leave", app.leave, "Escape", enabled=lambda: state.path or app.layout.viewer_fills
        ),
    ]


def _view(app: "App") -> list[Command]:
    actions, dock, is_open = app.canvas.actions, app.dock, lambda: not app.at_start
    command, always = _menu("View", lambda: app.shows_canvas), _menu("View")

    def page(number: int, name: str) -> Command:
        shown = {"is_on": lambda: dock.page == name, "parts": number == 1}
        return command(name, partial(dock.toggle, name), f"Ctrl+{number}", **shown)

    return [
        command("Frame all", actions.frame_all, "Home"),
        command("Frame the selection", actions.frame_selection, "F"),
        command("Zoom in", actions.zoom_in, "Plus", "Shift+Plus", repeats=True),
        command("Zoom out", actions.zoom_out, "Minus", repeats=True),
        command("Minimap", actions.toggle_minimap),
        *(page(number, name) for number, name in enumerate(PAGES, 1)),
        Command("View", "Large viewer", keys=("V",), enabled=is_open, parts=True,
                **_switch(app.layout, "viewer_fills")),
        Command("View", "Pin the viewer", keys=("P",), enabled=is_open,
                **_switch(app.viewer, "pinned")),
        always("Larger interface", partial(app.rescale, 1), "Ctrl+Plus", "Ctrl+Shift+Plus",
               parts=True),
        always("Smaller interface", partial(app.rescale, -1), "Ctrl+Minus"),
        always("Interface at 100%", partial(app.rescale, 0), "Ctrl+0"),
    ]  # fmt: skip


def _run(app: "App") -> list[Command]:
    live, command = app.desk.live, _menu("Run", lambda: not app.at_start)

    def switch(label: str, name: str, key: str, help: str, parts: bool = False) -> Command:
        own = _switch(live, name)
        return command(label, own.pop("run"), key, help=help, parts=parts, **own)

    return [
        switch("Play", "playing", "Space", "Run pass after pass, each fed by the one before."),
        command("Step", live.step, "Period", help="Go on by one step.", repeats=True),
        command("Reset", live.reset, "Shift+Space", help="Go back to the first pass."),
        switch("Fuse", "fuse", "Shift+F", "Outline the nodes that would run as one launch.", True),
        switch("Check", "check", "Shift+C", "Catch bad indices, NaN and failed assertions."),
        command("Run again", live.rerun, "F5", "Ctrl+R", parts=True),
        command(
            "Stop", live.stop, "Shift+Escape", help="End a kernel that is taking too long.",
            enabled=lambda: live.slow_job or live.playing,
        ),
    ]  # fmt: skip


def _help(app: "App") -> list[Command]:
    command, desk = _menu("Help"), app.desk
    return [
        command("Shortcuts", lambda: desk.dialogs.show(Sheet(app.top.commands)), "F1"),
        command("Help on this node", app.explain_node, "H", enabled=lambda: desk.state.active),
        command("This device", lambda: desk.dialogs.tell("This device", _device(app))),
    ]


def _device(app: "App") -> str:
    live = app.desk.live
    if (limits := live.snapshot.limits) is None:
        return str(live.failure or "It has not answered yet.")
    return (
        f"{limits.name}\n{limits.driver}\n\n"
        f"Local size: at most {spell(limits.local)}, and {limits.threads:,} threads in all\n"
        f"Groups in one dispatch: {spell(limits.groups)}\n"
        f"Shared memory: {spell_bytes(limits.shared_bytes)}\n"
        f"Largest buffer: {spell_bytes(limits.buffer_bytes)}\n\n"
        "kernelwire devices lists the others, and --device N chooses one."
    )
