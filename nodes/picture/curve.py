from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import FLOAT32, Array, Buffer, Form, Fused, Kernel, New, each, node

from .knots import MOST, in_order, segments, sorted_knots
from .layers import ColorLayer, split
from .numbers import Finite

CURVE = Kernel("picture/curve.comp")

Channel: TypeAlias = Literal["color", "red", "green", "blue", "alpha"]
Points: TypeAlias = Annotated[
    tuple[tuple[Finite, Finite], ...], Field(min_length=1, max_length=MOST)
]


def _chosen(channel: Channel, count: int) -> list[int]:
    """The channels to change, of a picture that has `count`."""
    colors = 1 if count < 3 else 3
    if channel == "color":
        return list(range(colors))
    if channel == "alpha" and count > colors:
        return [colors]
    if channel != "alpha" and colors == 3:
        return [("red", "green", "blue").index(channel)]
    raise NodeError(f"x has no {channel} channel. `color` converts it to rgba.")


def curved(x: Array, points: Any, extend: bool) -> Array:
    """The curve's value at each x."""
    across, up = in_order(points).T
    run, slopes = np.diff(across), np.zeros(len(across))
    with np.errstate(all="ignore"):
        chords = np.append(np.where(run > 0, np.diff(up) / run, 0), 0)
        if len(run):
            left, right = np.r_[0, : len(run)], np.r_[: len(run), len(run) - 1]
            one, other = 2 * run[right] + run[left], run[right] + 2 * run[left]
            mean = (one + other) / (one / chords[left] + other / chords[right])
            slopes = np.where(chords[left] * chords[right] > 0, mean, 0)
        before, after, t = segments(across, x)
        bend = (1 - t) * (slopes[before] - chords[before]) - t * (slopes[after] - chords[before])
        slope = np.where(before == after, slopes[before] * extend, chords[before] + (1 - t) * bend)
        rise = np.where(slope == 0, 0, slope * (x - across[before]))
    return np.where(np.isnan(x), x, up[before] + rise)


def reference(x: Array, points: Any, channel: Channel, extend: bool) -> Array:
    values = np.concatenate(split(x), -1)
    chosen = _chosen(channel, values.shape[-1])
    values[..., chosen] = curved(values[..., chosen], points, extend)
    return values.reshape(x.shape).astype(np.float32)


@node(
    reference=reference, examples=[{"points": [[0, 0], [0.75, 0.9], [0.25, 0.1], [1, 1]]}], reach=0
)
def curve(
    x: Buffer,
    points: Annotated[Points | Buffer, "curve"] = ((0.0, 0.0), (1.0, 1.0)),
    channel: Channel = "color",
    extend: bool = True,
) -> Buffer:
    """Map values through a smooth curve, which never overshoots its points.

    Args:
        x: A picture, or any numbers.
        points: Rows of [from, to], in any order.
        channel: What to change. color is all but alpha.
        extend: Go straight on beyond the first and the last point. Without it, the curve is level
            there.
    """
    layer = ColorLayer.of(x)
    channels = layer.values.shape[-1]
    knots = sorted_knots("points", points, (2,), "[from, to]")
    form = Form(x.shape, FLOAT32, not layer.is_plain)
    (out,) = CURVE.using(extend=extend)(
        each(form, work=8),
        x=Fused(layer.values),
        knots=knots,
        count=knots.shape[0],
        channels=channels,
        chosen=sum(1 << at for at in _chosen(channel, channels)),
        result=New(form, fused=True),
    )
    return out
