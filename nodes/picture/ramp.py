from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import AfterValidator, Field

from kernelwire.kernel import FLOAT32, Array, Buffer, Form, Fused, Kernel, New, each, node

from .knots import MOST, in_order, same_width, segments, sorted_knots
from .layers import LUMINANCE, ColorLayer, split
from .numbers import Finite

RAMP = Kernel("picture/ramp.comp")

Interpolation: TypeAlias = Literal["linear", "smooth", "constant"]
Stops: TypeAlias = Annotated[
    tuple[Annotated[tuple[Finite, ...], Field(min_length=4, max_length=5)], ...],
    Field(min_length=1, max_length=MOST),
    AfterValidator(same_width),
]


def reference(x: Array, stops: Any, interpolation: Interpolation) -> Array:
    color, rows = split(x)[0], in_order(stops)
    shade = color[..., 0] if color.shape[-1] == 1 else color @ LUMINANCE
    before, after, t = segments(rows[:, 0], shade)
    t = {"linear": t, "smooth": t * t * (3 - 2 * t), "constant": 0 * t}[interpolation]
    t = np.where(np.isnan(shade), np.nan, t)[..., None]
    return np.asarray(rows[before, 1:] * (1 - t) + rows[after, 1:] * t, np.float32)


@node(
    reference=reference,
    examples=[{}, {"stops": [[1, 1, 1, 0], [0, 0, 0, 1, 0]], "interpolation": "smooth"}],
    reach=0,
)
def ramp(
    x: Buffer,
    stops: Annotated[Stops | Buffer, "gradient"] = ((0.0, 0.0, 0.0, 0.0), (1.0, 1.0, 1.0, 1.0)),
    interpolation: Interpolation = "linear",
) -> Buffer:
    """Give each number a colour from a gradient of your own.

    Args:
        x: One number for each pixel. A colour picture counts by its luminance.
        stops: Rows of [position, red, green, blue], in any order. If any has an alpha after that,
            so does the result. Beyond the ends, their colours hold.
        interpolation: How one colour becomes the next. constant holds each until the next stop.
    """
    layer = ColorLayer.of(x)
    knots = sorted_knots("stops", stops, (4, 5), "[position, red, green, blue]")
    count, channels = knots.shape[0], knots.shape[1] - 1
    form = Form((*layer.space, channels), FLOAT32, bool(layer.space))
    (out,) = RAMP.using(channels=channels, interpolation=interpolation)(
        each(form, work=8),
        x=Fused(layer.luminance(), reuse=channels),
        knots=knots,
        count=count,
        result=New(form, fused=True),
    )
    return out
