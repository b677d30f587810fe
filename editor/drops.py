"""Files that are dropped on the window: a graph opens, and other files become nodes."""

from .board import dropping
from .model.geometry import minus
from .workbench import Workbench


def take_drop(window: Workbench) -> None:
    """Act on the oldest drop, if there is one. Call it after the canvas has been updated."""
    if not window.desktop.drops:
        return
    drop, box = window.desktop.drops.popleft(), window.layout.boxes.get("canvas")
    if window.context.dialogs.current:
        window.context.messages.show_error("Close the dialog first, and then drop the file again.")
    elif len(drop.paths) == 1 and dropping.is_graph(drop.paths[0]):
        window.dock.code.flush()
        window.documents.open(drop.paths[0])
    elif box is None:
        # A node has no place until the canvas has been shown, so the drop waits for a frame.
        if not window.documents.is_open:
            window.documents.new()
        if window.layout.hides_canvas:
            window.debug.debugger.stop()
        window.show_canvas()
        window.desktop.drops.appendleft(drop)
    else:
        pixel = minus(drop.pixel, box.corner) if box.holds(drop.pixel) else None
        window.canvas.board.dismiss()
        dropping.add_files(window.canvas.board, drop.paths, pixel)
