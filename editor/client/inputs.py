"""The clock, the mouse and the keys, gathered from the window's frames for the graph's passes."""

from ..engine import Live

# The passes a second of a clock that has not been played, and of Step.
RATE = 60


class LiveInputs:
    """A pass may outlast many frames, so a drag or a key press is kept until one takes it.

    `time` is None until the graph has been played. `changes` counts what a paused graph shows:
    drags, and keys going down or up.
    """

    def __init__(self) -> None:
        self.time: float | None = None
        self.changes = 0
        self._place = self._taken = (0.5, 0.5)
        self._is_over = self._down = False
        # Where the button was last down, if no pass has taken that yet.
        self._dragged: tuple[float, float] | None = None
        self._keys = self._pressed = frozenset[str]()

    def point(self, place: tuple[float, float] | None, down: bool) -> None:
        """Follow the mouse, from 0 to 1 across the picture, or None while it is elsewhere."""
        if down != self._down or (down and place != self._place):
            self.changes += 1
            self._dragged = place if down else self._dragged
        # Neither coming in from elsewhere nor the way to a press is a movement.
        if place and ((down and not self._down) or not (self._is_over or self._dragged)):
            self._taken = place
        self._place, self._is_over, self._down = place or self._place, bool(place), down

    def hold(self, keys: frozenset[str]) -> None:
        self.changes += keys != self._keys
        self._pressed, self._keys = self._pressed | (keys - self._keys), keys

    def take(self, seconds: float | None) -> Live:
        """What has happened since the last call. A clock that has been played goes on so long."""
        if self.time is not None:
            self.time += seconds or 0
        (x, y), (last_x, last_y) = self._dragged or self._place, self._taken
        live = Live(
            time=self.time,
            dt=None if self.time is None else seconds,
            x=x,
            y=y,
            dx=x - last_x,
            dy=y - last_y,
            down=self._down or self._dragged is not None,
            keys=self._keys | self._pressed,
            pressed=self._pressed,
        )
        # A paused graph has yet to see the release.
        self.changes += live.down != self._down or live.keys != self._keys
        self._taken, self._dragged, self._pressed = (x, y), None, frozenset()
        return live
