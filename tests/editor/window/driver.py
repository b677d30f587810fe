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
    from kernelwire.editor.live.client import WorkerClient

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

    def drop(paths, pixel):
        from dropping import drop_on_windows

        drop_on_windows(names["app"].desktop.window, paths, pixel)

    names = {"dpg": dpg, **{f.__name__: f for f in (middle, within, tab, row, cells, drop)}}
    frame, has_news = App.frame, WorkerClient.has_news

    def answering_frame(app):
        frame(app)
        names["frames"] = names.get("frames", 0) + 1
        names["keyless"] = 0 if app.context.toolkit.input.has_keys else names.get("keyless", 0) + 1
        if connection.poll():
            context = app.context
            names.update(app=app, state=context.state, live=context.live, dialogs=context.dialogs)
            names.update(snapshot=context.live.snapshot, viewer=app.viewer, dock=app.dock)
            try:
                connection.send((True, eval(connection.recv(), names)))
            except Exception:
                connection.send((False, traceback.format_exc(limit=-2)))

    App.frame = answering_frame
    # A question wakes a resting window, as a result from the worker does.
    WorkerClient.has_news = lambda live: has_news(live) or connection.poll()
    cli.main(arguments)


if __name__ == "__main__":
    serve(Client(sys.argv[1]), sys.argv[2:])
