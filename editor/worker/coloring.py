"""Turning numbers into pixels."""

from colorsys import hsv_to_rgb
from functools import cache

import numpy as np

from ..colors import ACCENT, SERIES
from ..engine import Array
from .gpu import DType

COLOR_MAPS = ("gray", "viridis", "magma", "inferno", "turbo", "coolwarm", "twilight")
# Not a scale: each whole number has a colour of its own.
LABELS = "labels"
# In none of the colour maps.
NOT_FINITE = (255, 0, 220, 255)
_SHAPE_SHADES = np.array([(18, 34, 66), ACCENT[:3], (232, 242, 255)])


@cache
def color_table(name: str) -> Array:
    """256×4 bytes."""
    if name == "gray":
        return np.array([(level, level, level, 255) for level in range(256)], np.uint8)
    from cmap import Colormap

    return np.asarray(np.round(Colormap(name).lut(256)[:256] * 255), np.uint8)


def natural_map(dtype: DType) -> str:
    return "viridis" if dtype.kind in "iu" else "gray"


def natural_range(
    low: float, high: float, mean: float, dtype: DType, lanes: int
) -> tuple[float, float]:
    """0 to 1 for what looks like a picture, so that its brightness shows; else the extremes."""
    in_color = lanes > 2
    if in_color and dtype.kind in "iu" and low >= 0 and high <= 255:
        return 0.0, 255.0
    # A render's highlights may be far above 1.
    lit = in_color and low > -0.25 and mean <= 1
    spread = low >= -0.01 and high <= 1.01 and (high - low > 0.25 or low == high)
    return (0.0, 1.0) if lit or spread else (low, high if high > low else low + max(abs(low), 1))


def colored(
    values: Array,
    low: float,
    high: float,
    color_map: str,
    *,
    exposure: float = 0,
    linear: bool = False,
) -> Array:
    """Rows × columns × 1 to 4 lanes as RGBA bytes. Two lanes are red and green.

    The range, the `exposure` in stops, and the encoding of `linear` light as sRGB leave alpha be.
    """
    lanes = values.shape[2]
    if color_map == LABELS and lanes == 1:
        return label_colors(values[..., 0])
    with np.errstate(all="ignore"):
        numbers = np.abs(values) if values.dtype.kind == "c" else values
        exact: type = np.float32 if numbers.dtype in (np.float32, np.bool_) else np.float64
        gain = 2.0**exposure / ((high - low) or 1)
        shares = (numbers[..., :3].astype(exact, copy=False) - low) * gain
        levels = _bytes(_srgb(shares) if linear else shares)
        opacity = _opacity(numbers[..., 3]) if lanes == 4 else 255
    if lanes == 1:
        pixels = color_table(color_map).view(np.uint32)[levels, 0].view(np.uint8)
    else:
        pixels = np.zeros((*values.shape[:2], 4), np.uint8)
        pixels[..., : min(lanes, 3)] = levels
        pixels[..., 3] = opacity
    finite = np.isfinite(numbers)
    if not finite.all():
        pixels[~finite.all(axis=2)] = NOT_FINITE
    return np.asarray(pixels)


def label_colors(labels: Array) -> Array:
    """RGBA bytes, black for 0. Numbers that are near each other get colours that are not."""
    with np.errstate(invalid="ignore"):
        numbers = labels.real.astype(np.int64)
    table = _label_table()
    return np.asarray(table[np.where(numbers, 1 + (numbers - 1) % (len(table) - 1), 0)])


@cache
def _label_table() -> Array:
    """Hues a golden angle apart, in three strengths and two brightnesses. Their count is prime."""
    colors = [
        hsv_to_rgb((0.08 + at * 0.381966) % 1, (0.85, 0.55, 0.7)[at % 3], (1, 0.8)[at // 4 % 2])
        for at in range(1021)
    ]
    return _bytes(np.pad([(0, 0, 0), *colors], ((0, 0), (0, 1)), constant_values=1))


def overlaid(picture: Array, labels: Array, outline: Array) -> Array:
    """RGBA bytes, tinted where there is a label, and fully in its colour on the `outline`."""
    share = (np.where(outline, 256, 90) * (labels != 0)).astype(np.uint16)[..., None]
    return np.asarray((picture * (256 - share) + label_colors(labels) * share) >> 8, np.uint8)


def _bytes(shares: Array) -> Array:
    return np.asarray(np.clip(shares * 255 + 0.5, 0, 255), np.uint8)


def _srgb(light: Array) -> Array:
    return np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)


def opaque_level(dtype: DType, greatest: float) -> int:
    """The alpha that is opaque: 1 for floats, and for integers the top of 8 or 16 bits."""
    return 1 if dtype.kind in "fb" else 255 if greatest <= 255 else 65535


def _opacity(alpha: Array) -> Array | int:
    levels = _bytes(alpha / opaque_level(alpha.dtype, alpha.max(initial=0)))
    # A fourth channel of nothing is a shader's padding, and hiding all would help no one.
    return levels if levels.any() else 255


def shaded(shades: Array) -> Array:
    """What `draw_shapes` gives as RGBA bytes."""
    ramps = [np.interp(np.arange(256), (0, 170, 255), lane) for lane in _SHAPE_SHADES.T]
    table = np.stack([*ramps, np.arange(256).clip(0, 1) * 255], axis=1).astype(np.uint8)
    return np.asarray(table[shades])


def plotted(lines: Array, width: int, height: int) -> Array:
    """Lines × samples × (least, greatest), from 0 to 1, as RGBA bytes. NaN leaves a gap."""
    pixels, rows = np.zeros((height, width, 4), np.uint8), np.arange(height)[::-1, None] + 0.5
    count, half = lines.shape[1], width / 220
    edges = np.linspace(0, count - 1, width + 1)
    for index, line in enumerate(3 * half + lines * (height - 6 * half)):
        low, high = (np.interp(edges, np.arange(count), ends) for ends in line.T)
        # A column spans from its left edge to its right, which joins it to its neighbours.
        low, high = np.fmin(low[:-1], low[1:]) - half, np.fmax(high[:-1], high[1:]) + half
        opacity = np.nan_to_num(np.minimum(rows - low, high - rows) + 0.5).clip(0, 1) * 255
        on_top = opacity >= np.maximum(pixels[..., 3], 1)
        color = SERIES[index % 4] if len(lines) > 1 else ACCENT
        pixels[on_top | (pixels[..., 3] == 0), :3] = color[:3]
        pixels[on_top, 3] = opacity[on_top]
    return pixels
