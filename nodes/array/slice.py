from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator

from kernelwire.errors import NodeError
from kernelwire.kernel import Array, Buffer, Term, node, strided, strides

from ..table.words import as_numbers, restored
from .index import Item, parse_index

# A lone number comes from JSON and the command line without quotes.
Index: TypeAlias = Annotated[str, BeforeValidator(lambda i: str(i) if isinstance(i, int) else i)]


def reference(x: Array, index: str) -> Array:
    part: Array = x[parse_index(index)]
    return part


def for_every_axis(items: tuple[Item, ...], x: Buffer) -> list[Item]:
    """The items with whole slices in place of `...`, or after the last."""
    used = sum(isinstance(item, int | slice) for item in items)
    if used > x.ndim:
        raise NodeError(f"the index has {used} axes, and {x.describe()} has {x.ndim}.")
    if items.count(...) > 1:
        raise NodeError("an index can hold only one `...`.")
    gap = items.index(...) if ... in items else len(items)
    return [*items[:gap], *[slice(None)] * (x.ndim - used), *items[gap + 1 :]]


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> dict[int, None]:
    items = for_every_axis(parse_index(params["index"]), inputs["x"])
    return dict.fromkeys(axis for axis, item in enumerate(items) if item != slice(None))


@node(reference=reference, examples=[{"index": "1:"}, {"index": "None, ..., ::-2"}], reach=_reach)
def slice_(x: Buffer, index: Index = ":") -> Term | Buffer:
    """Take part of an array or a table, as `x[index]`.

    Args:
        x: An array or a table.
        index: What goes between NumPy's brackets, such as `2:, ::2` or `..., 0`. `None` adds an
            axis.
    """
    items = for_every_axis(parse_index(index), x)
    source = as_numbers(x)
    items += [slice(None)] * (source.ndim - x.ndim)
    axes = enumerate(zip(source.shape, strides(source.shape), strict=True))
    shape, steps, offset = [], [], 0
    for item in items:
        if item is None:
            shape.append(1)
            steps.append(0)
            continue
        axis, (size, stride) = next(axes)
        if isinstance(item, slice):
            if item.step == 0:
                raise NodeError("the step of a slice cannot be 0.")
            taken = range(size)[item]
            shape.append(len(taken))
            steps.append(taken.step * stride if len(taken) > 1 else 0)
            offset += taken.start * stride if taken else 0
        elif isinstance(item, int) and -size <= item < size:
            offset += item % size * stride
        else:
            raise NodeError(f"the index {item} is outside axis {axis} of {x.describe()}.")
    channels = source.channels and isinstance(items[-1], slice) and len(shape) > 1
    return restored(strided(source, tuple(shape), steps, offset, channels), x.dtype)
