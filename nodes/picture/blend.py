from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import Array, Buffer, Operand, Range, Term, apply, common_shape, node

from .layers import LUMINANCE, ColorLayer, joined, split
from .numbers import Finite, number

Mode: TypeAlias = Literal[
    "normal", "add", "subtract", "multiply", "screen", "overlay", "darken", "lighten", "difference"
]
_ON_ARRAYS = {"min": np.minimum, "max": np.maximum, "where": np.where, "abs": np.abs}
_ON_ARRAYS |= {"less": np.less, "clip": np.clip}
# `apply` for terms, or its like for arrays.
Call: TypeAlias = Callable[..., Any]


def _mixed(call: Call, mode: Mode, under: Any, over: Any) -> Any:
    """The colour where both are opaque."""
    match mode:
        case "normal":
            return over
        case "add":
            return under + over
        case "subtract":
            return under - over
        case "multiply":
            return under * over
        case "screen":
            return under + over - under * over
        case "overlay":
            light = 1.0 - (1.0 - under) * (1.0 - over) * 2.0
            return call("where", call("less", under, 0.5), under * over * 2.0, light)
        case "darken" | "lighten":
            return call("min" if mode == "darken" else "max", under, over)
        case "difference":
            return call("abs", under - over)


def _composite(
    call: Call, mode: Mode, under: Any, over: Any, cover: Any, alpha: Any, keep_alpha: bool
) -> tuple[Any, Any]:
    """The colour and the alpha. `cover` is the layer's alpha, and `alpha` the base's, or None."""
    cover, mixed = call("clip", cover, 0.0, 1.0), _mixed(call, mode, under, over)
    if alpha is not None and not keep_alpha:
        alpha = call("clip", alpha, 0.0, 1.0)
        mixed = over * (1.0 - alpha) + mixed * alpha
        alpha = cover + alpha * (1.0 - cover)
        cover = cover / call("max", alpha, 1e-30)
    # What is wholly hidden must not show, even if it is NaN.
    shown = call("where", call("less", cover, 1.0), under * (1.0 - cover) + mixed * cover, mixed)
    return call("where", call("less", cover, 1e-30), under, shown), alpha


def reference(
    base: Any, layer: Any, mode: Mode, opacity: float, keep_alpha: bool, mask: Any = None
) -> Array:
    (under, alpha), (over, cover) = split(base, True), split(layer, True)
    cover = (cover if cover.size else np.ones(1)) * opacity
    if mask is not None:
        shades = split(mask)[0]
        cover = cover * (shades if shades.shape[-1] == 1 else (shades @ LUMINANCE)[..., None])
    color, alpha = _composite(
        lambda name, *arrays: _ON_ARRAYS[name](*arrays),  # type: ignore[operator]
        *(mode, under, over, cover, alpha if alpha.shape[-1] else None, keep_alpha),
    )
    if alpha is not None:
        color = np.concatenate([color, np.broadcast_to(alpha, (*color.shape[:-1], 1))], -1)
    return np.asarray(color[..., 0] if color.shape[-1] == 1 else color, np.float32)


@node(
    reference=reference,
    examples=[{"opacity": 0.3}, {"mode": "screen"}, {"mode": "overlay"}],
    reach=0,
)
def blend(
    base: Operand,
    layer: Operand,
    mask: Operand | None = None,
    mode: Mode = "normal",
    opacity: Annotated[Finite | Buffer, Range(0, 1)] = 1.0,
    keep_alpha: bool = False,
) -> Term:
    """Lay one picture over another, as the layers of a paint program or of CSS do.

    Alpha is straight, and the result has it if the base does. Colours are not clipped.

    Args:
        base: The picture below, or a colour, or a gray.
        layer: The picture above, of the same size, or a colour, or a gray.
        mask: How much of the layer shows at each pixel, from 0 to 1.
        mode: How the two colours combine.
        opacity: How much of the layer shows everywhere.
        keep_alpha: Paint only where the base is, and leave its alpha as it is.
    """
    under, over = ColorLayer.of(base, "base", True), ColorLayer.of(layer, "layer", True)
    shades = ColorLayer.of(1.0 if mask is None else mask, "mask")
    try:
        space = common_shape(under.space, over.space, shades.space)
    except NodeError as error:
        raise NodeError(f"{error.reason} `resize` makes pictures the same size.") from None
    count = max(under.colors, over.colors) + (under.alpha is not None)
    cover = number("opacity", opacity) * shades.luminance()
    cover = cover if over.alpha is None else cover * over.alpha
    color, alpha = _composite(
        apply, mode, under.spread(count), over.spread(count), cover, under.alpha, keep_alpha
    )
    return joined(color, alpha, (*space, count), under.is_plain and over.is_plain)
