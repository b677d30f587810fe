"""Dispatch settings, and the pure arithmetic that turns one into workgroups.

A `Dispatch` is what the user wrote on a node, and a `Geometry` is the local size and the groups
that one launch gets. Nothing here knows of a trace or a device beyond its `Limits`, so the editor
previews a setting with the same functions.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil, floor, isqrt, prod
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from ..arguments import listed
from ..dtypes import Number
from ..errors import DispatchError, GraphError, suggest
from ..glsl.expression import Name, fold, parse
from .buffer import Buffer, Shaped
from .limits import Limits, Triple

Mode = Literal["auto", "cover", "element_count", "buffer_size", "manual", "custom", "indirect"]

# Far past any real launch, and small enough that splitting it into dispatches stays quick.
MAX_DISPATCHES = 2**16
# Fewer threads than this leave even a small GPU partly idle, and so end no sooner.
FEWEST_SPLIT_THREADS = 2**13


Axes = Field(min_length=1, max_length=3)
Sizes = Annotated[list[Annotated[int, Field(ge=0)]], Axes, BeforeValidator(listed)]
Local = Annotated[list[Annotated[int, Field(ge=1)]], Axes, BeforeValidator(listed)]
Groups = Annotated[list[int | str], Axes, BeforeValidator(listed)]


class Dispatch(BaseModel):
    """How a node's main launch is divided into workgroups. Missing axes are 1."""

    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True, defer_build=True)

    mode: Mode = "auto"
    local: Local | None = None
    of: str | None = None
    size: Sizes | None = None
    groups: Groups | SkipJsonSchema[Callable[..., Any]] | None = None
    per_thread: Annotated[int, Field(ge=1, le=2**20)] | None = None
    source: str | None = Field(default=None, alias="from")

    @model_validator(mode="after")
    def _suits_its_mode(self) -> Self:
        if (self.mode in ("manual", "custom")) != (self.groups is not None):
            raise ValueError("`groups` goes with the modes manual and custom, and they need it")
        if (self.mode == "indirect") != (self.source is not None):
            raise ValueError("`from` goes with the mode indirect, and that needs it")
        if self.size is not None and self.mode != "cover":
            raise ValueError("`size` goes with the mode cover")
        if self.mode == "manual" and not (
            isinstance(self.groups, list) and all(isinstance(g, int) for g in self.groups)
        ):
            raise ValueError("manual groups are whole numbers; the mode custom takes expressions")
        return self

    @property
    def is_default(self) -> bool:
        """Whether it leaves everything to the engine."""
        return self.mode == "auto" and self.local is None and self.per_thread is None


def as_written(setting: Mapping[str, Any] | Dispatch | None) -> Mapping[str, Any] | None:
    """A setting as a graph holds it."""
    if isinstance(setting, Dispatch):
        return setting.model_dump(exclude_defaults=True, by_alias=True)
    return setting


@dataclass(frozen=True)
class Geometry:
    """A launch's workgroups, and the elements that they lie over.

    `extent` counts elements along each axis, and an element is `cell` values. A flat launch
    numbers its threads in one row, whatever the shape of its groups; its extent is (n, 1, 1).
    With `indirect`, the groups come from that buffer and `groups` means nothing.
    """

    mode: Mode
    local: Triple
    groups: Triple
    extent: Triple
    per_thread: int = 1
    cell: int = 1
    flat: bool = True
    indirect: Buffer | None = None
    # Whether this is the launch that the node's dispatch setting governs.
    main: bool = False
    # Whether a group's threads take its elements by turns, four at a time, rather than in runs.
    interleaved: bool = False
    # About how many loop iterations each value costs, by which a long launch is split.
    work: int = field(default=1, compare=False)

    @property
    def items(self) -> int:
        """Values that each thread takes."""
        return self.per_thread * self.cell

    @property
    def group_threads(self) -> int:
        return prod(self.local)

    @property
    def group_count(self) -> int:
        return prod(self.groups)

    @property
    def threads(self) -> int:
        return self.group_threads * self.group_count

    @property
    def span(self) -> Triple:
        """Threads along each axis."""
        if self.flat:
            return self.threads, 1, 1
        return triple([size * count for size, count in zip(self.local, self.groups, strict=True)])

    @property
    def idle(self) -> int:
        """Threads with no element."""
        width, height, depth = self.extent
        if self.interleaved:
            whole, rest = divmod(width, self.group_threads * self.per_thread)
            last = min(ceil_div(rest, 4), self.group_threads)
            return self.threads - whole * self.group_threads - last
        needed = ceil_div(width, self.per_thread), height, depth
        return self.threads - prod(map(min, self.span, needed))

    @property
    def uncovered(self) -> int:
        """Elements with no thread."""
        across, down, deep = self.span
        reach = across * self.per_thread, down, deep
        return prod(self.extent) - prod(map(min, reach, self.extent))


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def triple(sizes: int | Sequence[int]) -> Triple:
    """One to three sizes as three."""
    x, y, z = (*([sizes] if isinstance(sizes, int) else sizes), 1, 1, 1)[:3]
    return x, y, z


def trimmed(sizes: Sequence[int]) -> list[int]:
    """Sizes without their trailing ones."""
    kept = list(sizes)
    while len(kept) > 1 and kept[-1] == 1:
        kept.pop()
    return kept


def spell(sizes: Sequence[int]) -> str:
    """Sizes as "16×16"."""
    return "×".join(f"{size:,}" for size in trimmed(sizes))


def covering(size: Triple, local: Triple, per_thread: int = 1) -> Triple:
    """The fewest groups that cover `size`."""
    return triple([*map(ceil_div, size, (local[0] * per_thread, *local[1:]))])


