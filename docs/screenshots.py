"""Retakes the editor's pictures: python -m docs.screenshots [guide] [EXAMPLE ...]

`guide` is those in docs/images, and needs Xvfb and xdotool. An example's is on the start page.
"""

import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageOps

from kernelwire import Session, graph, upload
from kernelwire.api.examples import examples
from kernelwire.editor import theme
from kernelwire.editor.panels.start import PICTURE_SIZE, PICTURES
from kernelwire.editor.worker.previews import preview
from tests.editor.window.harness import Editor, display

IMAGES = Path(__file__).parent / "images"
# How far each simulation is played for its picture.
STEPS = {"cavity": 12, "gray_scott": 100, "life": 20, "n_bodies": 20, "path_tracer": 12}
# The share to cut from each side of a picture that is mostly empty.
CROPPED = {"life": 0.4}


def example_picture(name, path):
    """The example's first picture file, or else a plot of its first table's second column."""
    document = graph.load(path)
    result = Session(document).inspect(steps=STEPS.get(name, 0), fuse=True, previews=False)
    files = {id: str(document.nodes[id].params.get("path", "")) for id in result}
    id = min(files, key=lambda id: (not files[id].endswith(".png"), not files[id]))
    width, height = PICTURE_SIZE
    value = result[id]
    if value.dtype.names:
        value = upload(value.numpy()[value.dtype.names[1]])
    shown = preview(value, side=2 * width * (3 if name in CROPPED else 1))
    picture = Image.new("RGB", (2 * width, 2 * height), theme.CANVAS[:3])
    pixels = Image.fromarray(shown.data)
    if shown.kind == "picture":
        pixels = ImageOps.fit(pixels, picture.size, bleed=CROPPED.get(name, 0))
    else:
        pixels = ImageOps.pad(ImageOps.expand(pixels, 30), picture.size)
    picture.paste(pixels, mask=pixels)
    return picture.reduce(2)


def retake_example(name):
    picture = example_picture(name, examples()[name])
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


def keep(opened, name, box=None):
    opened.settle()
    opened.until("not app.context.messages.text")
    picture = opened.screenshot(box).convert("RGB")
    # A palette makes the file a quarter of the size. Half goes to the common colours, which keeps
    # the surfaces apart, and half to the spread of the rest.
    methods = Image.Quantize.MEDIANCUT, Image.Quantize.MAXCOVERAGE
    palette = Image.new("P", (1, 1))
    palette.putpalette(
        [part for how in methods for part in picture.quantize(128, how).getpalette()]
    )
    few = picture.quantize(palette=palette, dither=Image.Dither.NONE)
    few.save(IMAGES / f"{name}.png", optimize=True)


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


if __name__ == "__main__":
    for name in sys.argv[1:] or ["guide", *examples()]:
        retake_guide() if name == "guide" else retake_example(name)
