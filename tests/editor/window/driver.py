"""Runs the editor as `kernelwire` does, and answers questions about it between frames.

A question is a Python expression over `app` and the helpers below.
Usage: driver.py ADDRESS [ARGUMENTS]
"""

import sys
import traceback
from multiprocessing.connection import Client


def serve(connection, arguments):
    import dearpygui.dearpygui as dpg

    from kernelwire import cli
    from kernelwire.editor.app import App
    from kernelwire.editor.client.client import WorkerClient
    from kernelwire.editor.code.buffer import TextPosition
    from kernelwire.editor.model.geometry import plus, whole

    def middle(item):
        (x, y), (width, height) = dpg.get_item_rect_min(item), dpg.get_item_rect_size(item)
        return x + width / 2, y + height / 2

    def within(surface, box):
        x, y = dpg.get_item_rect_min(surface.item)
        return x + (box[0] + box[-2]) / 2, y + (box[1] + box[-1]) / 2

    def tab(panel, name):
        return within(panel.tabs.surface, panel.tabs.boxes[name])

    def row(listing, index):
        y = (index + listing._titles + 0.5) * listing.toolkit.px(24)
        return within(listing.surface, (listing.toolkit.px(60), y))

    def cells(listing):
        return [[cell.text for cell in row.cells] for row in listing.rows]

    def to_window(place):
        canvas = names["app"].canvas
        return whole(plus(canvas.board.view.to_screen(place), canvas.corner))

    def where(id, name):
        """A part or a pin of a node, such as "title", "in:x" or "local"."""
        return to_window(names["app"].canvas.board.scene.place_of(id, name))

    def texts(id):
        parts = names["app"].canvas.board.scene.cards[id].parts
        return [text for part in parts for text in (part.text, part.value) if text]

    def in_code(line, column):
        """A position in the Code page, whose line and column count from 0."""
        view = names["dock"].code.view
        x, y = view.painter.grid.corner(TextPosition(line, column))
        return within(view.surface, (x, y + view.painter.grid.step / 2))

    def drop(paths, pixel):
        from dropping import drop_on_windows

        drop_on_windows(names["app"].desktop.window, paths, pixel)

    helpers = middle, within, tab, row, cells, to_window, where, texts, in_code, drop
    names = {"dpg": dpg, **{helper.__name__: helper for helper in helpers}}
    frame, has_news = App.frame, WorkerClient.has_news

    def answering_frame(app):
        frame(app)
        names["frames"] = names.get("frames", 0) + 1
        names["keyless"] = 0 if app.context.toolkit.input.has_keys else names.get("keyless", 0) + 1
        if connection.poll():
            context = app.context
            names.update(
                app=app, state=context.state, client=context.client, dialogs=context.dialogs
            )
            names.update(snapshot=context.client.snapshot, viewer=app.viewer, dock=app.dock)
            try:
                connection.send((True, eval(connection.recv(), names)))
            except Exception:
                connection.send((False, traceback.format_exc(limit=-2)))

    App.frame = answering_frame
    # A question wakes a resting window, as a result from the worker does.
    WorkerClient.has_news = lambda client: has_news(client) or connection.poll()
    cli.main(arguments)


if __name__ == "__main__":
    serve(Client(sys.argv[1]), sys.argv[2:])
