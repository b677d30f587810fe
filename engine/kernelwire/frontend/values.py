"""What tracing a NumPy function records, and the state of one such trace."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from os.path import basename
from types import FrameType
from typing import Any

from ..dtypes import DType, Shape
from ..errors import GraphError
from ..ir.buffer import Buffer
from .integers import IntegerArithmetic

# Types of step that are no node of their own: one elementwise operation, and a loop's state.
OPERATION, STATE = "operation", "state"
# An error in these is told at the line that called them.
LIBRARIES = ("kernelwire.", "numpy.", "scipy.", "skimage.")
# Tracing so many takes under 2 s. A node takes much longer if none like it came before.
MAX_STEPS, NEW_NODE_STEPS = 12_000, 12


class TracingError(GraphError, TypeError):
    """A traced function does what a graph cannot."""


@dataclass(eq=False)
class PendingNode:
    """A node with no id yet. A `Value` among its inputs or parameters is a wire.

    `line` is the user's, and `loop` stands for the `repeat` in whose body it is.
    """

    type: str
    inputs: dict[str, Any]
    params: dict[str, Any]
    line: str
    loop: object
    dispatch: Any = None
    name: str | None = None
    serial: int = field(default_factory=count().__next__)

    @property
    def sources(self) -> list["Value"]:
        return list(leaves([self.inputs, self.params, self.dispatch], Value))


@dataclass(eq=False)
class Value:
    """An output of a step; a `port` of None is the first. `form` has the example's shape.

    If it `varies`, the data decide its shape. One that comes from number arguments and constants
    alone is `known` to the host, for the present values of its `sliders`. One that was only moved
    since it had a `narrow` type, such as uint8, gets that type back if it is returned.
    """

    step: PendingNode
    form: Buffer
    port: str | None = None
    varies: bool = False
    known: Any = None
    sliders: frozenset[str] = frozenset()
    narrow: DType | None = None

    @property
    def shape(self) -> Shape:
        return self.form.shape

    @property
    def ndim(self) -> int:
        return self.form.ndim

    @property
    def dtype(self) -> DType:
        return self.form.dtype


@dataclass(eq=False)
class Tracing:
    """One call of a function on traced arrays. `entry` is the frame that makes the call."""

    entry: FrameType
    # The array arguments as they were passed, on the GPU, and what was lost on the way there.
    arguments: dict[str, Any] = field(default_factory=dict)
    examples: dict[str, Buffer] = field(default_factory=dict)
    warnings: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # The number arguments that proved to be more than operands, and the arrays whose shape is read.
    fixed: set[str] = field(default_factory=set)
    measured: set[str] = field(default_factory=set)
    integers: IntegerArithmetic = field(default_factory=IntegerArithmetic)
    # The loops being traced, after None for the function itself.
    loops: list[object] = field(default_factory=lambda: [None])
    # Steps that count though nothing reads them, such as `expect`.
    effects: list[PendingNode] = field(default_factory=list)
    # Values that are recorded once, however often they are asked for.
    shared: dict[Hashable, Any] = field(default_factory=dict)
    # NumPy arrays that `+=` should have changed, by identity.
    replaced: dict[int, tuple[object, str]] = field(default_factory=dict)
    # The user's frames at the last step. Their variables outlive a return.
    frames: list[FrameType] = field(default_factory=list)
    # The ports of each kind of node so far, with their forms unless the data decide those.
    forms: dict[str, tuple[list[str], dict[str, Buffer] | None]] = field(default_factory=dict)
    # The steps that count towards the limit.
    spent: int = 0
    # The last step that was run on the example's data, with its outputs. The next run starts there.
    computed: dict[PendingNode, dict[str | None, Buffer]] = field(default_factory=dict)

    def user_frames(self) -> list[FrameType]:
        """From the traced function inwards."""
        frames: list[FrameType] = []
        frame: FrameType | None = sys._getframe()
        while frame and frame is not self.entry:
            if _is_users(frame):
                frames.append(frame)
            frame = frame.f_back
        return frames[::-1]

    def line(self) -> str:
        """Where the user's code is now, or last was."""
        frame = (self.user_frames() or self.frames[:1] or [self.entry])[-1]
        while frame.f_back and not _is_users(frame):
            frame = frame.f_back
        return f"{basename(frame.f_code.co_filename)}, line {frame.f_lineno}"  # noqa: PTH119 (quicker)

    def spend(self, steps: int) -> None:
        """Count towards the limit, which ends a loop of Python's that is long or endless."""
        self.spent += steps
        if self.spent > MAX_STEPS:
            raise refusal(
                f"the function is too long to trace: the limit is {MAX_STEPS:,} operations, and a "
                f"new kind of node counts as {NEW_NODE_STEPS}. Python's loops are written out, so "
                "use `kw.repeat`, or work on whole arrays."
            )


def _is_users(frame: FrameType) -> bool:
    return not frame.f_globals.get("__name__", "").startswith(LIBRARIES)


TRACING: ContextVar[Tracing | None] = ContextVar("tracing", default=None)


def tracing() -> Tracing:
    if (current := TRACING.get()) is None:
        raise TracingError("a traced array has no values outside its function. Return it instead.")
    return current


def refusal(reason: str, line: str | None = None) -> TracingError:
    """An error at the user's line."""
    return TracingError(f"{line or tracing().line()}: {reason}")


def leaves(whole: Any, kind: type) -> Iterator[Any]:
    """Each instance of `kind` in nested lists, tuples, dicts and slices."""
    if isinstance(whole, kind):
        yield whole
    elif isinstance(whole, slice):
        yield from leaves((whole.start, whole.stop, whole.step), kind)
    elif isinstance(whole, list | tuple | dict):
        for part in whole.values() if isinstance(whole, dict) else whole:
            yield from leaves(part, kind)


def holds(whole: Any, kind: type) -> bool:
    """Whether there are any such `leaves`."""
    return any(True for _ in leaves(whole, kind))


def mapped(whole: Any, kind: type | tuple[type, ...], change: Callable[[Any], Any]) -> Any:
    """A copy with each of those `leaves` changed."""
    if isinstance(whole, kind):
        return change(whole)
    if isinstance(whole, slice):
        return slice(*mapped((whole.start, whole.stop, whole.step), kind, change))
    if isinstance(whole, dict):
        return {key: mapped(part, kind, change) for key, part in whole.items()}
    if isinstance(whole, list | tuple):
        parts = [mapped(part, kind, change) for part in whole]
        if hasattr(whole, "_make"):
            return whole._make(parts)
        return parts if isinstance(whole, list) else tuple(parts)
    return whole


def ancestry(
    ends: Iterable[PendingNode], within: Callable[[PendingNode], bool] = bool
) -> list[PendingNode]:
    """These steps and all that they read, in order, as far as they are `within`."""
    found, pending = set[PendingNode](), list(ends)
    while pending:
        if (step := pending.pop()) not in found and within(step):
            found.add(step)
            pending += [source.step for source in step.sources]
    return sorted(found, key=lambda step: step.serial)
