"""What the viewer's ways of looking have in common."""

from dataclasses import dataclass
from typing import Protocol

from kernelwire.kernel import Form

from ..live.engine import Answer
from ..live.looking.questions import Plane, Question
from ..thumbnails import Box


@dataclass(frozen=True)
class Scene:
    """What to show, and where. `answer` is the latest about this value, to any question."""

    box: Box
    form: Form
    plane: Plane
    bounds: tuple[float, float] | None
    color_map: str | None
    answer: Answer | None

    @property
    def size(self) -> tuple[int, int]:
        return max(int(self.box[2] - self.box[0]), 1), max(int(self.box[3] - self.box[1]), 1)


class View(Protocol):
    """`readout` tells of what is under the mouse."""

    region: int
    readout: str

    def fit(self) -> None:
        """Show all of the value."""

    def update(self, scene: Scene) -> Question:
        """Follow the mouse, draw what is known, and say what is wanted next."""
