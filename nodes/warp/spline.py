"""The interpolation that `sample` and `transform` share.

A node says only where each output lies; shaders/warp/spline.glsl weighs the elements around that
point. For order 3 those are the coefficients of the cubic spline through the values. SciPy finds
them with a recursive filter, whose response is below float32's reach after 12 elements, so here it
is one more blur.
"""

from collections.abc import Callable, Sequence
from math import prod, sqrt
from typing import Any, Literal, TypeAlias

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    Array,
    Buffer,
    Edge,
    Form,
    Fused,
    Kernel,
    New,
    Operand,
    Shape,
    Term,
    apply,
    as_float32,
    ceil_div,
    cover,
    glsl_type,
    govern,
    has_setting,
    shifted,
    single,
    strides,
    term,
    warn_across_channels,
)

from ..filter.weighted import blur

Order: TypeAlias = Literal[0, 1, 3]
Mode: TypeAlias = Literal[
    "constant", "nearest", "reflect", "mirror", "wrap", "grid-constant", "grid-mirror", "grid-wrap"
]
Modes: TypeAlias = Mode | list[Mode]

RADIUS = 12
FIT = (sqrt(3) - 2) ** abs(np.arange(-RADIUS, RADIUS + 1))
# Where a mode's spline goes on beyond the ends. In constant and wrap, only points within are read.
EXTENSIONS: dict[Mode, Edge] = {
    "constant": "mirror",
    "nearest": "nearest",
    "reflect": "reflect",
    "mirror": "mirror",
    "wrap": "mirror",
    "grid-constant": "constant",
    "grid-mirror": "reflect",
    "grid-wrap": "wrap",
}
# A group makes a tile of outputs, so that what it reads stays together at any rotation.
LOCAL = (16, 8)


def interpolated(
    kernel: Kernel,
    x: Buffer,
    *,
    axes: int,
    shape: Shape,
    order: Order,
    mode: Modes,
    cval: float | Buffer,
    rows: int = 4,
    **arguments: Any,
) -> Term:
    """Launch `kernel` for points of this shape on the first `axes` of x. Other axes are carried.

    A thread makes so many `rows` of one column.
    """
    if not 1 <= axes <= min(len(x.space), 3):
        raise NodeError(
            f"x is {x.describe()}, and the points have {axes} coordinates. They need one for each "
            "of its first 1 to 3 axes, channels aside."
        )
    modes = tuple(mode if isinstance(mode, list) else [mode] * axes)
    if len(modes) != axes:
        raise NodeError(f"mode has {len(modes)} values. Give one, or one for each of {axes} axes.")
    if not x.size and prod(shape) * prod(x.shape[axes:]):
        raise NodeError(f"x is {x.describe()}, so there is nothing to read.")
    warn_across_channels(x, range(axes) if order else ())

    def launch(values: Term, outside: Operand) -> Term:
        values, margins = as_float32(values) if order else values, [0] * axes
        outside = single("cval", outside, values.dtype)
        if order == 3 and x.size:
            values, margins = _coefficients(values, modes, outside)
        cell = prod(x.shape[axes:])
        form = Form((*shape, *x.shape[axes:]), values.dtype, x.channels)
        width, height, depth = Form(shape, FLOAT32).grid
        tiled = height >= LOCAL[1] and width * cell >= LOCAL[0] and min(x.shape[:axes]) > order
        threads = width * cell, ceil_div(height, LOCAL[1] * rows) * LOCAL[1], depth
        auto = cover(threads, LOCAL) if tiled else cover(form.size)
        (out,) = kernel.using(
            type=glsl_type(values.dtype),
            taps=order + 1,
            modes=modes,
            extensions=tuple(EXTENSIONS[one] for one in modes),
            margins=tuple(margins),
            cell=max(cell, 1),
            rows=rows if tiled and not has_setting() else 0,
        )(
            govern(form, auto, work=rows * (order + 1) ** axes),
            x=Fused(values, reuse=(order + 1) ** axes * form.size / max(x.size, 1)),
            cval=Fused(outside),
            lengths=(*values.shape[:axes], 1, 1)[:3],
            steps=(*strides(values.shape)[:axes], 0, 0)[:3],
            grid=(width, height, depth),
            result=New(form, fused=True),
            **arguments,
        )
        return term(out)

    if x.dtype.kind == "c":
        return apply("complex", launch(apply("real", x), cval), launch(apply("imag", x), 0))
    return launch(term(x), cval)


def _coefficients(x: Term, modes: Sequence[Mode], outside: Term) -> tuple[Term, list[int]]:
    """The cubic spline's coefficients, and how many lie beyond the ends of each axis."""
    edges = [EXTENSIONS[mode] for mode in modes]
    margins = [RADIUS if edge in ("nearest", "constant") else 0 for edge in edges]
    for axis, margin in enumerate(margins):
        shape = (*x.shape[:axis], x.shape[axis] + 2 * margin, *x.shape[axis + 1 :])
        x = shifted(x, [0] * axis + [-margin], edges[axis], outside, shape)
    edges = ["mirror" if margin else edge for margin, edge in zip(margins, edges, strict=True)]
    for edge in dict.fromkeys(edges):
        x = term(blur(x, {a: FIT / FIT.sum() for a, own in enumerate(edges) if own == edge}, edge))
    return x, margins


def by_planes(function: Callable[[Array], Array], x: Array, axes: int, order: Order) -> Array:
    """For twins: SciPy's `function` of each array on the first `axes` of x, in the node's type."""
    wide = x.astype(np.complex128 if x.dtype.kind == "c" else np.float64)
    planes = np.moveaxis(wide.reshape(*x.shape[:axes], -1), -1, 0)
    out = np.stack([function(plane) for plane in planes], axis=-1)
    dtype = x.dtype if order == 0 or x.dtype.kind == "c" else FLOAT32
    return out.reshape(out.shape[:-1] + x.shape[axes:]).astype(dtype)
