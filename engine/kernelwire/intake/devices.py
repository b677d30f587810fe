"""Arrays that come by DLPack, and which of them need nothing from the host."""

from typing import NamedTuple

import numpy as np

from ..dtypes import FLOAT32, FLOAT64, DType, admitted
from ..exchange import dlpack
from ..ir.buffer import Buffer
from . import pictures
from .request import Request


class OnCard(NamedTuple):
    """An array in CUDA's memory, the type that `receive` would give it, and its channel mark."""

    array: dlpack.Foreign
    dtype: DType
    channels: bool


def comes_by_dlpack(value: object) -> bool:
    """Whether it must. On the host, `__array__` says more: a mask, or a table's fields."""
    if isinstance(value, np.ndarray | Buffer):
        return False
    place = dlpack.device_type(value)
    lacks_array = not hasattr(value, "__array__") or "bfloat16" in str(getattr(value, "dtype", ""))
    return place is not None and (lacks_array or place not in (dlpack.CPU, dlpack.CUDA_PINNED))


def on_card(value: object, request: Request) -> OnCard | None:
    """`value`, if it is on a CUDA card and `receive` would only widen it or narrow float64."""
    if isinstance(value, np.ndarray | Buffer):
        return None
    if dlpack.device_type(value) not in (dlpack.CUDA, dlpack.CUDA_MANAGED):
        return None
    array = dlpack.borrow(value)
    own, dtype = array.dtype, request.dtype
    if dtype is None:
        dtype = FLOAT32 if own == FLOAT64 and not request.exact else own
    converts = dtype not in (own, admitted(own), admitted(own, False))
    scaled = request.picture and pictures.needs_levels(own)
    if converts or scaled or own.itemsize > 8 or 0 in array.shape:
        return None
    return OnCard(array, dtype, request.picture and pictures.has_channels(array.shape))
