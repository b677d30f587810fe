"""Turns what a checked launch reported into the node's error and warnings."""

from ...dtypes import Array, Shape
from ...glsl.source import fault
from ...kernel import Alarm, Status, warn
from ...kernel.trace import current
from ..text.checks import Checks
from ..text.findings import CUT_SHORT, findings

_MOST_ERRORS = 5


def report(checks: Checks, shapes: list[Shape], bits: list[int]) -> Status:
    """The buffer for the guards to fill. `shapes` and `bits` are those of the covered ports."""
    for note in checks.unchecked:
        warn(note)
    if not current().checked:
        # Only the loops are watched.
        return Status(bits[-1], Alarm(CUT_SHORT, stop=1))
    # A NaN is news only if the node was not given one, which the engine finds out for all nodes.
    not_finite: list[str] = []
    current().frame.not_finite = lambda: " ".join(not_finite[:_MOST_ERRORS])

    def judge(words: Array) -> list[str]:
        found = findings(checks, words, list(zip(shapes, bits, strict=False)))
        not_finite[:] = [str(one) for one in found if one.kind == "finite"]
        errors = [one for one in found if one.is_error][:_MOST_ERRORS]
        if errors:
            prints = [one for one in found if one.kind == "print"]
            lines = [errors[0].reason, *map(str, errors[1:] + prints)]
            error = fault(errors[0].place, "\n".join(lines))
            vars(error)["findings"] = (*errors, *prints)
            raise error
        return [one.warning() for one in found if one.kind != "finite"]

    return Status(bits[-1], judge)
