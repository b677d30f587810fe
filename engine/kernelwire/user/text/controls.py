"""The control that a comment asks for: `range 0 4`, `color` or `choices add, screen, multiply`.

It chooses only the widget. So a comment that is none of these, or that does not suit the type of
its uniform, is prose and never an error.
"""

import re
from dataclasses import dataclass

from ...glsl.types import Type

MOST_CHOICES = 256
# The greatest float32, beyond which a slider could hold nothing.
_LARGEST = 3.4e38
_LONGEST = 4096

_NUMBER = r"([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)[fu]?"
_RANGE = re.compile(
    rf"range[ :=]*[\[(]? ?{_NUMBER}(?: ?(?:,|\.\.\.?|…|to) ?| ){_NUMBER} ?[\])]?\.?", re.I | re.A
)
_COLOR = re.compile(r"colou?r\.?", re.I)
_CHOICES = re.compile(r"choices(?: ?[:=] ?| )(.+)", re.I)


@dataclass(frozen=True)
class Control:
    range: tuple[float, float] | None = None
    is_color: bool = False
    # The value is the index of one of these.
    choices: tuple[str, ...] = ()


def control_of(comment: str, kind: Type) -> Control:
    """What the text of a comment asks for, for a uniform of this type."""
    if kind.members or kind.dtype.kind == "b" or len(comment) > _LONGEST:
        return Control()
    text = " ".join(comment.replace("−", "-").split()).lstrip("/*!< ")
    if match := _RANGE.fullmatch(text):
        low, high = float(match[1]), float(match[2])
        return Control((low, high) if -_LARGEST < low < high < _LARGEST else None)
    if _COLOR.fullmatch(text):
        return Control(is_color=kind.dtype.kind == "f" and kind.shape in ((3,), (4,)))
    if (match := _CHOICES.fullmatch(text)) and not kind.shape:
        names = tuple(name.strip() for name in match[1].rstrip(",. ").split(","))
        if all(names) and 1 < len(names) <= MOST_CHOICES:
            return Control(choices=names)
    return Control()
