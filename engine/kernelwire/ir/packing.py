"""Packing: masks and values of 8 or 16 bits that lie in memory at their own size.

To nodes and shaders every element is at least a 32-bit word, and a storage's size counts words.
Only its memory may be *packed*, which saves bandwidth and which nothing else can tell. Uploads come
packed (`trace/sources.py`), and the plan lets elementwise launches write so (`plan/packing.py`).
Generated `load_` functions unpack as they read. Any other reader, such as a template's `x[i]` or a
user's kernel, is given a copy in words (`gpu/packing.py`).
"""

from collections.abc import Mapping
from typing import TypeAlias

from ..dtypes import DType
from .buffer import Storage
from .limits import Limits

# The storages that are packed, with the type of their elements in memory.
Packed: TypeAlias = Mapping[Storage, DType]

# With fewer values, a launch that unpacks them could cost more than packing saves.
LEAST_VALUES = 2**16
LEAST_ON_SOFTWARE = 2**31


def worth_packing(values: int, limits: Limits) -> bool:
    return values >= (LEAST_ON_SOFTWARE if limits.software else LEAST_VALUES)


def room(storage: Storage, packing: DType | None) -> int:
    """The bytes of memory that a storage takes, with its padding."""
    return storage.padded if packing is None else storage.padded // 4 * packing.itemsize
