"""What a frame of the canvas costs the main thread while 1,000 nodes are panned.

    xvfb-run -s "-screen 0 1920x1080x24" python -m benchmarks.editor_canvas

The graph is really run, so its nodes have previews and dispatches. The time is the thread's CPU
time for the canvas's update and for Dear PyGui's frame. With no GPU, the frame includes llvmpipe's
work on the vertices.
"""

import time
from dataclasses import replace
from math import cos, sin
from statistics import fmean, quantiles
from typing import Any

import dearpygui.dearpygui as dpg

from editor.board.gestures import Pointer
from editor.canvas import Canvas
from editor.client.client import WorkerClient
from editor.model.geometry import Box
from editor.model.state import EditorState
from editor.widgets.toolkit import Toolkit
from kernelwire.graph import Document, from_dict

COLUMNS, ROWS = 40, 25
WIDTH, HEIGHT = 1920, 1080
FRAMES = 250
# 90%, 50% and 30% are the fullest views at each level of detail. None frames the whole graph.
ZOOMS = (1.0, 0.901, 0.5, 0.3, None)


def graph() -> Document:
    """Rows of arithmetic on small pictures, each node reading two of the column before."""
    nodes: dict[str, Any] = {}
    layout = {}
    for column in range(COLUMNS):
        for row in range(ROWS):
            inputs = {"a": f"n{column - 1}_{row}", "b": f"n{column - 1}_{max(row - 1, 0)}"}
            source = {"type": "random", "params": {"shape": [32, 32], "seed": row}}
            nodes[f"n{column}_{row}"] = {"type": "math", "inputs": inputs} if column else source
            layout[f"n{column}_{row}"] = [284 * column, 300 * row]
    return from_dict({"kernelwire": 1, "nodes": nodes, "layout": layout})


class Dragged(Canvas):
    """A canvas whose mouse is where the benchmark puts it."""

    pointer = Pointer()

    def read_pointer(self) -> Pointer:
        return replace(
            super().read_pointer(), at=self.pointer.at, middle=self.pointer.middle, covered=False
        )


def pan(canvas: Dragged) -> tuple[list[float], list[float]]:
    """Milliseconds of each update and each whole frame, dragging round at 20 pixels a frame."""
    updates, frames = [], []
    for frame in range(-5, FRAMES):
        at = WIDTH / 2 + 400 * cos(frame / 20), HEIGHT / 2 + 400 * sin(frame / 20)
        canvas.pointer = Pointer(at, middle=frame > -5)
        start = time.thread_time()
        canvas.update(Box(0, 0, WIDTH, HEIGHT), has_keyboard=True)
        updated = time.thread_time()
        dpg.render_dearpygui_frame()
        if frame >= 0:
            updates.append((updated - start) * 1000)
            frames.append((time.thread_time() - start) * 1000)
    return updates, frames


def main() -> None:
    state = EditorState(graph())
    client = WorkerClient(state, None, print)
    while client.busy:
        client.send()
        time.sleep(0.05)
        client.receive()
    client.close()
    if len(client.snapshot.previews) != COLUMNS * ROWS:
        raise SystemExit(f"the graph did not run: {client.failure or client.snapshot.errors}")
    dpg.create_context()
    toolkit, window = Toolkit(1), dpg.add_window(no_scrollbar=True)
    canvas = Dragged(toolkit, window, state, client, say=print, on_open=print)
    dpg.create_viewport(width=WIDTH, height=HEIGHT, x_pos=0, y_pos=0, vsync=False)
    dpg.setup_dearpygui()
    dpg.show_viewport()
    dpg.set_primary_window(window, True)
    dpg.render_dearpygui_frame()
    canvas.update(Box(0, 0, WIDTH, HEIGHT), has_keyboard=True)
    board = canvas.board
    print("| Zoom | Nodes in view | Update, ms | Frame, ms | Frame, 95th percentile |")
    print("|---|---|---|---|---|")
    for zoom in ZOOMS:
        canvas.actions.frame_all()
        board.view.zoom_at(board.view.screen.middle, (zoom or board.view.zoom) / board.view.zoom)
        seen = sum(box.meets(board.view.seen) for box in board.scene.boxes.values())
        updates, frames = pan(canvas)
        figures = fmean(updates), fmean(frames), quantiles(frames, n=20)[-1]
        print(f"| {board.view.zoom:.0%} | {seen} | {' | '.join(f'{ms:.1f}' for ms in figures)} |")
    dpg.destroy_context()


if __name__ == "__main__":
    main()
