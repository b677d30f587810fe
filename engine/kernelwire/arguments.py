"""Checks on the arguments of the public API, so that a mistake is named in the caller's terms."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .errors import GraphError, NodeError


class WrongArgument(GraphError, TypeError):
    """An argument is of the wrong kind. In plain Python, that is a TypeError."""


def wrong(argument: str, expected: str, value: object) -> WrongArgument:
    is_short = value is None or (isinstance(value, int | float | str) and len(str(value)) < 40)
    shown = repr(value) if is_short else type(value).__name__
    return WrongArgument(f"{argument} is {expected}, not {shown}.")


def by_name(values: object, argument: str) -> Mapping[str, Any]:
    """A dict, for which None or an empty list stands too."""
    if values is None:
        return {}
    if type(values) is dict or isinstance(values, Mapping):
        return values
    if isinstance(values, list | tuple) and not values:
        return {}
    raise wrong(argument, "a dict of values by name", values)


def as_path(value: object, argument: str) -> Path:
    if not isinstance(value, str | PathLike):
        raise wrong(argument, "the name of a file or folder", value)
    return Path(value)


def as_names(values: object, argument: str) -> list[str]:
    """One name, several, or None for none."""
    if values is None:
        return []
    names = (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )
    if not all(isinstance(name, str) for name in names):
        raise wrong(argument, "a name or a list of names", values)
    return list(map(str, names))


def listed(value: Any) -> Any:
    """For a list parameter: one number or name stands for a list of one, as it does in NumPy."""
    plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    return [plain] if isinstance(plain, int | float | str) else plain


def as_count(value: object, argument: str, least: int = 0) -> int:
    if type(value) is int and value >= least:
        return value
    if not isinstance(value, Integral) or int(value) < least:
        raise wrong(argument, f"a whole number from {least}", value)
    return int(value)


def check_options(options: Iterable[str], function: Callable[..., Any], advice: str) -> None:
    """Refuses a name that is no keyword-only argument of the function that `options` go to."""
    known = function.__kwdefaults__ or {}
    for name in options:
        if name not in known:
            raise WrongArgument(
                f"there is no option {name!r}. {advice} The options are: {', '.join(known)}."
            )


def checked_axis(axis: int, ndim: int) -> int:
    """The axis of `x` counted from the first, where a negative one counts from the last."""
    if not -ndim <= axis < ndim:
        raise NodeError(f"there is no axis {axis}: x has {ndim} {'axis' if ndim == 1 else 'axes'}.")
    return axis % ndim
