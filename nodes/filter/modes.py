"""What filters see beyond the edges: SciPy's modes, one for all axes or one for each."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Literal, TypeAlias, cast

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import Array, Buffer, Edge, Term, shifted, strided, strides, term

from .window import Window

Mode: TypeAlias = Literal[
    "reflect", "nearest", "mirror", "wrap", "constant", "grid-mirror", "grid-wrap", "grid-constant"
]
Modes: TypeAlias = Mode | list[Mode]

# On whole coordinates, each of SciPy's grid modes is one of the others.
_SYNONYMS = {"grid-mirror": "reflect", "grid-wrap": "wrap", "grid-constant": "constant"}
_PADDINGS = {"reflect": "symmetric", "nearest": "edge", "mirror": "reflect", "wrap": "wrap"}


def edges_by_axis(mode: Modes, axes: Iterable[int]) -> dict[int, Edge]:
    """The mode of each of these axes, without the grid modes."""
    axes = list(axes)
    modes = mode if isinstance(mode, list) else [mode] * len(axes)
    if len(modes) != len(axes):
        raise NodeError(
            f"mode has {len(modes)} values, and {len(axes)} axes of x are filtered. "
            "Give one mode, or one for each."
        )
    return {
        axis: cast(Edge, _SYNONYMS.get(one, one)) for axis, one in zip(axes, modes, strict=True)
    }


def with_edges(
    edges: Mapping[int, Edge],
    filtered: Callable[[Term, Window], Buffer | Term],
    x: Term,
    window: Window,
) -> Buffer | Term:
    """Run a filter that knows one mode. Axes with another are padded before and cropped after.

    The filter's own is constant if any is, so that a corner beyond such an axis holds cval.
    """
    used = [edges[axis] for axis in window.axes] or [window.mode]
    window = replace(window, mode="constant" if "constant" in used else used[-1])
    others = [axis for axis in window.axes if edges[axis] != window.mode]
    if not others or not x.size:
        return filtered(x, window)
    padded = x
    for axis in others:
        own = window.only(axis)
        shape = tuple(n + size - 1 for n, size in zip(padded.shape, own.sizes, strict=True))
        padded = shifted(padded, [-taps for taps in own.before], edges[axis], shape=shape)
    steps = strides(padded.shape)
    start = sum(window.before[axis] * steps[axis] for axis in others)
    return strided(term(filtered(padded, window)), x.shape, steps, start, x.channels)


def reference_with_edges(
    edges: Mapping[int, Edge], filtered: Callable[[Array, Edge], Array], x: Array, margin: int
) -> Array:
    """For twins: SciPy's filters with a footprint or weights take only one mode."""
    if len(set(edges.values())) < 2 or not x.size:
        return filtered(x, next(iter(edges.values()), "reflect"))
    inner = [slice(None)] * x.ndim
    for axis, edge in edges.items():
        if edge != "constant":
            widths = [(margin, margin) if other == axis else (0, 0) for other in range(x.ndim)]
            x = np.pad(x, widths, _PADDINGS[edge])  # type: ignore[call-overload]
            inner[axis] = slice(margin, -margin)
    return filtered(x, "constant")[tuple(inner)]
