from math import prod
from typing import Any, Literal, TypeAlias

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT64,
    Array,
    Buffer,
    Edge,
    Term,
    apply,
    broadcast,
    describe,
    from_parameter,
    is_wired,
    node,
    reduce,
    reshaped,
    shifted,
    single,
    term,
    to_array,
)

from ..table.words import as_numbers, restored

Mode: TypeAlias = Literal[
    "constant", "edge", "reflect", "symmetric", "wrap", "maximum", "minimum", "mean"
]
Width: TypeAlias = int | tuple[int, ...] | tuple[tuple[int, ...], ...]

# NumPy and SciPy mean different things by "reflect".
EDGES: dict[Mode, Edge] = {
    "constant": "constant",
    "edge": "nearest",
    "reflect": "mirror",
    "symmetric": "reflect",
    "wrap": "wrap",
}
Statistic = Literal["min", "max", "mean"]
STATISTICS: dict[Mode, Statistic] = {"maximum": "max", "minimum": "min", "mean": "mean"}


def reference(x: Array, width: Any, mode: Mode, value: float) -> Array:
    if mode == "constant":
        return np.pad(x, width, constant_values=value)
    return np.pad(x, width, mode)


def _pairs(width: Width, x: Buffer, ndim: int) -> list[list[int]]:
    """[before, after] for each of `ndim` axes."""
    try:
        given = np.array(width, int)
        axes = x.ndim if given.ndim == 2 and len(given) == x.ndim else len(x.space)
        pairs: list[list[int]] = np.broadcast_to(given, (axes, 2)).tolist()
    except (ValueError, OverflowError):
        raise NodeError(
            f"width must be a number, [before, after], or such a pair for each axis of "
            f"{x.describe()}."
        ) from None
    if (given < 0).any():
        raise NodeError("width cannot be negative. `slice` cuts edges off.")
    return pairs + [[0, 0]] * (ndim - axes)


def _with_statistic(x: Term, pairs: list[list[int]], op: Statistic) -> Term:
    """Each axis in turn gets the statistic of its lines, so corners get that of the padding."""
    for axis, (before, after) in enumerate(pairs):
        if before or after:
            whole = op == "mean" and x.dtype.kind in "iu"
            # float32 would lose the last digits of large integers.
            found = term(reduce(term(x, FLOAT64) if whole else x, op, axis))
            found = term(apply("round", found) if whole else found, x.dtype)
            outer, (size, *inner) = x.shape[:axis], x.shape[axis:]
            outside = reshaped(found, (*outer, 1, *inner))
            shape = (*outer, before + size + after, *inner)
            x = shifted(x, [*[0] * axis, -before], "constant", outside, shape)
    return x


@node(reference=reference, examples=[{"width": 2, "value": 7}, {"width": [0, 9], "mode": "wrap"}])
def pad(
    x: Buffer, width: Width = 1, mode: Mode = "constant", value: int | float | Buffer = 0
) -> Term | Buffer:
    """Add elements at the ends of each axis, as `np.pad`.

    Args:
        x: An array or a table.
        width: How many: a number, [before, after], or such a pair for each axis. A picture's
            channels are padded only if they have a pair of their own.
        mode: What they are. Beyond 1 2 3, edge gives 3 3, reflect 2 1, symmetric 3 2 and
            wrap 1 2, and maximum, minimum and mean repeat that of the line.
        value: The constant. A table gets zeros.
    """
    source = as_numbers(x)
    pairs = _pairs(width, x, source.ndim)
    shape = tuple(size + sum(pair) for size, pair in zip(source.shape, pairs, strict=True))
    if prod(shape) >= 2**31:
        raise NodeError(f"padding to {describe(shape)} makes more elements than a buffer holds.")
    if x.dtype.names and (value != 0 or mode in STATISTICS):
        raise NodeError("a table can be padded with zeros, but with no other value.")
    if not is_wired(value):
        value = from_parameter(to_array, value, source.dtype)
    outside = single("value", value, source.dtype)
    if source.size and mode in STATISTICS:
        padded = _with_statistic(term(source), pairs, STATISTICS[mode])
    elif source.size:
        padded = shifted(source, [-before for before, _ in pairs], EDGES[mode], outside, shape)
    elif mode == "constant" or 0 in shape:
        padded = reshaped(broadcast(outside, shape), shape, source.channels)
    else:
        raise NodeError(f"{x.describe()} has no elements for the mode {mode} to repeat.")
    return restored(padded, x.dtype)
