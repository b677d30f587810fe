"""Python objects as arrays, each with what its form says about the numbers."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..dtypes import Array, Warn, as_array, describe, from_json, from_list, has_mask, unwrapped
from ..errors import GraphError
from ..exchange import dlpack
from ..files import Loaded, as_levels
from . import devices, pictures, tables
from .request import Request


def unpack(value: Any, request: Request, warn: Warn) -> Loaded:
    """The array may still be masked, or of a type that no buffer has."""
    picture = request.picture
    if _is_a(value, "dask.array", "Array"):
        # Asked for an array, it would drop its masks.
        value = value.compute()
    if _is_a(value, "PIL.Image", "Image"):
        return pictures.from_pillow(value, picture, request.params.get("palette") == "colors")
    if isinstance(value, list | tuple) and value and _is_frame(value[0], picture):
        frames = [unpack(item, request._replace(dtype=None, plain=True), warn) for item in value]
        stack = _stacked([frame.array for frame in frames], picture, warn)
        # Arrays may as well be the rows of a colour picture. Only Pillow knows its channels.
        known = _is_a(value[0], "PIL.Image", "Image")
        return Loaded(stack, frames[0].channels if known else pictures.has_channels(stack.shape))
    value = unwrapped(value)
    array = _array(value, request, warn)
    channels = picture and pictures.has_channels(array.shape)
    # A typed value has said which type it wants.
    return Loaded(array, channels, exact=isinstance(value, dict))


def _array(value: Any, request: Request, warn: Warn) -> Array:
    if _is_a(value, "pandas", "DataFrame"):
        is_matrix = request.plain or request.picture
        return tables.as_matrix(value, warn) if is_matrix else tables.as_table(value)
    if _is_a(value, "pandas", "Series"):
        return tables.as_column(value)
    if devices.comes_by_dlpack(value):
        return dlpack.borrow(value).numpy()
    if isinstance(value, list | tuple) and (request.dtype is None or not is_literal(value)):
        return from_list(value, warn)
    if is_literal(value) and not isinstance(value, float | None):
        return from_json(value, request.dtype)
    return as_array(value)


def is_literal(value: object) -> bool:
    """Whether a graph file could hold it: a Python number, a typed value, or a list of numbers."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
        if isinstance(value, str):
            return True
    written = value is None or isinstance(value, int | float | dict | list | tuple)
    return written and not isinstance(value, np.generic)


def _is_a(value: object, module: str, name: str) -> bool:
    """`isinstance` with no import: nothing is of a class whose module is not loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_frame(item: object, picture: bool) -> bool:
    """Whether a list of these is a stack of pictures, which stacking as numbers would misread."""
    return _is_a(item, "PIL.Image", "Image") or (picture and getattr(item, "ndim", 0) > 1)


def _stacked(frames: Sequence[Array], picture: bool, warn: Warn) -> Array:
    for frame in frames:
        if frame.shape != frames[0].shape:
            raise GraphError(
                f"the pictures of a list must have one shape, and these are "
                f"{describe(frames[0].shape)} and {describe(frame.shape)}."
            )
    if picture and len({frame.dtype for frame in frames}) > 1:
        frames = [as_levels(pictures.samples(frame, warn)) for frame in frames]
    stack: Array = np.ma.stack(frames) if any(map(has_mask, frames)) else np.stack(frames)
    return stack
