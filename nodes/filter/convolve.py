from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Array,
    Buffer,
    Edge,
    Term,
    apply,
    evaluate,
    node,
    term,
    warn_across_channels,
)

from .axes import Origin, taps_before
from .modes import Modes, edges_by_axis, reference_with_edges, with_edges
from .weighted import by_parts, correlate
from .window import Window


def reference(
    x: Array,
    weights: Array,
    mode: Modes = "reflect",
    cval: float = 0,
    flip: bool = True,
    origin: Origin = 0,
) -> Array:
    from scipy import ndimage

    count, rest = np.ndim(weights), x.ndim - np.ndim(weights)
    full = np.reshape(weights, np.shape(weights) + (1,) * rest)
    shifts = np.broadcast_to(origin, count).tolist() + [0] * rest
    function = ndimage.convolve if flip else ndimage.correlate

    def filtered(values: Array, edge: Edge) -> Array:
        return np.asarray(function(values, full, mode=edge, cval=cval, origin=shifts))

    wide, edges = x.astype(np.result_type(x, np.float64)), edges_by_axis(mode, range(count))
    out = reference_with_edges(edges, filtered, wide, max(full.shape, default=1))
    return out.astype(np.complex64 if np.iscomplexobj(out) else np.float32)


def _reach(
    params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: Collection[str]
) -> dict[int, int]:
    if "weights" in tiled:
        raise NodeError("its weights would differ between tiles")
    sizes = dict(enumerate(inputs["weights"].shape))
    before = taps_before(sizes, params["origin"])
    return {axis: max(before[axis], size - 1 - before[axis]) for axis, size in sizes.items()}


@node(
    reference=reference, examples=[{}, {"mode": "constant", "cval": 2, "flip": False}], reach=_reach
)
def convolve(
    x: Buffer,
    weights: Buffer,
    mode: Modes = "reflect",
    cval: float | Buffer = 0,
    flip: bool = True,
    origin: Origin = 0,
) -> Buffer | Term:
    """Sum each neighbourhood with weights, as `scipy.ndimage.convolve`.

    Args:
        x: A signal, a picture or a volume. The result is float32, or complex64 if x or the
            weights are complex.
        weights: They lie over the leading axes of x. A NaN under a weight of 0 does not spread.
        mode: What lies beyond the edges: one mode, or one for each axis of the weights.
        cval: The value there, in the mode constant.
        flip: Whether to turn the weights round, as a convolution does. Without, it is `correlate`,
            which takes the conjugate of complex weights.
        origin: Moves the weights, towards higher indices with `flip` and lower ones without: one
            number, or one for each of their axes.
    """
    window = _window(x, weights, origin)
    window, edges = window.flipped() if flip else window, edges_by_axis(mode, range(weights.ndim))
    warn_across_channels(x, window.axes)

    def weighted(taps: Buffer, values: Term, outside: float | Buffer) -> Buffer | Term:
        summed = partial(correlate, weights=taps, flip=flip)
        return with_edges(edges, summed, values, replace(window, cval=outside))

    if weights.dtype.kind != "c":
        return by_parts(partial(weighted, weights), x, cval)
    real, imaginary = (
        term(by_parts(partial(weighted, evaluate(apply(part, weights))), x, cval))
        for part in ("real", "imag")
    )
    turned = apply("complex", -apply("imag", imaginary), apply("real", imaginary))
    return real + turned if flip else real - turned


def _window(x: Buffer, weights: Buffer, origin: Origin) -> Window:
    if weights.ndim > len(x.space):
        hint = " Its channels are not filtered." if x.channels else ""
        raise NodeError(
            f"the weights are {weights.describe()}, with more axes than x, which is "
            f"{x.describe()}.{hint}"
        )
    if not weights.size:
        raise NodeError(f"the weights are {weights.describe()}, and need at least one value.")
    before, rest = taps_before(dict(enumerate(weights.shape)), origin), x.ndim - weights.ndim
    return Window(weights.shape + (1,) * rest, (*before.values(), *[0] * rest))
