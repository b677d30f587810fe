import logging
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np

from kernelwire.errors import NodeError, suggest
from kernelwire.kernel import (
    INT32,
    Array,
    Buffer,
    Term,
    apply,
    as_float32,
    constant,
    node,
    reduce,
    reshaped,
    take,
    take_rows,
    term,
)

# The editor offers these. Any other name in cmap's catalogue works too.
Usual: TypeAlias = Literal[
    "viridis", "magma", "inferno", "plasma", "cividis", "turbo", "gray", "coolwarm", "twilight"
]


@lru_cache(maxsize=32)
def _colors(name: str) -> Array:
    """The map's RGB rows, and then black for NaN."""
    import cmap

    # It logs a warning for a name that several collections share, and takes Matplotlib's.
    logging.getLogger("cmap").setLevel(logging.ERROR)
    try:
        table = cmap.Colormap(name).lut(256)
    except ValueError:
        names = cmap.Catalog().short_keys()
        raise NodeError(
            f"there is no colour map {name!r}. {suggest(name, sorted(names))}"
        ) from None
    return np.vstack([table[:, :3], [0, 0, 0]]).astype(np.float32)


def reference(x: Array, name: str, range: Any) -> Array:
    colors, x = _colors(name), x.astype(np.float32)
    count, finite = len(colors) - 1, x[np.isfinite(x)]
    low, high = np.array(range or (finite.min(initial=np.inf), finite.max(initial=-np.inf)), "f4")
    with np.errstate(all="ignore"):
        rows = np.nan_to_num((x - low) / (high - low) * count).clip(0, count - 1).astype(int)
    out: Array = colors[np.where(np.isnan(x), count, rows)]
    return out


def _extremes(values: Term) -> tuple[Term, Term]:
    """The least and the greatest finite value."""
    finite = apply("less", apply("abs", values), np.inf)
    least = reduce(apply("where", finite, values, np.inf), "min")
    greatest = reduce(apply("where", finite, values, -np.inf), "max")
    return term(least), term(greatest)


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> int:
    if params["range"] is None:
        raise NodeError("with no range, it would take the extremes of each tile")
    return 0


@node(reference=reference, examples=[{}, {"name": "magma_r", "range": [-1, 1]}], reach=_reach)
def colormap(
    x: Buffer, name: Usual | str = "viridis", range: tuple[float, float] | Buffer | None = None
) -> Term:
    """Show numbers as an RGB picture. NaN is black.

    Args:
        x: One number for each pixel.
        name: Any map of the `cmap` package, which has Matplotlib's. Add `_r` to reverse it.
        range: The numbers that get the first colour and the last; those beyond get the same. By
            default they are the least and the greatest finite value.
    """
    if x.cell != 1:
        raise NodeError(f"x has {x.cell} channels, and needs one. `color` makes a picture gray.")
    colors = _colors(name)
    count = len(colors) - 1
    values = reshaped(as_float32(x), x.space)
    if range is None:
        low, high = _extremes(values) if x.size else (values, values)
    else:
        ends = as_float32(range if isinstance(range, Buffer) else constant(np.array(range, "f4")))
        if ends.size != 2:
            raise NodeError(f"range must be two numbers, not {ends.size:,}.")
        low, high = take(ends, 0), take(ends, 1)
    rows = apply("clip", term((values - low) / (high - low) * count, INT32), 0, count - 1)
    rows = apply("where", apply("isnan", values), count, rows)
    return take_rows(constant(colors, channels=True), rows)
