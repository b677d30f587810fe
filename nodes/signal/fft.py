from math import pi, prod
from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    COMPLEX64,
    FLOAT64,
    UINT64,
    Array,
    Buffer,
    Term,
    apply,
    evaluate,
    formula,
    has_setting,
    node,
    position,
    reshaped,
    shifted,
    strided,
    strides,
    term,
)

from ..buffer.shapes import Integers, counted
from .plain import plain
from .radices import is_smooth, smooth_above
from .stockham import stockham


def reference(x: Array, axes: Any, inverse: bool, half: bool = False) -> Array:
    transform = np.fft.ifftn if inverse else np.fft.fftn
    out = x.astype(np.complex128)
    if half and (axes := list(range(x.ndim) if axes is None else axes)):
        last = axes.pop()
        out = transform(out, axes=[last]).take(range(x.shape[last] // 2 + 1), last)
    return transform(out, axes=axes).astype(np.complex64)


@node(reference=reference, examples=[{}, {"axes": [-1], "inverse": True}, {"half": True}])
def fft(
    x: Buffer, axes: Integers | None = None, inverse: bool = False, half: bool = False
) -> Term | Buffer:
    """The discrete Fourier transform, as `np.fft.fftn`, in complex64.

    Any length works. Those with no prime factor above 13 are several times quicker. A dispatch
    setting gives each stage a launch of its own, which is slower.

    Args:
        x: Real or complex numbers.
        axes: The axes to transform; by default all but a picture's channels.
        inverse: Transform back, dividing by the number of points, as `np.fft.ifftn`.
        half: Leave out the negative frequencies of the last of the axes, as `np.fft.rfftn`. For
            real numbers they are the conjugates of the others.
    """
    order = counted(range(len(x.space))[::-1] if axes is None else axes, x.ndim)
    if half and axes is not None:
        # The axis that is halved goes first, so that the others have half the work.
        order.reverse()
    out: Term | Buffer = term(x, COMPLEX64)
    for number, axis in enumerate(order):
        if not x.shape[axis]:
            raise NodeError(f"axis {axis} of {x.describe()} has no points to transform.")
        length = out.shape[axis]
        out = _along(out, axis, inverse, length // 2 + 1 if half and not number else length)
    return out


def _along(x: Term | Buffer, axis: int, inverse: bool, kept: int) -> Term | Buffer:
    """The first `kept` points of the transform along one axis."""
    length, shape = x.shape[axis], (*x.shape[:axis], kept, *x.shape[axis + 1 :])
    lines = reshaped(x, (prod(x.shape[:axis]), length, strides(x.shape)[axis]))
    if not x.size or length == 1:
        whole = x
    elif not is_smooth(length):
        whole = _bluestein(lines, inverse)
    elif has_setting():
        whole = plain(x, axis, inverse)
        if kept == length:
            return whole
    else:
        return reshaped(stockham(lines, inverse, kept), shape, x.channels)
    return strided(whole, shape, strides(x.shape), channels=x.channels)


def _bluestein(x: Term, inverse: bool) -> Term:
    """The transform along the middle of three axes, as a convolution of a more convenient length.

    Since jk = (j² + k² − (k − j)²) / 2, it is a chirp times the convolution of x times that chirp
    with the chirp's conjugate.
    """
    outer, length, inner = x.shape
    padded = smooth_above(2 * length - 1)
    index = position((1, padded, 1))
    distance = term(apply("min", index, padded - index), UINT64)
    # The angle grows as the square, so whole turns come off while it is still an integer.
    halves = term(apply("mod", distance * distance + length, 2 * length), FLOAT64) - length
    angle = halves * ((pi if inverse else -pi) / length)
    chirp = evaluate(apply("exp", formula("vec2(0.0, float({0}))", COMPLEX64, angle)))

    def start(whole: Term | Buffer) -> Term:
        return strided(whole, (whole.shape[0], length, whole.shape[2]), strides(whole.shape))

    response = stockham(apply("conj", chirp), False)
    signal = shifted(x * start(chirp), (0, 0), "constant", 0, (outer, padded, inner))
    convolved = stockham(stockham(signal, False) * response, True)
    out = start(convolved) * start(chirp)
    return out * (1 / length) if inverse else out
