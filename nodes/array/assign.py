import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Array,
    Buffer,
    Operand,
    Term,
    apply,
    broadcast,
    common_shape,
    coordinate,
    describe,
    node,
    reshaped,
    strides,
    take,
    term,
)

from .index import parse_index
from .slice import Index, for_every_axis, slice_


def reference(x: Array, values: Array, index: str) -> Array:
    out = x.copy()
    out[parse_index(index)] = np.asarray(values).astype(x.dtype)
    return out


@node(reference=reference)
def assign(x: Buffer, values: Operand, index: Index = ":") -> Term:
    """A copy of `x` with a part replaced, as `x[index] = values`.

    Args:
        x: An array.
        values: What broadcasts to that part. They take the type of `x`.
        index: The part, as `slice` spells it, such as `1:-1, 1:-1`.
    """
    part, given = slice_(x, index), term(values, x.dtype)
    while given.ndim > part.ndim and given.shape[0] == 1:
        given = reshaped(given, given.shape[1:])
    if common_shape(given.shape, part.shape) != part.shape:
        raise NodeError(f"values is {given.describe()}, and the part is {describe(part.shape)}.")
    if not part.size:
        return term(x)
    items = [item for item in for_every_axis(parse_index(index), x) if item is not None]
    ranges = [
        range(size)[item] if isinstance(item, slice) else range(at := range(size)[item], at + 1)  # type: ignore[index]
        for item, size in zip(items, x.shape, strict=True)
    ]
    inside: Operand = True
    source: Operand = 0
    for axis, (taken, stride) in enumerate(
        zip(ranges, strides(tuple(map(len, ranges))), strict=True)
    ):
        # How far the element is from the part's start, in the direction of its step.
        place, step = coordinate(x.shape, axis), abs(taken.step)
        offset = place - taken.start if taken.step > 0 else taken.start - place
        if len(taken) < x.shape[axis]:
            within = apply("equal", apply("clip", offset, 0, (len(taken) - 1) * step), offset)
            inside = apply("and", inside, within)
        if step > 1:
            inside = apply("and", inside, apply("equal", apply("mod", offset, step), 0))
            offset = apply("floor_divide", offset, step)
        source = offset * stride + source
    new = take(broadcast(given, part.shape), source) if given.size > 1 else reshaped(given, ())
    return apply("where", inside, new, x)
