"""Editing one part of a dispatch setting while keeping it valid, and describing a launch."""

import re
from collections.abc import Mapping, Sequence
from math import prod
from typing import Any, TypeAlias, get_args

from kernelwire.errors import GraphError, KernelwireError

from ..engine import (
    LaunchReport,
    Limits,
    Mode,
    ceil_div,
    check_local,
    covering,
    dispatch_of,
    spell,
    trimmed,
    triple,
)

Setting: TypeAlias = Mapping[str, Any] | None

MODES: tuple[str, ...] = get_args(Mode)
MODE_HELP = {
    "auto": "The engine's choice",
    "cover": "Enough groups for the grid",
    "element_count": "A thread for each row",
    "buffer_size": "A thread for each byte",
    "manual": "The groups that you give",
    "custom": "Groups from expressions",
    "indirect": "Groups from a wire",
}


def _covering_groups(launch: LaunchReport | None, local: Sequence[int]) -> list[int]:
    """Groups that cover the launch's elements, one a thread, as a setting has it."""
    if launch is None:
        return [1]
    if launch.per_thread == 1 and triple(local) == launch.local:
        return trimmed(launch.groups)
    if launch.flat:
        return [ceil_div(launch.extent[0], prod(local))]
    return trimmed(covering(launch.extent, triple(local)))


def with_mode(setting: Setting, mode: str, launch: LaunchReport | None) -> dict[str, Any]:
    """The setting in another mode. One that needs groups starts from those that last ran."""
    old = setting or {}
    if mode == "auto":
        return {}
    if mode == old.get("mode"):
        return dict(old)
    new = {"mode": mode, **{k: old[k] for k in ("local", "per_thread", "of") if k in old}}
    if mode in ("manual", "custom"):
        local = new.setdefault("local", trimmed(launch.local) if launch else [256])
        axes = ("width", "height", "depth")[: len(local) if isinstance(local, list) else 1]
        spatial = [f"ceil_div({axis}, local_{xyz})" for axis, xyz in zip(axes, "xyz", strict=False)]
        custom = spatial if len(axes) > 1 else ["ceil_div(n, local_x)"]
        sizes = 256 if problem({"local": local}, None) else local
        new["groups"] = custom if mode == "custom" else _covering_groups(launch, triple(sizes))
    return new


def with_local(setting: Setting, sizes: Sequence[int] | None) -> dict[str, Any]:
    """The setting with another local size, or with none."""
    others = {key: value for key, value in (setting or {}).items() if key != "local"}
    return others | ({"local": list(sizes)} if sizes else {})


def with_groups(setting: Setting, text: str, launch: LaunchReport | None) -> dict[str, Any]:
    """The setting with typed groups: numbers make it manual, and expressions custom."""
    if not text.strip():
        return with_mode(setting, "cover", launch)
    groups: list[Any]
    try:
        mode, groups = "manual", parse_sizes(text, least=0)
    except GraphError:
        mode, groups = "custom", _expressions(text)
    new = with_mode(setting, mode, launch) | {"groups": groups}
    dispatch_of(new)
    return new


def _expressions(text: str) -> list[str]:
    """The parts between the commas that no bracket encloses."""
    parts = [""]
    for piece in text.split(","):
        is_open = parts[-1].count("(") > parts[-1].count(")")
        parts[-1:] = [f"{parts[-1]},{piece}"] if is_open else [parts[-1], piece]
    return [part.strip() for part in parts if part.strip()]


def parse_sizes(text: str, least: int = 1) -> list[int]:
    """One to three sizes, as "16x16", "16×16", "16, 16" or "16 16"."""
    words = [word for word in re.split(r"[\s,x×X*]+", text.strip("[]() ")) if word]
    if not 1 <= len(words) <= 3 or not all(re.fullmatch("[0-9]{1,10}", word) for word in words):
        raise GraphError("give one to three whole numbers, such as 256 or 16×16.")
    if min(sizes := [int(word) for word in words]) < least:
        raise GraphError(f"each size is at least {least}.")
    return sizes


def format_sizes(sizes: object, for_typing: bool = False) -> str:
    """Sizes as "16×16", or expressions. In what is typed, a comma would part two sizes."""
    if sizes is None:
        return ""
    parts: Sequence[Any] = sizes if isinstance(sizes, list | tuple) else [sizes]
    if not (parts and all(isinstance(part, int) for part in parts)):
        return ", ".join(map(str, parts))
    return spell(parts).replace(",", "") if for_typing else spell(parts)


def doubled(sizes: Sequence[int], times: int) -> list[int]:
    """A local size with twice the threads, or half, `times` over. It tends to a square."""
    axes = trimmed(sizes)
    for _ in range(abs(times)):
        if times > 0:
            axes[axes.index(min(axes))] *= 2
        else:
            axis = len(axes) - 1 - axes[::-1].index(max(axes))
            axes[axis] = max(axes[axis] // 2, 1)
    return axes


def problem(setting: Setting, limits: Limits | None) -> str | None:
    """What is wrong with a setting, as far as can be told without running it."""
    try:
        local = dispatch_of(setting).local
        if local and limits:
            check_local(triple(local), limits)
    except KernelwireError as error:
        return error.reason
    return None


def idle_share(launch: LaunchReport) -> float:
    return launch.idle / launch.threads if launch.threads else 0.0
