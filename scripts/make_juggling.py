"""Draws graphs/data/juggling.mp4, the clip of the `trails` example: five lights in a cascade."""

from pathlib import Path

import numpy as np

from kernelwire import files

HEIGHT, WIDTH, FRAMES, RATE = 270, 480, 120, 30
COLORS = [[1, 0.2, 0.25], [1, 0.65, 0.1], [0.2, 1, 0.5], [0.15, 0.55, 1], [0.8, 0.3, 1]]
# Of the time from one throw of a ball to its next, the part that it spends in the air.
FLIGHT = 0.72


def place(throws: float) -> tuple[float, float]:
    """A ball's column and row after so many throws, from one hand to the other and back."""
    side, part = (1 if throws % 2 < 1 else -1), throws % 1
    if part < FLIGHT:
        t = part / FLIGHT
        across, up = -70 + 230 * t, 640 * t * (1 - t)
    else:
        t = (part - FLIGHT) / (1 - FLIGHT)
        across, up = 115 + 45 * np.cos(np.pi * t), -34 * np.sin(np.pi * t)
    return WIDTH / 2 + side * across, 215 - up


def frame(number: int) -> np.ndarray:
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    picture = np.multiply.outer(0.5 + y / HEIGHT, [0.02, 0.02, 0.06])
    for ball, color in enumerate(COLORS):
        # The shutter stays open for the whole frame.
        moments = 2 * ((number + np.linspace(0, 1, 6)) / FRAMES + (ball + 0.3) / len(COLORS))
        away = np.min([np.hypot(x - column, y - row) for column, row in map(place, moments)], 0)
        glow = 1 / (1 + (away / 10) ** 4)
        picture += np.multiply.outer(glow, color) + 0.6 * np.exp(-((away / 5) ** 2))[..., None]
    return picture.clip(0, 1)


if __name__ == "__main__":
    with files.film(Path(__file__).parents[1] / "graphs/data/juggling.mp4", RATE, print) as film:
        for number in range(FRAMES):
            film.add(frame(number))
