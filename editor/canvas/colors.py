"""The colours of types and of node families."""

from .. import theme
from ..engine import FrameColor
from ..model.summary import ColorKey
from ..theme import Color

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
# A graph's own inputs are buffers too.
_SOURCES = ("input", "image")

FOOTER: Color = (31, 34, 42, 255)
SHADOW: Color = (0, 0, 0, 70)
EDGE: Color = (58, 63, 77, 255)
NOTE: Color = (58, 54, 38, 235)
NOTE_EDGE: Color = (110, 100, 62, 255)
NOTE_TEXT: Color = (236, 226, 190, 255)
WARNING_FILL: Color = (74, 60, 32, 255)
ERROR_TEXT: Color = (255, 206, 206, 255)
POPUP: Color = (33, 36, 45, 255)


def header(type: str, family: str | None) -> Color:
    """Grey for a placeholder, which has no family."""
    if family is None:
        return theme.FIELD
    return _FAMILIES.get("buffer" if type in _SOURCES else family, _FAMILIES["array"])
