"""Files that are dropped on the window: a graph opens, and other files become nodes."""

from typing import TYPE_CHECKING

from .model import dropping
from .widgets.surface import contains

if TYPE_CHECKING:
    from .app import App


def take_drop(app: "App") -> None:
    """Act on the oldest drop, if there is one. Call it after the canvas has been updated."""
    if not app.desktop.drops:
        return
    drop, box = app.desktop.drops.popleft(), app.layout.boxes.get("canvas")
    if app.desk.dialogs.current:
        app.desk.messages.complain("Close the dialog first, and then drop the file again.")
    elif len(drop.paths) == 1 and dropping.is_graph(drop.paths[0]):
        app.dock.code.flush()
        app.documents.open(drop.paths[0])
    elif box is None:
        # A node has no place until the canvas has been shown, so the drop waits for a frame.
        if not app.documents.is_open:
            app.documents.new()
        app.show_canvas()
        app.desktop.drops.appendleft(drop)
    else:
        x, y = drop.pixel
        pixel = (x - box[0], y - box[1]) if contains(box, drop.pixel) else None
        app.canvas.board.dismiss()
        dropping.add_files(app.canvas.board, drop.paths, pixel)
