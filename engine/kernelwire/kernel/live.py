"""How a node's function asks for the clock, the mouse and the keys.

The `Moment` of a pass is one variable of the trace, and each live value is derived from it. So a
replay patches them like any other number, wherever the node stands, and traces nothing.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from ..dtypes import FLOAT32
from ..ir.buffer import Buffer, constant
from ..ir.terms import term
from ..ir.variables import Variable, derived
from ..live import Moment
from .evaluate import evaluate
from .trace import current

Source = Literal["clock", "mouse", "key", "video"]


class Clock(NamedTuple):
    """Seconds since the first pass and since the last, as float32, and the pass's number."""

    time: Buffer
    dt: Buffer
    frame: Buffer


def moment(source: Source) -> Variable | Moment:
    """The present pass's `Moment`, for `derived`. The running node now depends on `source`."""
    return current().moment(source)


def from_live(source: Source, function: Callable[[Moment], Any]) -> Buffer:
    """The NumPy array or scalar that `function` makes of each pass's `Moment`.

    It is called again for each replay, so it must not use the trace, and must keep to one shape
    and type. An export has the values of a first pass at rest.
    """
    return constant(derived(lambda now: np.asarray(function(now)), moment(source)))


def live_clock(fps: float = 60, id: str | None = None) -> Clock:
    """The wall clock while the editor plays, and else `fps` passes to the second.

    A `clock` node gives its `id`, by which it may be set alone.
    """
    if (counter := current().exported_step()) is not None:
        dt = constant(np.array(1 / fps, FLOAT32))
        return Clock(evaluate(term(counter, FLOAT32) / fps), dt, counter)

    def seconds(now: Moment, name: str, passes: int) -> np.float32:
        given = getattr(now.shared if id is None else now.of(id), name)
        return np.float32(passes / fps if given is None else given)

    return Clock(
        from_live("clock", lambda now: seconds(now, "time", now.step)),
        from_live("clock", lambda now: seconds(now, "dt", 1)),
        from_live("clock", lambda now: np.int32(now.step)),
    )
