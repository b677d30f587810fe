"""A node's checks as data.

A check is a Python function that judges a few words of status, and an export cannot carry it. So
it is asked here which words it minds being set, or being zero, and run.py watches those.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...dtypes import Array
from ...kernel.buffer import Buffer
from ...kernel.ops import Check

WORDS_TRIED = 256
ADVICE = "`kernelwire run` on these inputs says more."
FAULT = f"it met a value that it cannot work with, such as an index out of range. {ADVICE}"
DOUBT = f"it dropped or clamped some values. {ADVICE}"


@dataclass(frozen=True)
class Alarm:
    """It goes off unless "one of these `words` is set" is as `expected`."""

    node: str
    buffer: Buffer
    words: list[int]
    expected: bool
    fatal: bool
    message: str


def alarms(check: Check, seen: Sequence[Array]) -> list[Alarm]:
    """`seen` is what the check's buffers held at export. If that is an error, it is raised."""
    objected = bool(check.judge(*seen))
    found = []
    for at, (buffer, values) in enumerate(zip(check.buffers, seen, strict=True)):
        if values.dtype.kind not in "biu" or buffer.storage.data is not None:
            continue
        trials = np.eye(min(values.size, WORDS_TRIED) + 1, values.size, -1, values.dtype)
        on_zero, *on_word = (
            _verdict(check, [*seen[:at], trial.reshape(values.shape), *seen[at + 1 :]])
            for trial in trials
        )
        if on_zero and on_word == [None]:
            found.append(Alarm(check.node, buffer, [0], True, *on_zero))
        for fatal in () if on_zero else (True, False):
            words = [word for word, said in enumerate(on_word) if said and said[0] == fatal]
            # A word that was set in a run which passed is no sign of trouble by itself.
            words = [word for word in words if (objected and not fatal) or not values.flat[word]]
            if words:
                message = FAULT if fatal else DOUBT
                found.append(Alarm(check.node, buffer, words, False, fatal, message))
    return found


def _verdict(check: Check, values: Sequence[Array]) -> tuple[bool, str] | None:
    """Whether the judge's objection is fatal, and its words."""
    try:
        said = check.judge(*values)
    except Exception as error:
        # A made-up status may make no sense to the judge, which is an objection too.
        return True, str(error)
    return (False, said if isinstance(said, str) else " ".join(said)) if said else None
