"""The editor's colours, as RGBA bytes."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .engine import ARRAY_INPUTS, Array, FrameColor

Color: TypeAlias = tuple[int, int, int, int]
# What a wire carries, as far as its colour tells.
ColorKey: TypeAlias = Literal[
    "unknown", "float", "int", "bool", "complex", "picture", "table", "queue", "feedback"
]  # fmt: skip


def _hex(code: int, alpha: int = 255) -> Color:
    return code >> 16, code >> 8 & 255, code & 255, alpha


# Surfaces, from the back to the front.
CANVAS = _hex(0x15171C)
GRID = _hex(0x23262E)
WELL = _hex(0x111317)
PANEL = _hex(0x1D2027)
NODE = _hex(0x272B34)
FIELD = _hex(0x343945)
FIELD_HOVER = _hex(0x404655)
BORDER = _hex(0x30343F)

TEXT = _hex(0xE4E7EE)
MUTED = _hex(0x9AA2B3)
FAINT = _hex(0x687083)

ACCENT = _hex(0x5B9DFF)
ACCENT_FILL = _hex(0x2F5FA8)
SELECTED = _hex(0xFFC266)
GOOD = _hex(0x5FD49A)
WARNING = _hex(0xF2B84B)
ERROR = _hex(0xFF6B6B)
ERROR_FILL = _hex(0x5A262C)
FUSED = _hex(0xB78CFF)
CLEAR = _hex(0, 0)

# For the lines of a plot, which for a picture's channels are red, green, blue and alpha.
SERIES = (_hex(0xFF7A7A), GOOD, ACCENT, MUTED, WARNING, FUSED)


# On the canvas.
FOOTER: Color = (31, 34, 42, 255)
SHADOW: Color = (0, 0, 0, 70)
EDGE: Color = (58, 63, 77, 255)
NOTE: Color = (58, 54, 38, 235)
NOTE_EDGE: Color = (110, 100, 62, 255)
NOTE_TEXT: Color = (236, 226, 190, 255)
WARNING_FILL: Color = (74, 60, 32, 255)
ERROR_TEXT: Color = (255, 206, 206, 255)
POPUP: Color = (33, 36, 45, 255)


PORT_COLORS: dict[ColorKey, Color] = {
    "unknown": (128, 136, 154, 255),
    "float": (112, 178, 255, 255),
    "int": (98, 208, 150, 255),
    "bool": (236, 148, 200, 255),
    "complex": (96, 214, 220, 255),
    "picture": (232, 208, 96, 255),
    "table": (176, 150, 255, 255),
    "queue": (255, 150, 92, 255),
    "feedback": (255, 122, 140, 255),
}

FRAMES: dict[FrameColor, Color] = {
    "gray": (150, 158, 176, 255),
    "blue": (104, 164, 255, 255),
    "teal": (84, 204, 200, 255),
    "green": (122, 204, 120, 255),
    "yellow": (230, 196, 92, 255),
    "red": (244, 128, 116, 255),
    "purple": (188, 146, 255, 255),
}

_FAMILIES: dict[str, Color] = {
    "buffer": (40, 104, 92, 255),
    "graph": (70, 78, 100, 255),
    "elementwise": (46, 88, 142, 255),
    "array": (52, 96, 118, 255),
    "table": (86, 74, 138, 255),
    "primitive": (64, 78, 152, 255),
    "filter": (100, 72, 146, 255),
    "picture": (122, 98, 44, 255),
    "analysis": (74, 106, 58, 255),
    "signal": (38, 102, 118, 255),
    "geometry": (100, 106, 48, 255),
    "queue": (138, 82, 48, 255),
    "kernel": (132, 58, 112, 255),
}


def header(type: str, family: str | None) -> Color:
    """That of a card. Inputs count as buffers, and a placeholder, which has no family, is gray."""
    if family is None:
        return FIELD
    return _FAMILIES.get("buffer" if type in ARRAY_INPUTS else family, _FAMILIES["array"])


def faded(color: Color, opacity: float) -> Color:
    return color[0], color[1], color[2], round(color[3] * opacity)


def is_light(pixels: ArrayLike) -> Array:
    """For each colour, whether text on it should be dark."""
    return np.asarray(np.asarray(pixels)[..., :3] @ (0.3, 0.6, 0.1) > 130)
