"""Records the README's animation from the real editor: python -m docs.animation

It needs Xvfb and xdotool. Each frame is a screenshot that is taken once the editor has come to
rest, so a slow machine only makes the recording take longer. The X server leaves the pointer out
of a screenshot, so it is drawn afterwards, as are the captions below the window.
"""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from docs.screenshots import IMAGES, editor, palette_of, set_dispatch
from kernelwire.editor import colors
from kernelwire.editor.widgets.theme import ASSETS
from tests.editor.window import debugging
from tests.test_docs import blocks

WINDOW, CAPTION_HEIGHT = (1060, 660), 44
CAPTIONS = ["Paste a shader", "Stir it", "Change its workgroup size", "Step through a pixel"]
ARROW = np.array([(0, 0), (0, 19), (5, 15), (8, 22), (11, 21), (8, 14), (14, 14)])
# Seconds for a frame of a movement.
FRAME = 0.06


class Film:
    def __init__(self, opened):
        self.opened, self.frames, self.seconds = opened, [], []
        self.caption, self.pointer, self.screen = 0, np.array(opened.move((250, 200))), None

    def shoot(self, seconds, keys=""):
        """Show the window, once it is at rest."""
        debugging.settle(self.opened)
        self.screen = self.opened.screenshot().convert("RGB")
        self.hold(seconds, keys)

    def hold(self, seconds, keys=""):
        """Show the last screenshot, with the pointer, the keys being pressed and the captions."""
        width, height = WINDOW
        frame = Image.new("RGB", (width, height + CAPTION_HEIGHT), "black")
        frame.paste(self.screen)
        draw, font = ImageDraw.Draw(frame), ImageFont.truetype(ASSETS / "Inter-SemiBold.otf", 19)
        for number, words in enumerate(CAPTIONS):
            at = width * (0.11, 0.3, 0.56, 0.86)[number], height + CAPTION_HEIGHT / 2
            color = colors.ACCENT if number == self.caption else colors.FAINT
            draw.text(at, f"{number + 1}  {words}", color[:3], font, anchor="mm")
        draw.polygon([*map(tuple, ARROW + self.pointer)], fill="white", outline="black")
        if keys:
            x, y = np.add(self.pointer, (30, 10))
            box = x - 10, y - 6, x + draw.textlength(keys, font) + 10, y + 29
            draw.rounded_rectangle(box, 6, fill="white")
            draw.text((x, y), keys, "black", font)
        self.frames.append(frame)
        self.seconds.append(seconds)

    def glide(self, place, frames=8):
        start, end = self.pointer, np.array(self.opened.move(place))
        for share in np.linspace(0, 1, frames + 1)[1:]:
            self.pointer = (start + (end - start) * share**2 * (3 - 2 * share)).round()
            self.hold(FRAME)

    def click(self, place, seconds, button=1):
        self.glide(place)
        self.opened.click(place, button)
        self.shoot(seconds)

    def save(self, path):
        """With one palette, a frame need hold only the pixels that have changed."""
        sample = Image.fromarray(np.vstack([np.asarray(frame) for frame in self.frames[::6]]))
        palette = palette_of(sample)
        # The last frame comes first too, as the picture for those who have animations turned off.
        first, *rest = (
            frame.quantize(palette=palette, dither=Image.Dither.NONE)
            for frame in [self.frames[-1], *self.frames]
        )
        durations = [round(1000 * seconds) for seconds in [0.6, *self.seconds]]
        first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)


def splitter(name):
    return f"app.layout.splitters[{name!r}].middle"


def paste(film):
    opened = film.opened
    (shader,) = blocks(IMAGES.parents[1] / "README.md", "glsl")
    opened.ask(f"dpg.set_clipboard_text({shader!r})")
    film.shoot(0.5)
    film.glide((170, 60))
    film.hold(0.8, keys="Ctrl+V")
    opened.key("ctrl+v")
    # It starts to play by itself. Paused, it follows the mouse just the same, and can come to rest.
    opened.until("client.playing")
    opened.key("space")
    film.shoot(1.6)


def stir(film):
    turns = np.linspace(0, 2 * np.pi, 30)
    path = [debugging.pixel(320 + 190 * np.sin(t), 180 + 80 * np.sin(2 * t)) for t in turns]
    film.glide(path[0])
    film.opened.xdotool("mousedown", 1)
    for place in path:
        film.pointer = np.array(film.opened.move(place))
        film.shoot(1.5 * FRAME)
    film.opened.xdotool("mouseup", 1)
    film.shoot(0.4)


def resize_groups(film):
    opened = film.opened
    film.glide(splitter("inspector"))
    opened.drag(splitter("inspector"), (film.pointer[0], 400))
    film.pointer[1] = 400
    film.shoot(0.6)
    film.glide("middle(app.inspector.dispatch.form.widgets['local'].entry)")
    for local in ("32x32", "60x16"):
        set_dispatch(opened, local=local)
        film.shoot(1.4)


def step_through(film):
    opened = film.opened
    film.click(debugging.pixel(350, 150), 0.5, button=3)
    film.glide("middle(next(iter(app.menu.items.values())))")
    opened.xdotool("click", 1)
    opened.until("app.debug.debugger.stepper is not None")
    debugging.settle(opened)
    # Make room for the values beside the code.
    opened.drag(splitter("side"), (720, 300))
    film.shoot(1)
    film.click("middle(app.debug.bar.buttons['Run back'])", 0.4)
    film.glide((330, 340))
    for _ in range(6):
        opened.key("F8")
        film.shoot(0.7, keys="F8")
    film.hold(1)


def record():
    with editor(WINDOW) as opened:
        opened.key("ctrl+n")
        opened.click("tab(dock, 'Code')")
        opened.drag(splitter("side"), (590, 300))
        opened.drag(splitter("inspector"), (800, 188))
        opened.drag(splitter("code"), (300, 380))
        film = Film(opened)
        for film.caption, scene in enumerate([paste, stir, resize_groups, step_through]):
            scene(film)
    film.save(IMAGES / "tour.gif")


if __name__ == "__main__":
    record()
