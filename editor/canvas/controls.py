"""Painting a colour, a vector's component, a curve, a gradient and the colour picker."""

from colorsys import hsv_to_rgb
from itertools import pairwise, product
from math import log2

import dearpygui.dearpygui as dpg
import numpy as np

from .. import colors
from ..board.picker import GAIN_STOPS, ColorPicker
from ..colors import Color, faded
from ..model.geometry import Box, Point
from ..model.values import to_bytes, to_hex
from ..scene.knots import HANDLE, Knots
from ..scene.parts import Part
from .pen import NORMAL, SMALL, TINY, Pen

BLACK, WHITE = (0, 0, 0, 255), (255, 255, 255, 255)
CHECKS = (90, 90, 90, 255), (150, 150, 150, 255)
CURVE_SAMPLES, GRADIENT_STRIPS = 65, 64


def paint_control(pen: Pen, part: Part, hovered: bool) -> None:
    if part.style == "curve":
        _curve(pen, part.knots)
    elif part.style == "gradient":
        _gradient(pen, part.knots)
    elif part.style == "color" and part.row:
        _swatch(pen, part.box, to_bytes(part.row.value), part.value, hovered)
    else:
        box, ink = part.box, faded(colors.TEXT, 0.8) if part.unset else colors.TEXT
        pen.box(box, colors.FIELD_HOVER if hovered else colors.FIELD, 4)
        if part.share:
            filled = box._replace(right=box.left + max(box.width * part.share, 4))
            pen.box(filled, colors.ACCENT_FILL, 4)
        room = Box(box.left + 2, box.top, box.right - 5, box.bottom)
        fits = pen.metrics.width(part.value, NORMAL) <= room.width
        pen.text(part.value, room, ink, NORMAL if fits else TINY, right=True)


def _checks(pen: Pen, box: Box) -> None:
    """What shows through a transparent colour."""
    columns = max(round(2 * box.width / box.height), 1)
    width, height = box.width / columns, box.height / 2
    for column, line in product(range(columns), range(2)):
        corner = box.left + column * width, box.top + line * height
        pen.box(Box.at(corner, width, height), CHECKS[(column + line) % 2])


def _swatch(pen: Pen, box: Box, color: Color, text: str, hovered: bool) -> None:
    red, green, blue, alpha = color
    pen.box(box, (red, green, blue, 255), 4)
    if alpha < 255:
        end = Box(box.right - 2 * box.height, box.top, box.right, box.bottom)
        _checks(pen, end)
        pen.box(end, color)
    pen.box(box, rounding=4, edge=colors.TEXT if hovered else colors.EDGE)
    pen.text(
        text, box._replace(left=box.left + 6), BLACK if colors.is_light(color) else WHITE, SMALL
    )


def _curve(pen: Pen, knots: Knots) -> None:
    plot = knots.plot
    pen.box(knots.box, colors.WELL, 4)
    for part in np.linspace(0, 1, 5).tolist():
        x, y = plot.left + part * plot.width, plot.top + part * plot.height
        pen.line((x, plot.top), (x, plot.bottom), colors.BORDER)
        pen.line((plot.left, y), (plot.right, y), colors.BORDER)
    across = np.linspace(*knots.span(0), CURVE_SAMPLES)
    samples = zip(across.tolist(), knots.at(across).tolist(), strict=True)
    pen.stroke(map(knots.place, samples), colors.ACCENT, 1.8)
    for row in knots.rows:
        pen.dot(knots.place(row), 3.8, colors.TEXT, colors.WELL)


def _gradient(pen: Pen, knots: Knots) -> None:
    plot, parts = knots.plot, np.linspace(0, 1, GRADIENT_STRIPS + 1)
    low, high = knots.span(0)
    shades = knots.at(low + (high - low) * parts)
    if shades.shape[1] == 4:
        _checks(pen, plot)
    edges = pairwise((plot.left + plot.width * parts).tolist())
    for (left, right), ends in zip(edges, pairwise(map(to_bytes, shades.tolist())), strict=True):
        _across(pen, plot._replace(left=left, right=right), *ends)
    pen.box(plot, edge=colors.EDGE)
    for row in knots.rows:
        x, y = knots.place(row)
        pen.line((x, plot.bottom - 6), (x, y), colors.TEXT)
        pen.box(Box(x, y, x, y).grown(HANDLE / 2 - 1), to_bytes(row[1:4]), 0, colors.TEXT)


def _shade(pen: Pen, box: Box, corners: list[Color]) -> None:
    """A box whose colour runs between those of its corners, clockwise from the top left."""
    left, top, right, bottom = pen.pixels(box)
    dpg.draw_rectangle(
        (left, top),
        (right, bottom),
        color=colors.CLEAR,
        multicolor=True,
        corner_colors=corners,
        parent=pen.parent,
    )


def _across(pen: Pen, box: Box, left: Color, right: Color) -> None:
    _shade(pen, box, [left, right, right, left])


def _ring(pen: Pen, at: Point) -> None:
    pen.dot(at, 5.5, colors.CLEAR, BLACK)
    pen.dot(at, 4.5, colors.CLEAR, WHITE)


def paint_picker(pen: Pen, picker: ColorPicker) -> None:
    areas = {name: pen.unscaled(box) for name, box in picker.areas.items()}
    box, square, bar = pen.unscaled(picker.box), areas["square"], areas["hue"]
    (hue, saturation, value), color = picker.hsv, to_bytes(picker.color)
    pen.box(box.grown(4).moved((0, 4)), colors.SHADOW, 11)
    pen.box(box, colors.POPUP, 7, colors.EDGE)
    _across(pen, square, WHITE, to_bytes(hsv_to_rgb(hue, 1, 1)))
    _shade(pen, square, [colors.CLEAR, colors.CLEAR, BLACK, BLACK])
    _ring(pen, (square.left + saturation * square.width, square.bottom - value * square.height))
    hues = [to_bytes(hsv_to_rgb(sixth / 6, 1, 1)) for sixth in range(7)]
    for sixth, ends in enumerate(pairwise(hues)):
        corner = bar.left + bar.width * sixth / 6, bar.top
        _across(pen, Box.at(corner, bar.width / 6, bar.height), *ends)
    _ring(pen, (bar.left + hue * bar.width, bar.middle[1]))
    if alphas := areas.get("alpha"):
        _checks(pen, alphas)
        _across(pen, alphas, (*color[:3], 0), (*color[:3], 255))
        _ring(pen, (alphas.left + color[3] / 255 * alphas.width, alphas.middle[1]))
    _gain(pen, areas["gain"], picker.gain)
    _swatch(pen, areas["text"], color, to_hex(picker.color), False)


def _gain(pen: Pen, box: Box, gain: float) -> None:
    pen.box(box, colors.FIELD, 4)
    if share := min(log2(gain) / GAIN_STOPS, 1):
        pen.box(box._replace(right=box.left + share * box.width), colors.ACCENT_FILL, 4)
    room = Box(box.left + 6, box.top, box.right - 6, box.bottom)
    pen.text("brightness", room, colors.TEXT, SMALL)
    pen.text(f"× {gain:.3g}", room, colors.TEXT, SMALL, right=True)
