"""`Alarm`: a check on a few values after the run, as data that an export can carry too."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ..dtypes import Array
from ..errors import NodeError


@dataclass(frozen=True)
class Alarm:
    """Goes off unless all of the flat values from `start` up to `stop` lie in `low`…`high`.

    By default, then, it goes off when any value is not zero. It fails the run with `message` as an
    `error` of that class, or with no class it is a warning. `explain` words the message anew from
    all the values, where Python is at hand.
    """

    message: str
    low: float = 0
    high: float = 0
    start: int = 0
    stop: int | None = None
    error: type[NodeError] | None = NodeError
    explain: Callable[[Array], str] | None = None

    def __call__(self, values: Array) -> str | None:
        watched = values.reshape(-1)[self.start : self.stop].astype(float)
        if ((watched >= self.low) & (watched <= self.high)).all():
            return None
        message = self.explain(values) if self.explain else self.message
        if self.error:
            raise self.error(message)
        return message


# Alarms on one buffer; or a function of the downloaded buffers, which raises the node's error or
# returns warnings. A graph with such a function cannot be exported.
Judge: TypeAlias = Alarm | Sequence[Alarm] | Callable[..., str | Sequence[str] | None]


def alarms_of(judge: Judge) -> Sequence[Alarm] | None:
    """None if it is a function."""
    if isinstance(judge, Alarm):
        return [judge]
    return None if callable(judge) else judge


def verdict(judge: Judge, *values: Array) -> list[str]:
    """The judge's warnings. It raises the judge's error."""
    said = judge(*values) if callable(judge) else [alarm(*values) for alarm in judge]
    return [said] if isinstance(said, str) else [message for message in said or () if message]