def local_for(grid: Triple) -> Triple:
    """A local size of 256 threads with as many axes as the grid."""
    return (8, 8, 4) if grid[2] > 1 else (16, 16, 1) if grid[1] > 1 else (256, 1, 1)


def resolve(
    setting: Dispatch,
    measured: Shaped,
    local: Triple,
    limits: Limits,
    params: Mapping[str, Number] | None = None,
) -> tuple[Triple, Triple]:
    """The local size and the groups that `setting` means; `local` is for one that gives none."""
    local = triple(setting.local or local)
    check_local(local, limits)
    per_thread = setting.per_thread or 1
    size = measured.grid
    match setting.mode:
        case "auto" | "indirect" if local[1:] == (1, 1):
            size = triple(prod(size))
        case "cover" if setting.size:
            size = triple(setting.size)
        case "element_count":
            size = triple(measured.shape[:1])
        case "buffer_size":
            size = triple(measured.nbytes)
    if setting.groups is None:
        groups = covering(size, local, per_thread)
    else:
        axes = ("width", "height", "depth", "local_x", "local_y", "local_z")
        names = {**(params or {}), "n": measured.size, "bytes": measured.nbytes}
        groups = _custom(setting.groups, names | dict(zip(axes, size + local, strict=True)))
    check_groups(local, groups, limits)
    return local, groups


def check_local(local: Triple, limits: Limits) -> None:
    if prod(local) > limits.threads:
        side = isqrt(limits.threads)
        advice = (8, 8, 8) if local[2] > 1 else (side, side) if local[1] > 1 else (limits.threads,)
        raise DispatchError(
            f"local size {spell(local)} is {prod(local):,} threads a group, and this device "
            f"allows {limits.threads:,}. Try {spell(advice)}."
        )
    for axis, size, most in zip("xyz", local, limits.local, strict=True):
        if size > most:
            raise DispatchError(
                f"local size {spell(local)} has {size:,} threads along {axis}, and this device "
                f"allows {most:,}."
            )


def check_groups(local: Triple, groups: Triple, limits: Limits) -> None:
    if min(groups) < 0:
        raise DispatchError(f"{spell(groups)} groups: a count cannot be negative.")
    ids = max(map(operator.mul, local, groups))
    if ids >= 2**32 or prod(map(ceil_div, groups, limits.groups)) > MAX_DISPATCHES:
        raise DispatchError(f"{spell(groups)} groups of {spell(local)} are too many to number.")


def most_groups(geometry: Geometry, limits: Limits) -> Triple:
    """The largest dispatch of a launch: one that the device allows, and ends before a reset."""
    if limits.dispatch_steps is None or geometry.work <= 1:
        return limits.groups
    threads = max(limits.dispatch_steps // (geometry.items * geometry.work), FEWEST_SPLIT_THREADS)
    left, most = threads // geometry.group_threads, []
    for count, allowed in zip(geometry.groups, limits.groups, strict=True):
        most.append(max(min(count, allowed, left), 1))
        left //= most[-1]
    return triple(most)


def split(groups: Triple, largest: Triple) -> list[tuple[Triple, Triple]]:
    """(first group, groups) of the dispatches that make up a launch."""
    x, y, z = (
        [(first, min(most, count - first)) for first in range(0, count, most)]
        for count, most in zip(groups, largest, strict=True)
    )
    return [((a[0], b[0], c[0]), (a[1], b[1], c[1])) for c in z for b in y for a in x]


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "mod": operator.mod,
    "pow": lambda a, b: float(a) ** b,
    "negate": operator.neg,
    "shift_left": lambda a, b: a * 2.0**b,
    "shift_right": operator.rshift,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "where": lambda test, a, b: a if test else b,
    "ceil_div": ceil_div,
    "ceil": ceil,
    "floor": floor,
    "sqrt": lambda a: a**0.5,
    "abs": abs,
    "min": min,
    "max": max,
}


def _custom(groups: Sequence[int | str] | Callable[..., Any], names: dict[str, Number]) -> Triple:
    def name(part: Name) -> Number:
        if part.name not in names or part.offsets:
            raise DispatchError(f"groups cannot use {part.name!r}. {suggest(part.name, names)}")
        return names[part.name]

    def call(op: str, operands: list[Number]) -> Any:
        if op not in _ARITHMETIC:
            raise DispatchError(f"groups cannot use {op!r}. {suggest(op, _ARITHMETIC)}")
        return _ARITHMETIC[op](*operands)

    try:
        if callable(groups):
            counts = _call(groups, names)
        else:
            counts = [fold(parse(g), name, call) if isinstance(g, str) else g for g in groups]
        whole = [int(count) for count in counts]
    except (ArithmeticError, TypeError, ValueError, GraphError) as error:
        raise DispatchError(f"the groups cannot be worked out: {error}") from error
    if whole != counts or not 1 <= len(whole) <= 3:
        raise DispatchError(
            f"groups must be 1 to 3 whole numbers, not {counts}. ceil_div(a, b) rounds up."
        )
    return triple(whole)


def _call(function: Callable[..., Any], names: dict[str, Number]) -> list[Any]:
    """Call `lambda n, local_x: …` with the names that it asks for."""
    from inspect import signature

    asked = signature(function).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in asked.values()):
        for name, parameter in asked.items():
            if name not in names and parameter.default is parameter.empty:
                raise DispatchError(f"groups cannot use {name!r}. {suggest(name, names)}")
        names = {name: value for name, value in names.items() if name in asked}
    counts = function(**names)
    return list(counts) if isinstance(counts, Sequence) else [counts]
