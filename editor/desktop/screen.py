"""`Screen`: how large the window is at first, and at what scale its contents are drawn."""

from dataclasses import dataclass
from math import floor

# The smallest window that holds everything, and the smallest that is pleasant, at scale 1.
LEAST_SIZE, GOOD_SIZE = (840, 480), (1280, 720)


@dataclass(frozen=True)
class Screen:
    """The pixels of the main monitor that a window may cover. `scale` is its DPI over 96."""

    left: int
    top: int
    width: int
    height: int
    scale: float = 1.0

    @property
    def window(self) -> tuple[int, int, int, int]:
        """The left, top, width and height of a new window: most of the screen, in its middle."""
        width, height = (
            min(room, max(room * 5 // 6, round(good * self.scale)))
            for room, good in zip((self.width, self.height), GOOD_SIZE, strict=True)
        )
        left, top = (self.width - width) // 2, (self.height - height) // 2
        return self.left + left, self.top + top, width, height

    @property
    def least_window(self) -> tuple[int, int]:
        return min(LEAST_SIZE[0], self.width), min(LEAST_SIZE[1], self.height)


def largest_scale(width: int, height: int) -> float:
    """The most that a window has room for. It goes by quarters, since each change remakes fonts."""
    return max(floor(4 * min(width / LEAST_SIZE[0], height / LEAST_SIZE[1])) / 4, 1.0)
