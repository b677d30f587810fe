"""Retakes the editor's pictures: python -m docs.screenshots [TOUR ...] [EXAMPLE ...]

The tours are guide, concepts, debugging and jit. They give the pictures in docs/images, and need
Xvfb and xdotool. An example's picture is its tile on the start page.
"""

import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from kernelwire import Session, graph
from kernelwire.editor import colors
from kernelwire.editor.panels.gallery import gallery
from kernelwire.editor.panels.start import PICTURE_SIZE, PICTURES
from kernelwire.editor.widgets.theme import ASSETS
from kernelwire.editor.worker.coloring import plotted
from kernelwire.editor.worker.previews import preview
from tests.editor.window import debugging
from tests.editor.window.harness import Editor, display
from tests.test_docs import blocks

IMAGES = Path(__file__).parent / "images"
# A tile is of the first pass, but for a picture that takes a few more to form.
PASSES = {"cavity_flow": 6}
# Where a tile is cut from a picture that is taller, from 0 at the top to 1, if not from its middle.
HEIGHTS = {"cavity_flow": 0.0, "edges": 0.25, "canny": 0.25, "corners": 0.25}


def example_picture(name, path):
    """What the viewer shows when the example opens, at twice the size of its tile."""
    document = graph.load(path)
    view, size = document.view, tuple(2 * side for side in PICTURE_SIZE)
    steps = PASSES.get(name, 0)
    value = Session(document).inspect(steps=steps, fuse=True, previews=False)[view.node]
    picture = Image.new("RGB", size, colors.CANVAS[:3])
    if view.look == "table":
        return with_rows(picture, value.numpy())
    if view.look == "plot":
        pixels = plot(value.numpy()[view.field or ...], size)
    else:
        pixels = Image.fromarray(preview(value, side=round(size[0] * view.zoom)).data)
        bleed = (1 - 1 / view.zoom) / 2
        pixels = ImageOps.fit(pixels, size, bleed=bleed, centering=(0.5, HEIGHTS.get(name, 0.5)))
    picture.paste(pixels, mask=pixels)
    return picture


