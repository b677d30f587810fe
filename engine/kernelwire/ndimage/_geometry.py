"""Resampling: at any points, or by a matrix."""

from typing import Any

import numpy as np

from ..frontend.array import static
from ..frontend.shapes import axes_of
from ..frontend.values import refusal
from ._calls import applied, per_axis, scipy_function


def _resampled(
    type: str, inputs: dict[str, Any], order: Any, prefilter: bool, **params: Any
) -> Any:
    if order > 1 and not prefilter:
        raise refusal("a spline is offered only with its prefilter.")
    return applied(type, inputs, order=order, **params)


@scipy_function
def map_coordinates(
    input: Any,
    coordinates: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Any:
    """The values at any points, for an `order` of 0, 1 or 3."""
    inputs = {"x": input, "coordinates": coordinates}
    return _resampled("sample", inputs, order, prefilter, mode=mode, cval=cval)


@scipy_function
def affine_transform(
    input: Any,
    matrix: Any,
    offset: Any = 0.0,
    output_shape: Any = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Any:
    """The result at the point p is the input at `matrix @ p + offset`."""
    inputs = {"x": input, "matrix": matrix}
    params = {"offset": offset, "shape": output_shape, "mode": mode, "cval": cval}
    return _resampled("transform", inputs, order, prefilter, **params)


@scipy_function
def shift(
    input: Any,
    shift: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Any:
    """Move the values by any distance."""
    offset = (
        np.negative(shift) if not isinstance(shift, list | tuple) else [-part for part in shift]
    )
    return affine_transform(input, 1.0, offset, None, None, order, mode, cval, prefilter)


@scipy_function
def zoom(
    input: Any,
    zoom: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Any:
    """Resample to so many times the size."""
    old = np.array(input.shape)
    new = np.round(old * per_axis(zoom, input.ndim)).astype(int)
    scale = old / new if grid_mode else (old - 1) / np.maximum(new - 1, 1)
    offset = (scale - 1) / 2 if grid_mode else 0.0
    # Every point is inside, but for the rounding of the last.
    mode = "mirror" if mode in ("constant", "wrap") and not grid_mode else mode
    return affine_transform(input, scale, offset, new, None, order, mode, cval, prefilter)


@scipy_function
def rotate(
    input: Any,
    angle: float,
    axes: Any = (1, 0),
    reshape: bool = True,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Any:
    """Turn by `angle` degrees about the centre, in the plane of two axes."""
    plane, radians = sorted(axes_of(axes, input.ndim)), np.radians(static(angle, "the angle"))
    # Quarter turns are exact.
    cos, sin = np.round([np.cos(radians), np.sin(radians)], 15)
    matrix = np.eye(input.ndim)
    matrix[np.ix_(plane, plane)] = [[cos, sin], [-sin, cos]]
    old = np.array(input.shape)
    new = (abs(matrix) @ old + 0.5).astype(int) if reshape else old
    offset = (old - 1) / 2 - matrix @ ((new - 1) / 2)
    return affine_transform(input, matrix, offset, new, None, order, mode, cval, prefilter)
