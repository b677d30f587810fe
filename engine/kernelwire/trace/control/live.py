"""The live inputs: `clock`, `mouse` and `key`."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from ...kernel import Buffer, Range, node
from ...kernel.live import from_live, live_clock
from ...kernel.trace import current
from ...live import KEYS, SETTABLE

# In a file, the key 1 is easily typed as a number.
_spelled = BeforeValidator(lambda name: str(name).lower() if type(name) in (str, int) else name)


@node(outputs=SETTABLE["clock"], family="graph")
def clock(
    fps: Annotated[float, Field(ge=1e-6, le=1e9), Range(1, 240)] = 60,
) -> tuple[Buffer, Buffer]:
    """Seconds: the wall clock while the editor plays, and else the graph's pass over `fps`.

    Args:
        fps: Passes to the second, when there is no wall clock.

    Returns:
        time: Seconds since the first pass.
        dt: Seconds since the last pass.
    """
    time, dt, _ = live_clock(fps, current().frame.id)
    return time, dt


@node(outputs=SETTABLE["mouse"], family="graph")
def mouse() -> dict[str, Buffer]:
    """The pointer over the viewer's picture. With no window it rests in the middle.

    Returns:
        x: From 0 at the picture's left to 1 at its right.
        y: From 0 at its top to 1 at its bottom.
        dx: How far x has moved since the last pass.
        dy: How far y has moved since the last pass.
        down: Whether the left button is held.
    """
    id = current().frame.id

    def output(name: str) -> Buffer:
        kind = np.bool_ if name == "down" else np.float32
        return from_live("mouse", lambda now: kind(getattr(now.of(id), name)))

    return {name: output(name) for name in SETTABLE["mouse"]}


@node(outputs=SETTABLE["key"], family="graph")
def key(name: Annotated[Literal[KEYS], _spelled] = "space") -> tuple[Buffer, Buffer]:  # type: ignore[valid-type]
    """A key, while the viewer has the focus. With no window it is up.

    Args:
        name: Which key.

    Returns:
        down: Whether it is held.
        pressed: True for the one pass in which it goes down.
    """
    id = current().frame.id
    return (
        from_live("key", lambda now: name in now.of(id).keys),
        from_live("key", lambda now: name in now.of(id).pressed),
    )
