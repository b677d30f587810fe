"""`expect`: the node that makes a graph a test."""

from typing import Annotated

import numpy as np
from pydantic import Field

from ... import files
from ...dtypes import Array, Number, describe
from ...errors import ExpectationError, GraphError
from ...kernel import Buffer, File, Operand, check, depends_on, evaluate, node
from ...kernel.trace import current
from ..call import ReadsBack
from ..tracer import current_tracer

TOLERANCE = 1e-5
Tolerance = Annotated[float, Field(ge=0)] | None


@node(outputs=(), family="graph")
def expect(
    x: Buffer,
    expected: Operand | None = None,
    path: File | None = None,
    rtol: Tolerance = None,
    atol: Tolerance = None,
) -> None:
    """Fail the run unless a value has the expected shape and values. NaN equals NaN.

    Args:
        x: The value to judge.
        expected: What it should be.
        path: A file that holds what it should be, in place of `expected`.
        rtol: The relative tolerance. By default it is 1e-5 for floats and 0 for integers.
        atol: The absolute tolerance, with the same defaults.
    """
    if (expected is None) == (not path):
        raise GraphError("it needs either `expected` or a `path`.")
    if current_tracer().loops:
        # Every pass is to be judged, so the loop must be traced pass by pass.
        raise ReadsBack

    def judge(actual: Array, wanted: Array) -> None:
        if difference := differences(actual, wanted, rtol, atol):
            raise ExpectationError(difference)

    if isinstance(expected, Number):
        check(lambda actual: judge(actual, np.array(expected)), x)
    elif expected is not None:
        check(judge, x, evaluate(expected))
    elif path:
        depends_on(file := files.located(current().frame.folder, path))
        stored = files.read(file, column=list(x.dtype.names or ()) or None).array
        check(lambda actual: judge(actual, stored), x)


def differences(
    actual: Array, expected: Array, rtol: float | None = None, atol: float | None = None
) -> str | None:
    """How many elements differ and which is the worst, or None if the arrays agree."""
    if actual.shape != expected.shape:
        return f"the shape is {describe(actual.shape)}, not {describe(expected.shape)}."
    if actual.dtype.names or expected.dtype.names:
        return _table_differences(actual, expected, rtol, atol)
    whole = actual.dtype.kind in "biu" and expected.dtype.kind in "biu"
    exact = (whole or actual.dtype.kind in "biu") and rtol is None and atol is None
    relative, absolute = ((0 if whole else TOLERANCE) if t is None else t for t in (rtol, atol))
    wide = np.result_type(actual, expected, np.float64)
    with np.errstate(all="ignore"):
        close = np.isclose(actual.astype(wide), expected.astype(wide), relative, absolute, True)
        wrong = np.asarray(actual != expected if exact else ~close)
        if not wrong.any():
            return None
        gap = np.abs(actual.astype(wide) - expected.astype(wide))
    ranked = np.where(wrong, np.nan_to_num(gap, nan=np.inf), -1)
    worst = np.unravel_index(np.argmax(ranked), actual.shape)
    pair = f"{actual[worst]!s}, not {expected[worst]!s}"
    if not actual.shape:
        return f"the value is {pair}."
    count, place = np.count_nonzero(wrong), list(map(int, worst))
    return f"{count:,} of {actual.size:,} elements differ. The worst, at {place}, is {pair}."


def _table_differences(
    actual: Array, expected: Array, rtol: float | None, atol: float | None
) -> str | None:
    have, want = (sorted(array.dtype.names or ()) for array in (actual, expected))
    if have != want:
        return f"the fields are {have or 'none'}, not {want or 'none'}."
    found = ((name, differences(actual[name], expected[name], rtol, atol)) for name in have)
    return next((f"in {name}, {text}" for name, text in found if text), None)
