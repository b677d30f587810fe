"""The editor's window under a script, which takes a step before each frame."""

import time
from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeVar

import dearpygui.dearpygui as dpg

from editor.app import App
from kernelwire import graph

T = TypeVar("T")
Steps = Generator[None, None, T]


class Scripted(App):
    """`costs` has the main thread's CPU seconds in each frame: ours, and those of drawing.

    While the graph is paused, the window is kept as awake as a moving mouse keeps it.
    """

    def __init__(self, script: Callable[["Scripted"], Iterator[None]]) -> None:
        super().__init__(None, None)
        self.costs: list[tuple[float, float]] = []
        self._steps = script(self)

    def frame(self) -> None:
        self.is_open = next(self._steps, False) is None
        if not self.context.client.playing:
            self.context.toolkit.input.last = time.monotonic()
        start = time.thread_time()
        self.update()
        middle = time.thread_time()
        dpg.render_dearpygui_frame()
        self.costs.append((middle - start, time.thread_time() - middle))


def opened(app: App, nodes: dict[str, Any]) -> Steps[None]:
    app.documents.adopt(graph.from_dict({"kernelwire": 1, "nodes": nodes}))
    yield from settled(app)


def settled(app: App) -> Steps[None]:
    yield
    while app.context.client.busy:
        yield
    assert not app.context.client.snapshot.errors, app.context.client.snapshot.errors
