"""Linear filters and the median."""

from typing import Any

import numpy as np

from ..frontend.array import TracedArray, array_of, static
from ..frontend.shapes import axes_of, axis_of
from ..frontend.values import holds, refusal
from ._calls import applied, offered, per_axis, scipy_function


@scipy_function
def gaussian_filter(
    input: Any,
    sigma: Any,
    order: Any = 0,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    axes: Any = None,
) -> Any:
    """Blur with a Gaussian, or with its derivatives."""
    return applied(
        "gaussian",
        {"x": input},
        sigma=sigma,
        order=order,
        mode=mode,
        cval=cval,
        truncate=truncate,
        axes=axes,
    )


@scipy_function
def gaussian_filter1d(
    input: Any,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
) -> Any:
    """`gaussian_filter` along one axis."""
    return gaussian_filter(input, sigma, order, None, mode, cval, truncate, axes=[axis])


def _derivatives(input: Any, sigma: Any, order: int, axes: Any, **options: Any) -> list[Any]:
    count = len(axes_of(axes, input.ndim))
    orders = (order * np.eye(count, dtype=int)).tolist()
    return [gaussian_filter(input, sigma, own, axes=axes, **options) for own in orders]


@scipy_function
def gaussian_laplace(
    input: Any,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    *,
    axes: Any = None,
    truncate: float = 4.0,
) -> Any:
    """The sum of the second derivatives of a Gaussian blur."""
    parts = _derivatives(input, sigma, 2, axes, mode=mode, cval=cval, truncate=truncate)
    return sum(parts[1:], parts[0])


@scipy_function
def gaussian_gradient_magnitude(
    input: Any,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    *,
    axes: Any = None,
    truncate: float = 4.0,
) -> Any:
    """The length of the gradient of a Gaussian blur."""
    parts = _derivatives(input, sigma, 1, axes, mode=mode, cval=cval, truncate=truncate)
    return np.sqrt(sum((part**2 for part in parts[1:]), parts[0] ** 2))


@scipy_function
def uniform_filter(
    input: Any,
    size: Any = 3,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """The mean of each window."""
    offered(origin=(origin, 0))
    return applied("box", {"x": input}, size=size, mode=mode, cval=cval, axes=axes)


@scipy_function
def uniform_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Any:
    """`uniform_filter` along one axis."""
    return uniform_filter(input, size, None, mode, cval, origin, axes=[axis])


@scipy_function
def median_filter(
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
    """The median of each window."""
    inputs = {"x": input, "footprint": footprint}
    return applied("median", inputs, size=size, mode=mode, cval=cval, origin=origin, axes=axes)


def _weighted(input: Any, weights: Any, axes: Any, mode: Any, origin: Any, **params: Any) -> Any:
    axes = axes_of(axes, input.ndim)
    weights = array_of(weights) if len(axes) == input.ndim else _spread(weights, axes, input.ndim)
    if weights.ndim != input.ndim:
        raise refusal(f"the weights have {weights.ndim} axes, and the input has {input.ndim}.")
    if len(axes) < input.ndim:
        origins, modes = (
            dict(zip(sorted(axes), per_axis(x, len(axes)), strict=True)) for x in (origin, mode)
        )
        origin = [origins.get(axis, 0) for axis in range(input.ndim)]
        mode = [modes.get(axis, modes[axes[0]]) for axis in range(input.ndim)]
    return applied("convolve", {"x": input, "weights": weights}, mode=mode, origin=origin, **params)


def _spread(weights: Any, axes: list[int], ndim: int) -> Any:
    """With a size of 1 along the other axes."""
    index = tuple(slice(None) if axis in axes else None for axis in range(ndim))
    is_traced = holds(weights, TracedArray)
    return array_of((array_of(weights) if is_traced else np.asarray(weights))[index])


@scipy_function
def convolve(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """Sum each neighbourhood with the weights turned round."""
    return _weighted(input, weights, axes, mode, origin, cval=cval)


@scipy_function
def correlate(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """Sum each neighbourhood with weights."""
    return _weighted(input, weights, axes, mode, origin, cval=cval, flip=False)


@scipy_function
def convolve1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Any:
    """`convolve` along one axis."""
    return convolve(input, weights, None, mode, cval, origin, axes=[axis])


@scipy_function
def correlate1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Any:
    """`correlate` along one axis."""
    return correlate(input, weights, None, mode, cval, origin, axes=[axis])


@scipy_function
def sobel(
    input: Any, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: float = 0.0
) -> Any:
    """Sobel's derivative along an axis."""
    return applied("sobel", {"x": input}, axis=axis_of(axis, input.ndim), mode=mode, cval=cval)


@scipy_function
def prewitt(
    input: Any, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: float = 0.0
) -> Any:
    """Prewitt's derivative along an axis."""
    axis, modes = axis_of(axis, input.ndim), per_axis(mode, input.ndim)
    result = correlate1d(input, [-1, 0, 1], axis, None, modes[axis], cval)
    for other in set(range(input.ndim)) - {axis}:
        result = correlate1d(result, [1, 1, 1], other, None, modes[other], cval)
    return result


@scipy_function
def laplace(
    input: Any, output: Any = None, mode: Any = "reflect", cval: float = 0.0, *, axes: Any = None
) -> Any:
    """The sum of the second differences along the axes."""
    count = len(axes_of(static(axes, "axes"), input.ndim))
    weights = (abs(np.indices((3,) * count) - 1).sum(0) == 1).astype(np.float32)
    weights[(1,) * count] = -2 * count
    return correlate(input, weights, None, mode, cval, axes=axes)
