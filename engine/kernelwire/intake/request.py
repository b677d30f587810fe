"""How incoming data is to be read: the parameters of its `input` or `image` node."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from ..dtypes import DType, named


class Request(NamedTuple):
    """What the data is for. `params` are those of the node that takes it, if there is one.

    With `exact` float64 is not narrowed, and with `plain` a DataFrame is a 2-D array, not a table.
    """

    dtype: DType | None = None
    picture: bool = False
    exact: bool = False
    plain: bool = False
    params: Mapping[str, Any] = {}

    @classmethod
    def of(cls, kind: str, params: Mapping[str, Any], exact: bool = False) -> Self:
        """That of an `input`, `image` or `video` node."""
        dtype = named(params["dtype"]) if params.get("dtype") else None
        return cls(dtype, picture=kind in ("image", "video"), exact=exact, params=params)
