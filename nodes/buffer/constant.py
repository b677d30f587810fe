"""`constant` and `fill`."""

from typing import Any

import numpy as np

from kernelwire.dtypes import Array, DTypeName, Warn, admit, describe, named
from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Buffer,
    Term,
    broadcast,
    common_shape,
    constant,
    from_parameter,
    is_wired,
    node,
    term,
    warn,
)

from .shapes import Sizes


def _written(value: Any, dtype: DTypeName | None, lost: Warn | None = None) -> Array:
    # "nan" on its own is a number too.
    numbers = {"value": value} if isinstance(value, str) else value
    return admit(numbers, dtype and named(dtype), lost)


@node(
    "constant",
    reference=lambda value, dtype: _written(value, dtype),
    examples=[{"value": [[1, 2], [3, 4]]}, {"value": [0.1, "nan"], "dtype": "float64"}],
)
def constant_(value: Any = 0.0, dtype: DTypeName | None = None) -> Buffer:
    """A number or a nested list, written in the graph.

    Args:
        value: The numbers. NaN and infinities are "nan", "inf" and "-inf".
        dtype: Their type. By default it is float32, bool or int32, or int64 if need be.
    """
    return constant(_written(value, dtype, warn))


@node(
    reference=lambda shape, value, dtype: np.full(shape, _written(value, dtype)),
    examples=[{"shape": [9, 17], "value": 0.5}, {"shape": [5, 3], "value": [1, 2, 3]}],
)
def fill(
    shape: Sizes = (256, 256),
    value: bool | int | float | list[Any] | dict[str, Any] | Buffer = 0.0,
    dtype: DTypeName | None = None,
) -> Term:
    """One value everywhere, as `np.full`.

    Args:
        shape: The size of each axis.
        value: A number, or a list or an array that broadcasts to the shape.
        dtype: The type. By default it is the value's: 0.0 gives float32 and 0 gives int32.
    """
    given = value if is_wired(value) else from_parameter(_written, value, dtype, warn)
    assert isinstance(given, Buffer)
    if common_shape(given.shape, shape) != shape:
        raise NodeError(f"value is {given.describe()}, which is more than {describe(shape)}.")
    return broadcast(term(given, dtype and named(dtype)), shape)
