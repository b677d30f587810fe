"""What a right click offers for debugging, wherever the mouse is."""

from functools import partial

from ..panels.launches import CoverageView
from ..viewer.viewer import Viewer
from ..widgets.menu import Choices
from . import targets
from .debugger import Watch, spell_thread
from .panels import DebugPanels

NO_KERNEL = "Debug (only a kernel node has code to step through)"


def choices(panels: DebugPanels, viewer: Viewer, coverage: CoverageView) -> Choices:
    return (
        _for_code(panels)
        or _for_variable(panels)
        or _for_threads(panels)
        or _for_element(panels, viewer)
        or _for_coverage(panels, coverage)
    )


def _for_element(panels: DebugPanels, viewer: Viewer) -> Choices:
    index, source = viewer.pointed, viewer.source
    if index is None or source is None:
        return {}
    made = targets.maker(panels.context.state.root, source.id, source.port)
    if made is None or made.port is None:
        return {NO_KERNEL: None}
    what = "row" if viewer.mode == "table" else "pixel"
    start = partial(panels.debugger.start_at_element, made.node, made.port, index)
    return {f"Debug the thread that wrote this {what}": start}


def _for_coverage(panels: DebugPanels, coverage: CoverageView) -> Choices:
    if not (coverage.pointed and coverage.surface.mouse):
        return {}
    launch, thread = coverage.pointed
    if not (launch.main and targets.is_kernel(panels.context.state.root, launch.node)):
        return {NO_KERNEL: None}
    return {f"Debug {spell_thread(thread)}": partial(panels.debugger.start, launch.node, thread)}


def _for_threads(panels: DebugPanels) -> Choices:
    debugger, view = panels.debugger, panels.threads
    if view.hovered is None or not (
        view.surface.mouse and debugger.node and debugger.grid and debugger.watch
    ):
        return {}
    thread, line = debugger.grid.thread(view.hovered), debugger.watch.line
    return {
        f"Debug {spell_thread(thread)}": partial(debugger.start, debugger.node, thread, line, -1)
    }


def _for_variable(panels: DebugPanels) -> Choices:
    path, stepper = panels.thread.pointed, panels.debugger.stepper
    if not (path and stepper):
        return {}
    return {
        f"Show {path} in every thread": partial(panels.debugger.show, Watch(stepper.line, path))
    }


def _for_code(panels: DebugPanels) -> Choices:
    debugger, node, pointed = panels.debugger, panels.context.active, panels.pointed
    if not (pointed and node and targets.is_kernel(panels.context.state.root, node)):
        return {}
    _, line, name = pointed

    def show(watch: Watch) -> None:
        if debugger.node != node:
            debugger.start(node, line=line)
        debugger.show(watch)

    offered: dict[str, partial[None] | None] = {}
    if name:
        offered[f"Show {name} in every thread"] = partial(show, Watch(line, name))
    offered["Show how often each thread ran this line"] = partial(show, Watch(line))
    if debugger.node != node:
        return {**offered, "Debug from this line": partial(debugger.start, node, line=line)}
    stepper, verb = debugger.stepper, "Clear the" if line in debugger.breakpoints else "Set a"
    is_reached = stepper and line in stepper.visits
    offered["Run to this line"] = partial(stepper.run_to, line) if stepper and is_reached else None
    return {**offered, f"{verb} breakpoint": partial(debugger.toggle_breakpoint, line)}
