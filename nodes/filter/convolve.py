from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import Array, Buffer, Edge, node, warn_across_channels

from . import weighted


def reference(
    x: Array, weights: Array, mode: Edge = "reflect", cval: float = 0, flip: bool = True
) -> Array:
    from scipy import ndimage

    full = np.reshape(weights, np.shape(weights) + (1,) * (x.ndim - np.ndim(weights)))
    function = ndimage.convolve if flip else ndimage.correlate
    return np.asarray(function(x.astype(np.float64), full, mode=mode, cval=cval), np.float32)


def _reach(
    params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: Collection[str]
) -> dict[int, int]:
    if "weights" in tiled:
        raise NodeError("its weights would differ between tiles")
    return {axis: size // 2 for axis, size in enumerate(inputs["weights"].shape)}


@node(
    reference=reference, examples=[{}, {"mode": "constant", "cval": 2, "flip": False}], reach=_reach
)
def convolve(
    x: Buffer, weights: Buffer, mode: Edge = "reflect", cval: float | Buffer = 0, flip: bool = True
) -> Buffer:
    """Sum each neighbourhood with weights, as `scipy.ndimage.convolve`.

    Args:
        x: A signal, a picture or a volume. The result is float32.
        weights: They lie over the leading axes of x. A NaN under a weight of 0 does not spread.
        mode: What lies beyond the edges.
        cval: The value there, in the mode constant.
        flip: Whether to turn the weights round, as a convolution does. Without, it is `correlate`.
    """
    warn_across_channels(x, [axis for axis, length in enumerate(weights.shape) if length > 1])
    return weighted.convolve(x, weights, mode, cval, flip)
