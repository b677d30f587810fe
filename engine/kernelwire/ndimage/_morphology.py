"""Minima and maxima over windows, and the morphology of masks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..frontend.arithmetic import truth
from ..frontend.array import array_of, static
from ..frontend.control import repeat
from ..frontend.shapes import axes_of
from ..frontend.values import refusal
from ._calls import applied, offered, per_axis, scipy_function

# A loop that runs until nothing changes may take so many passes.
ENDLESS = 2**30


def generate_binary_structure(rank: int, connectivity: int) -> Any:
    """The neighbours that differ on at most `connectivity` of `rank` axes, as a NumPy array."""
    return np.asarray(abs(np.indices((3,) * int(rank)) - 1).sum(0) <= max(int(connectivity), 1))


def _windowed(op: str, input: Any, size: Any, footprint: Any, **params: Any) -> Any:
    if size is None and footprint is None:
        raise refusal("give a size or a footprint.")
    return applied("morphology", {"x": input, "footprint": footprint}, op=op, size=size, **params)


@scipy_function
def minimum_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """The least value of each window."""
    return grey_erosion(input, size, footprint, None, None, mode, cval, origin, axes=axes)


@scipy_function
def maximum_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """The greatest value of each window."""
    # A dilation turns its window round, so it gets one that is turned already.
    count = len(axes_of(axes, input.ndim))
    sizes = per_axis(size or 1, count) if footprint is None else np.shape(footprint)
    shifts = per_axis(origin, count)
    turned = [-shift - (n % 2 == 0) for shift, n in zip(shifts, sizes, strict=True)]
    footprint = None if footprint is None else np.flip(footprint)
    origin = turned if any(turned) else 0
    return grey_dilation(input, size, footprint, None, None, mode, cval, origin, axes=axes)


@scipy_function
def minimum_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Any:
    """`minimum_filter` along one axis."""
    return minimum_filter(input, size, None, None, mode, cval, origin, axes=[axis])


@scipy_function
def maximum_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Any:
    """`maximum_filter` along one axis."""
    return maximum_filter(input, size, None, None, mode, cval, origin, axes=[axis])


def _grey(name: str, summary: str, work: Callable[..., Any]) -> Callable[..., Any]:
    """`work` takes the input, and a function that applies an operation of the node to it."""

    def function(
        input: Any,
        size: Any = None,
        footprint: Any = None,
        structure: None = None,
        output: Any = None,
        mode: Any = "reflect",
        cval: float = 0.0,
        origin: Any = 0,
        *,
        axes: Any = None,
    ) -> Any:
        offered(structure=(structure, None))
        params = {"mode": mode, "cval": cval, "origin": origin, "axes": axes}
        return work(input, lambda op: _windowed(op, input, size, footprint, **params))

    function.__name__, function.__qualname__, function.__doc__ = name, name, summary
    return scipy_function(function)


def _difference(a: Any, b: Any) -> Any:
    return a ^ b if a.dtype == bool else a - b


grey_erosion = _grey("grey_erosion", "Shrink what is bright.", lambda x, do: do("erode"))
grey_dilation = _grey("grey_dilation", "Grow what is bright.", lambda x, do: do("dilate"))
grey_opening = _grey("grey_opening", "Remove small bright things.", lambda x, do: do("open"))
grey_closing = _grey("grey_closing", "Remove small dark things.", lambda x, do: do("close"))
white_tophat = _grey("white_tophat", "Keep small bright things.", lambda x, do: do("tophat"))
black_tophat = _grey(
    "black_tophat", "Keep small dark things.", lambda x, do: _difference(do("close"), x)
)
morphological_gradient = _grey(
    "morphological_gradient",
    "The dilation less the erosion.",
    lambda x, do: _difference(do("dilate"), do("erode")),
)
morphological_laplace = _grey(
    "morphological_laplace",
    "The dilation and the erosion, less twice the input.",
    lambda x, do: do("dilate") + do("erode") - 2 * x,
)


def _binary(
    op: str,
    input: Any,
    structure: Any,
    iterations: Any,
    mask: Any,
    border: Any,
    origin: Any,
    axes: Any,
) -> Any:
    if structure is None:
        structure = generate_binary_structure(len(axes_of(axes, input.ndim)), 1)
    params = {"mode": "constant", "cval": int(bool(border)), "origin": origin, "axes": axes}
    footprint, mask = array_of(structure), None if mask is None else truth(array_of(mask))

    def once(before: Any) -> Any:
        after = _windowed(op, before, None, footprint, **params)
        return after if mask is None else np.where(mask, after, before)

    def changing(before: Any, changed: Any) -> tuple[Any, Any]:
        after = once(before)
        return after, (after != before).any()

    if (count := static(iterations, "iterations")) < 1:
        return repeat(changing, (truth(input), True), ENDLESS, lambda _, changed: ~changed)[0]
    return once(truth(input)) if count == 1 else repeat(once, truth(input), count)


@scipy_function
def binary_erosion(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    mask: Any = None,
    output: Any = None,
    border_value: int = 0,
    origin: Any = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> Any:
    """Shrink a mask."""
    return _binary("erode", input, structure, iterations, mask, border_value, origin, axes)


@scipy_function
def binary_dilation(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    mask: Any = None,
    output: Any = None,
    border_value: int = 0,
    origin: Any = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> Any:
    """Grow a mask."""
    return _binary("dilate", input, structure, iterations, mask, border_value, origin, axes)


@scipy_function
def binary_opening(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    output: Any = None,
    origin: Any = 0,
    mask: Any = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> Any:
    """Remove the thin parts of a mask."""
    options = structure, iterations, mask, border_value, origin, axes
    return _binary("dilate", _binary("erode", input, *options), *options)


@scipy_function
def binary_closing(
    input: Any,
    structure: Any = None,
    iterations: int = 1,
    output: Any = None,
    origin: Any = 0,
    mask: Any = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Any = None,
) -> Any:
    """Fill the thin gaps of a mask."""
    options = structure, iterations, mask, border_value, origin, axes
    return _binary("erode", _binary("dilate", input, *options), *options)


@scipy_function
def binary_propagation(
    input: Any,
    structure: Any = None,
    mask: Any = None,
    output: Any = None,
    border_value: int = 0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """Grow a mask within another, as far as it goes."""
    return _binary("dilate", input, structure, 0, mask, border_value, origin, axes)


@scipy_function
def binary_fill_holes(
    input: Any, structure: Any = None, output: Any = None, origin: Any = 0, *, axes: Any = None
) -> Any:
    """Fill the background that cannot reach the border."""
    if structure is None and axes is None and not any(per_axis(origin, input.ndim)):
        return applied("fill_holes", {"x": input})
    nothing = np.zeros_like(input, bool)
    return ~_binary("dilate", nothing, structure, 0, ~truth(input), 1, origin, axes)


@scipy_function
def distance_transform_edt(input: Any, sampling: Any = None) -> Any:
    """The exact distance to the nearest zero."""
    return applied("distance", {"x": input}, spacing=sampling)
