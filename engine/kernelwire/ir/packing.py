"""Packing: masks and values of 8 or 16 bits that lie in memory at their own size.

To nodes and shaders every element is at least a 32-bit word, and a storage's size counts words.
Only its memory may be *packed*, which saves bandwidth and which nothing else can tell. Uploads come
packed (`trace/sources.py`), and the plan lets elementwise launches write so (`plan/packing.py`).
Generated `load_` functions unpack as they read. Any other reader, such as a template's `x[i]` or a
user's kernel, is given a copy in words (`gpu/packing.py`).
"""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from ..dtypes import DType, admitted
from .buffer import Buffer, Storage, constant
from .limits import Limits
from .variables import Variable, as_traced, derived

# The storages that are packed, with the type of their elements in memory.
Packed: TypeAlias = Mapping[Storage, DType]

# With fewer values, a launch that unpacks them could cost more than packing saves.
LEAST_VALUES = 2**16
# More than any buffer holds. llvmpipe is bound by arithmetic, and gains as often as it loses.
LEAST_ON_SOFTWARE = 2**31


def worth_packing(values: int, limits: Limits) -> bool:
    return values >= (LEAST_ON_SOFTWARE if limits.software else LEAST_VALUES)


def packing_for(dtype: DType, values: int, limits: Limits) -> DType | None:
    """How an array of the host's is uploaded."""
    is_narrow = dtype.itemsize < 4 and dtype.names is None and dtype.isnative
    return dtype if is_narrow and worth_packing(values, limits) else None


def packed_constant(array: Variable, channels: bool, limits: Limits) -> Buffer:
    """As `constant`, for 8 or 16 bits that count as widened. Only launches may read it."""
    first = as_traced(array)
    dtype = admitted(first.dtype)
    if first.size == 1 or packing_for(first.dtype, first.size, limits) is None:
        return constant(derived(np.asarray, array, dtype), channels)
    return Buffer(first.shape, dtype, Storage(4 * first.size, None, first, array), channels)


def room(storage: Storage, packing: DType | None) -> int:
    """The bytes of memory that a storage takes, with its padding."""
    return storage.padded if packing is None else storage.padded // 4 * packing.itemsize
