"""`constant` and `fill`."""

from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Buffer,
    DTypeName,
    Term,
    broadcast,
    common_shape,
    constant,
    describe,
    from_parameter,
    is_wired,
    node,
    term,
    to_array,
    warn,
)

from .shapes import Sizes


@node(
    "constant",
    reference=lambda value, dtype: to_array(value, dtype),
    examples=[{"value": [[1, 2], [3, 4]]}, {"value": [0.1, "nan"], "dtype": "float64"}],
)
def constant_(value: Any = 0.0, dtype: DTypeName | None = None) -> Buffer:
    """A number or a nested list, written in the graph.

    Args:
        value: The numbers. NaN and infinities are "nan", "inf" and "-inf".
        dtype: Their type. By default it is float32, bool or int32, or int64 if need be.
    """
    return constant(to_array(value, dtype, warn))


@node(
    reference=lambda shape, value, dtype: np.full(shape, to_array(value, dtype)),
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
    given = value if is_wired(value) else from_parameter(to_array, value, dtype, warn)
    assert isinstance(given, Buffer)
    if common_shape(given.shape, shape) != shape:
        raise NodeError(f"value is {given.describe()}, which is more than {describe(shape)}.")
    return broadcast(term(given, dtype and np.dtype(dtype)), shape)
