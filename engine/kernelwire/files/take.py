"""A take: the clock, the mouse, the keys and the sliders in each pass of a recording.

The file is JSON with one line to a pass, which holds only what is not at rest:

    {"take": 1, "rate": 60, "passes": [
    {"time": 0.0, "dt": 0.017, "set": {"feed.default": 0.035}},
    {"time": 0.017, "dt": 0.017, "x": 0.25, "down": true, "keys": ["a"]}
    ]}

Python writes a float with every digit that it needs, so a replay gets the very same numbers.
"""

import json
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..arguments import as_path, by_name, wrong
from ..atomic import replacing
from ..errors import FileError, GraphError, suggest
from ..live import AT_REST, Live
from .failures import reading, writing

VERSION = 1
# About five hours at 60 passes a second.
MAX_BYTES = 2**28


class Take:
    """What was done to a playing graph, pass by pass from the first. `run(take=…)` repeats it.

    `rate` is the frames a second of a video that is made from it.
    """

    def __init__(self, rate: float = 60) -> None:
        if (
            isinstance(rate, bool)
            or not isinstance(rate, int | float | np.number)
            or not 0 < float(rate) < 1e9
        ):
            raise wrong("rate", "a number of passes a second", rate)
        self.rate: float = float(rate)
        self._passes: list[Live] = []
        self._changes: dict[int, dict[str, Any]] = {}

    def append(self, live: Live | None = None, params: Mapping[str, Any] | None = None) -> None:
        """Add a pass. `params` are named as `run` names them, and hold from this pass on."""
        if not isinstance(live, Live | None):
            raise wrong("a pass", "a Live", live)
        if changes := by_name(params, "params"):
            self._changes[len(self)] = deepcopy(dict(changes))
        self._passes.append(live or AT_REST)

    def __len__(self) -> int:
        return len(self._passes)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file, whole or not at all."""
        path = as_path(path, "path")
        with replacing(path) as draft, writing(path):
            lines = [json.dumps(self._entry(step), default=_plain) for step in range(len(self))]
            start = f'{{"take": {VERSION}, "rate": {self.rate}, "passes": [\n'
            draft.write_text(start + ",\n".join(lines) + "\n]}\n", "utf-8", newline="\n")

    def _entry(self, step: int) -> dict[str, Any]:
        own, rest = vars(self._passes[step]), vars(AT_REST)
        entry = {name: value for name, value in own.items() if value != rest[name]}
        return entry | ({"set": self._changes[step]} if step in self._changes else {})

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        path = as_path(path, "path")
        with reading(path):
            data = _parsed(path)
            take = cls(data.get("rate", 60))
            for step, entry in enumerate(data["passes"]):
                try:
                    take.append(*_pass_of(entry))
                except GraphError as error:
                    raise FileError(f"in pass {step:,}, {error.reason}") from None
        return take


def live_at(take: Take, step: int) -> Live:
    """After the take's end, all is let go and the clock runs on."""
    if step < len(take):
        return take._passes[step]
    last = take._passes[-1] if len(take) else AT_REST
    rest = Live(x=last.x, y=last.y)
    if last.time is None:
        return rest
    return replace(rest, time=last.time + (step + 1 - len(take)) / take.rate, dt=1 / take.rate)


def changes_in(take: Take, steps: range) -> dict[str, Any]:
    """The parameters that are set in these passes, each with its last value."""
    found = [take._changes[step] for step in steps if step in take._changes]
    return {name: value for changes in found for name, value in changes.items()}


def _plain(value: Any) -> Any:
    return sorted(value) if isinstance(value, frozenset) else value.tolist()


def _parsed(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise FileError(f"a take is at most {MAX_BYTES // 2**20} MiB.")
    try:
        data = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise FileError(f"it is cut short, or not a take: {error.msg} at {where}.") from None
    except UnicodeDecodeError:
        raise FileError("it is not a take, which is JSON text in UTF-8.") from None
    if not isinstance(data, dict) or "take" not in data:
        raise FileError('it is not a take, which begins with "take": 1.')
    if not isinstance(data["take"], Real):
        raise wrong("take", "the number of its format", data["take"])
    if data["take"] != VERSION:
        raise FileError(f"it is a take of format {data['take']!r}, and this version reads 1.")
    _check_names(data, ["take", "rate", "passes"])
    if not isinstance(data.get("passes"), list) or not data["passes"]:
        raise FileError("it has no passes.")
    return data


def _pass_of(entry: object) -> tuple[Live, Mapping[str, Any]]:
    if not isinstance(entry, dict):
        raise wrong("the entry", "an object", entry)
    _check_names(entry, [*vars(AT_REST), "set"])
    changes = by_name(entry.pop("set", None), "set")
    return Live(**entry), changes


def _check_names(entries: Mapping[str, Any], known: list[str]) -> None:
    for name in entries:
        if name not in known:
            raise GraphError(f"there is no entry {name!r}. {suggest(name, known)}")
