"""Values from the host as a declared type, refusing what would change on the way."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...dtypes import Array, describe
from ...errors import NodeError, suggest
from ...glsl.names import shown
from ...glsl.types import Type


def converted(name: str, value: Any, kind: Type, start: Array | None = None) -> Array:
    """`value` in the shape and dtype of `kind`. A matrix is given by rows, and a struct by name.

    An array may be given fewer elements, and a struct fewer members; the rest are as in `start`.
    """
    result = np.zeros(kind.shape, kind.dtype) if start is None else start.copy()
    if isinstance(value, Mapping) and "value" in value and not kind.members:
        value = value["value"]
    if not kind.members:
        numbers = _numbers(name, value, kind)
        if kind.dims and numbers.shape[1:] == kind.shape[1:] and numbers.ndim:
            if len(numbers) <= len(result):
                result[: len(numbers)] = numbers
                return result
        elif numbers.shape == kind.shape or (numbers.size == 1 and len(kind.cell) < 2):
            result[...] = numbers if numbers.size > 1 else numbers.reshape(())
            return result
        rows = ", given by rows" if len(kind.cell) == 2 else ""
        wanted = f"{describe(kind.shape)} numbers{rows}" if kind.shape else "one number"
        raise NodeError(f"{name} is {kind}, which takes {wanted}, not {describe(numbers.shape)}.")
    if kind.dims:
        is_list = isinstance(value, list | tuple) or np.ndim(value) > 0
        if not is_list or len(value) > len(result):
            raise NodeError(f"{name} is {kind}, which takes a list of at most {len(result)}.")
        for index, item in enumerate(value):
            result[index] = converted(f"{name}[{index}]", item, kind.element, result[index, ...])
        return result
    members = {shown(member.name): member.type for member in kind.members}
    if isinstance(value, np.ndarray | np.void) and value.dtype.names and value.size == 1:
        value = {field: np.asarray(value).reshape(())[field] for field in value.dtype.names}
    if not isinstance(value, Mapping):
        raise NodeError(f"{name} is a struct. Give its members by name: {', '.join(members)}.")
    for field, item in value.items():
        if field not in members:
            raise NodeError(f"{name} has no member {field!r}. {suggest(str(field), members)}")
        result[field] = converted(f"{name}.{field}", item, members[field], result[field])
    return result


def _numbers(name: str, value: Any, kind: Type) -> Array:
    # As Python's own numbers, so that no 64-bit integer passes through a float.
    try:
        given = np.array(value.tolist() if isinstance(value, np.ndarray) else value, object)
    except ValueError:
        given = np.array(None)
    numbers = [_number(name, item, kind) for item in given.ravel()]
    return np.array(numbers, kind.dtype).reshape(given.shape)


def _number(name: str, item: Any, kind: Type) -> int | float:
    scalar = kind.scalar or kind.dtype
    if isinstance(item, np.generic | np.ndarray) and not item.shape:
        item = item.item()
    if isinstance(item, str) and item.strip().lower() in ("nan", "inf", "-inf"):
        item = float(item)
    if not isinstance(item, int | float):
        raise NodeError(
            f"{name} is {kind}, and takes numbers in rows of one length, not {item!r:.40}."
        )
    if scalar.kind == "f":
        if float(np.finfo(scalar).max) < abs(item) < float("inf"):
            raise NodeError(f"{name} is {kind}, and {item!r:.40} is too large for it.")
        return item
    low, high = (0, 1) if scalar.kind == "b" else (np.iinfo(scalar).min, np.iinfo(scalar).max)
    if not (low <= item <= high and item == int(item)):
        raise NodeError(
            f"{name} is {kind}, and takes whole numbers from {low:,} to {high:,}, not {item!r:.40}."
        )
    return int(item)
