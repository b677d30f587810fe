"""Connected regions, by union-find over runs. shaders/analysis/runs.glsl has the layout."""

from typing import Annotated

import numpy as np
from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    BOOL,
    INT32,
    UINT32,
    Array,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Range,
    Term,
    Update,
    apply,
    broadcast,
    ceil_div,
    cover,
    evaluate,
    formula,
    glsl_type,
    glsl_type4,
    govern,
    node,
    scan,
    take,
    term,
    warn_across_channels,
)

from .pictures import check_plain

PACK, STARTS, UNITE, FLATTEN, FIRSTS, NUMBER, PAINT = (
    Kernel(f"analysis/{name}.comp")
    for name in ("pack", "starts", "unite", "flatten", "firsts", "number", "paint")
)

# The neighbouring rows that come earlier, as steps down and deep.
EARLIER_ROWS = [(-1, 0), (0, -1), (-1, -1), (1, -1)]


def reference(x: Array, connectivity: int | None = None) -> dict[str, Array]:
    from skimage import measure

    whole = x if x.dtype.kind != "f" else np.nan_to_num(x, posinf=2**62, neginf=-(2**62))
    labels = measure.label(whole, connectivity=connectivity) if x.size else x
    return {"out": labels.astype(INT32), "count": np.array(labels.max(initial=0), INT32)}


@node(outputs=("out", "count"), reference=reference, examples=[{}, {"connectivity": 1}])
def label(
    x: Buffer, connectivity: Annotated[int, Field(ge=1), Range(1, 3)] | None = None
) -> tuple[Buffer | Term, Buffer]:
    """Number the connected regions, as `skimage.measure.label`.

    Args:
        x: A mask, or whole numbers, on 1 to 3 axes. Neighbours join if they are equal, and 0 is
            background. Floats are cut to whole numbers, and NaN is background.
        connectivity: On how many axes neighbours may differ: 1 joins by sides only, and 2 by a
            picture's corners too. By default, on all.

    Returns:
        out: 0 for background, and from 1 up in the order in which the regions begin.
        count: The number of regions.
    """
    check_plain("x", x)
    axes = len(x.space)
    if connectivity and connectivity > axes:
        raise NodeError(f"connectivity is {connectivity}, and x has only {axes} axes.")
    warn_across_channels(x, range(axes))
    if not x.size:
        return broadcast(0, x.shape), evaluate(0)
    values = term(x)
    if x.dtype.kind == "f":
        values = apply("where", apply("isnan", x), 0, apply("trunc", x))
    return connected(values, connectivity or axes)


def connected(x: Term, connectivity: int) -> tuple[Buffer, Buffer]:
    """The numbered regions of equal values other than 0, and their count. x is not empty."""
    form = Form(x.shape, INT32, x.channels)
    filled, starts, parents = _trees(x, connectivity)
    words = cover(filled.size)
    (parents,) = FLATTEN(words, filled=filled, starts=starts, parents=Update(parents))
    (firsts,) = FIRSTS(words, starts=starts, parents=parents, firsts=New(filled))
    totals = scan(formula("bitCount({0})", INT32, firsts))
    (parents,) = NUMBER(words, firsts=firsts, totals=totals, parents=Update(parents))
    geometry = govern(form, cover(x.size, per_thread=4))
    (labels,) = PAINT.using(wide=geometry.flat and geometry.items % 4 == 0)(
        geometry, filled=filled, starts=starts, parents=parents, labels=New(form, fused=True)
    )
    return labels, evaluate(take(totals, totals.size - 1))


def _trees(x: Term, connectivity: int) -> tuple[Buffer, Buffer, Buffer]:
    """The bits of the foreground and of the starts of runs, and one tree for each region."""
    bits, mask = Form((ceil_div(x.size, 32),), UINT32), x.dtype == BOOL
    words = cover(bits.size)
    pack = PACK.using(type=glsl_type(x.dtype), quads=glsl_type4(x.dtype), mask=mask)
    filled, changes = pack(
        cover(x.size, per_thread=4),
        x=Fused(x, reuse=1 if mask else 1.25),
        filled=New(bits),
        changes=New(bits),
        size=x.size,
        words=bits.size,
    )
    starts, parents = STARTS(
        words,
        filled=filled,
        changes=changes,
        starts=New(bits),
        parents=New(Form((x.size,), INT32)),
        width=x.grid[0],
    )
    rows = [
        (down, deep, abs(down) + abs(deep) < connectivity)
        for down, deep in EARLIER_ROWS[: 4 if x.grid[2] > 1 else 1]
        if abs(down) + abs(deep) <= connectivity
    ]
    (parents,) = UNITE.using(mask=mask)(
        words,
        **({} if mask else {"x": Fused(x)}),
        filled=filled,
        starts=starts,
        parents=Update(parents),
        words=bits.size,
        grid=x.grid,
        rows=np.array(rows, INT32),
        row_count=len(rows),
    )
    return filled, starts, parents