def plot(values, size, margin=30):
    """A line for each column. Where a pixel holds many values, it spans them."""
    width, height = (side - 2 * margin for side in size)
    shares = (values.reshape(len(values), -1) - values.min()) / np.ptp(values)
    starts = np.unique(np.linspace(0, len(values) - 1, width // 2).astype(int))
    ends = np.stack([way.reduceat(shares, starts).T for way in (np.minimum, np.maximum)], axis=2)
    return ImageOps.expand(Image.fromarray(plotted(ends, width, height)), margin)


def with_rows(picture, table):
    """The picture with the names and the first rows of a table written on it."""
    font, draw = ImageFont.truetype(ASSETS / "Inter-Regular.otf", 30), ImageDraw.Draw(picture)
    names = table.dtype.names
    for row, cells in enumerate([names, *([f"{n:g}" for n in record] for record in table[:6])]):
        for column, cell in enumerate(cells):
            at = (column + 1) * (picture.width - 30) / len(names), 24 + 46 * row
            draw.text(at, cell, colors.TEXT if row else colors.ACCENT, font, anchor="ra")
    return picture


def retake_example(name):
    picture = example_picture(name, gallery()[name]).reduce(2)
    picture.save(PICTURES / f"{name}.jpg", quality=82, optimize=True)


@contextmanager
def editor(size, *arguments):
    with (
        tempfile.TemporaryDirectory() as folder,
        display(size) as screen,
        Editor(screen, folder, *arguments) as opened,
    ):
        opened.settle()
        yield opened


def palette_of(picture):
    """A palette makes a file a quarter of the size.

    Half of it goes to the common colours, which keeps the surfaces apart, and half to the spread of
    the rest. One entry is left for an animation to mark the pixels that have not changed.
    """
    shares = {Image.Quantize.MEDIANCUT: 127, Image.Quantize.MAXCOVERAGE: 128}
    palette = Image.new("P", (1, 1))
    palette.putpalette(
        [
            part
            for how, count in shares.items()
            for part in picture.quantize(count, how).getpalette()
        ]
    )
    return palette


def keep(opened, name, box=None):
    opened.settle()
    opened.until("not app.context.messages.text")
    picture = opened.screenshot(box).convert("RGB")
    few = picture.quantize(palette=palette_of(picture), dither=Image.Dither.NONE)
    few.save(IMAGES / f"{name}.png", optimize=True)


def around_cards(opened, margin=34):
    """The box on the screen that holds every node."""
    boxes = "[app.canvas.board.scene.boxes[id] for id in state.root.nodes]"
    corners = np.array(
        opened.ask(f"[to_window(box[i : i + 2]) for box in {boxes} for i in (0, 2)]")
    )
    left, top, right, bottom = opened.ask("app.layout.boxes['canvas']")
    low, high = corners.min(axis=0) - margin, corners.max(axis=0) + margin
    return *np.maximum(low, (left, top)), *np.minimum(high, (right, bottom))


def program_of(page):
    """The names that a page's Python leaves behind."""
    exec("\n".join(blocks(page, "python")), names := {})
    return names


def set_dispatch(opened, **texts):
    for name, text in texts.items():
        opened.fill(f"middle(app.inspector.dispatch.form.widgets[{name!r}].entry)", text)
        opened.settle()


def retake_guide():
    with editor((1600, 900), "edges") as opened:
        opened.select("colors")
        set_dispatch(opened, local="30x30")
        opened.move((1200, 18))
        keep(opened, "editor")
    with editor((1280, 720)) as opened:
        opened.key("ctrl+n")
        opened.key("ctrl+3")
        opened.click("middle(dock.code.templates['Pattern'])")
        opened.settle()
        set_dispatch(opened, local="48x20", groups="7x14")
        opened.move((1000, 18))
        keep(opened, "editor-dispatch", "app.layout.boxes['inspector']")
        opened.key("ctrl+z", "ctrl+z", "Home")
        opened.settle()
        opened.wheel("middle(viewer.views['picture'].surface.item)", 18)
        opened.click("within(dock.code.view.surface, (700, 6 + 17 * 11.5))")
        opened.type(" color *= tint;")
        opened.settle()
        opened.key("Escape", "Home")
        opened.move((1100, 560))
        keep(opened, "editor-code")


def retake_concepts():
    graphs = program_of(IMAGES.parent / "concepts.md")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("graph", "heat"):
            graphs[name].save(Path(folder, f"{name}.json"))
        with editor((1800, 900), Path(folder, "graph.json")) as opened:
            opened.move((1700, 18))
            keep(opened, "concept-graph", around_cards(opened))
            opened.click("middle(app.top.buttons['Fuse'])")
            opened.move((1700, 18))
            keep(opened, "concept-fusion", around_cards(opened))
            opened.click("middle(app.top.buttons['Fuse'])")
            opened.select("ring")
            set_dispatch(opened, local="8x8")
            opened.move((1700, 18))
            keep(opened, "concept-groups", "app.layout.boxes['inspector']")
        with editor((1280, 800), Path(folder, "heat.json")) as opened:
            for _ in range(3):
                opened.click("middle(app.top.buttons['Step'])")
                opened.settle()
            opened.move((1200, 18))
            keep(opened, "concept-pass", around_cards(opened, 60))


def retake_debugging():
    """Follow the debugging tutorial."""

    def shoot(name, box=None):
        opened.move((1200, 18))
        keep(opened, f"debug-{name}", box)

    with (
        tempfile.TemporaryDirectory() as folder,
        editor((1280, 720), debugging.write_tutorial(Path(folder))) as opened,
    ):
        opened.click("middle(app.top.buttons['Check'])")
        opened.click("tab(dock, 'Problems')")
        shoot("problem")
        debugging.debug_problem(opened, "race")
        opened.click("row(app.debug.thread.listing, 1)")
        debugging.settle(opened)
        shoot("race")
        opened.click("in_code(18, 0)")
        opened.type("    barrier();")
        opened.key("ctrl+s")
        opened.until("not dock.problems")
        debugging.settle(opened)
        debugging.choose(opened, debugging.pixel(66, 32), "Debug")
        opened.click(debugging.gutter(22, 9))
        debugging.press(opened, "Run back")
        opened.click(debugging.word(22, "sum"), times=2)
        debugging.settle(opened)
        opened.key("Escape")
        shoot("loop")
        opened.click("tab(app.debug.lower, 'Loops')")
        debugging.settle(opened)
        shoot("heat", "(*dpg.get_item_pos(app.debug.lower.region), 1280, 695)")


def retake_jit():
    """The graph of the README's function."""
    root = IMAGES.parents[1]
    cartoon = program_of(root / "README.md")["cartoon"]
    with tempfile.TemporaryDirectory() as folder:
        photo = np.array(Image.open(root / "graphs" / "data" / "camera.png"), np.float32) / 255
        np.save(data := Path(folder, "photo.npy"), photo)
        traced = cartoon.graph(photo)
        traced.set({"photo.path": str(data)})
        traced.save(path := Path(folder, "cartoon.json"))
        with editor((2400, 1300), str(path)) as opened:
            opened.move((2300, 18))
            keep(opened, "jit", around_cards(opened))


if __name__ == "__main__":
    tours = {
        "guide": retake_guide,
        "concepts": retake_concepts,
        "debugging": retake_debugging,
        "jit": retake_jit,
    }
    for name in sys.argv[1:] or [*tours, *gallery()]:
        tours[name]() if name in tours else retake_example(name)
