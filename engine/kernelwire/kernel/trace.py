"""The trace that node functions record into, and what they may ask of the run around them.

A context variable holds the current trace, and its `Frame` the node whose function is running. So a
node's function takes only its inputs and parameters, and can call another's as plain Python.
`trace/` drives the tracing; this is the side that nodes see.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISDIR
from typing import Any, TypeAlias

from ..arguments import as_count
from ..dtypes import Array
from ..errors import NodeError
from ..ir.alarms import Judge
from ..ir.buffer import CURRENT_TRACE, Buffer, Shaped, promised
from ..ir.dispatch import Dispatch
from ..ir.findings import Finding
from ..ir.limits import Limits
from ..ir.ops import Check, Clear, Op
from ..ir.sizes import MOST_UNSTORED, fits, too_large
from ..ir.terms import Operand, Term
from ..ir.variables import Variable, derived, fixed
from ..live import FIRST, Moment

# A file's size and time, or None while it is missing.
Stamp: TypeAlias = tuple[int, int] | None
# From buffers to their next values, followed by one bool that says whether those are final.
Round: TypeAlias = Callable[..., Sequence[Buffer]]


@dataclass
class Frame:
    """The node whose function is running."""

    id: str
    type: str = ""
    dispatch: Dispatch = field(default_factory=Dispatch)
    inputs: Mapping[str, Operand] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    outputs: tuple[str, ...] = ("out",)
    wanted: frozenset[str] = frozenset(["out"])
    folder: Path = Path()
    # The buffer wired to an indirect dispatch.
    groups: Buffer | None = None
    governed: bool = False
    # The inputs whose rows are padding from `rows` on. For a loose capacity, `count` is that
    # number on the GPU.
    padded: frozenset[str] = frozenset()
    rows: Variable | None = None
    count: Term | None = None
    # In checked mode, says after the run where in its code the node made a NaN or an infinity.
    not_finite: Callable[[], str] = str


@dataclass(eq=False)
class Probe:
    """A debugger's wish to see launch number `iteration` of a `kernel` node. It counts them all.

    That launch gets the instrument in `fitting`, which is asked the `question`. Or the wish is for
    the number of the first launch in which checked mode finds the like of what is `sought`.
    """

    node: str
    iteration: int | None = None
    fitting: Any = None
    question: Any = None
    sought: Finding | None = None
    launches: int = 0


class Answered(BaseException):
    """Ends a trace whose probe has its answer. It is no failure, so no node may catch it."""

    def __init__(self, value: Any, is_cut: bool = False) -> None:
        self.value, self.is_cut = value, is_cut


@dataclass
class Trace:
    """The work that nodes have described so far.

    `fetch` runs that work to get a buffer's values. `compiled` has the driver compile a shader
    and gives what `gpu.reflection` learns of it.
    """

    limits: Limits
    fetch: Callable[[Buffer], Array | Variable]
    compiled: Callable[[str | bytes], Any]
    # What `kernel/live.py` asks: the pass's `Moment`, and in an export its number on the GPU.
    moment: Callable[[str], Variable | Moment] = lambda source: FIRST
    exported_step: Callable[[], Buffer | None] = lambda: None
    # Records a loop for `iterate`. A trace that only shows a shader has none.
    loop: Callable[[Round, Sequence[Buffer], int], tuple[Buffer, ...]] | None = None
    checked: bool = False
    probe: Probe | None = None
    # The nodes whose indirect launches have proved too large for one dispatch.
    split: Collection[str] = ()
    # Whether an output whose length is on the GPU may have padding.
    pads: bool = False
    # Whether the nodes that follow the running one will reduce its rows to a fixed shape.
    only_reduced: Callable[[], bool] = lambda: False
    frame: Frame = field(default_factory=lambda: Frame(""))
    ops: list[Op] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    warnings: list[tuple[str, str]] = field(default_factory=list)
    files: list[tuple[Path, Stamp]] = field(default_factory=list)

    @contextmanager
    def entered(self, frame: Frame) -> Iterator[None]:
        """Record for one node."""
        outer, self.frame = self.frame, frame
        token = CURRENT_TRACE.set(self)
        try:
            yield
        finally:
            CURRENT_TRACE.reset(token)
            self.frame = outer


def current() -> Trace:
    try:
        trace: Trace = CURRENT_TRACE.get()
    except LookupError:
        raise NodeError("this works only inside a node. Use `run_node` to run one.") from None
    return trace


def limits() -> Limits:
    """What the device can do."""
    return current().limits


def wanted(port: str) -> bool:
    """Whether anything reads this output. Launches whose results go unread are dropped anyway."""
    return port in current().frame.wanted


def warn(message: str) -> None:
    trace = current()
    trace.warnings.append((trace.frame.id, message))


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
        if S_ISDIR(status.st_mode):
            return _folder_stamp(path)
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def _folder_stamp(path: Path) -> Stamp:
    """Of the files of a series, or of a Zarr store at any depth. Sums show a change in any one."""
    is_store = any((path / name).exists() for name in ("zarr.json", ".zarray", ".zgroup"))
    found = [each.stat() for each in path.glob("**/*" if is_store else "[!.]*") if each.is_file()]
    return sum(each.st_size for each in found), sum(each.st_mtime_ns for each in found)


def depends_on(path: Path) -> None:
    """Run the node again when this file changes. Call it before reading the file."""
    current().files.append((path, stamp(path)))


def read(buffer: Buffer) -> Array:
    """A buffer's values, now. Unless the host knows them, this waits for the GPU.

    It ends a segment of the plan, so prefer `Trimmed` for a length and `Status` for an error.
    """
    values: Array = fixed(read_variable(buffer))
    return values


def read_variable(buffer: Buffer) -> Array | Variable:
    """As `read`, but what a replay may find changed comes as a variable."""
    if (variable := buffer.storage.variable) is not None:
        seen: Variable = derived(buffer.form.seen_in, variable)
        return seen
    if buffer.storage.data is not None or not buffer.size:
        return buffer.numpy()
    return current().fetch(buffer)


def iterate(step: Round, state: Sequence[Buffer], most: int) -> tuple[Buffer, ...]:
    """Repeat `step` on its own results until it is done, or `most` times, and give the last ones.

    It takes the buffers of `state`, and gives new ones of the same forms and then a bool buffer
    that is true when it is done. It is traced once, so it must not `read`, `check` or use `Status`.
    """
    loop = current().loop
    if loop is None:
        raise NodeError("iterate works only in a node that is being run.")
    return loop(step, state, as_count(most, "most")) if most else tuple(state)


def check(judge: Judge, *buffers: Buffer) -> None:
    """Have a small buffer judged after the run by alarms, or several by a function."""
    trace = current()
    trace.checks.append(Check(trace.frame.id, judge, buffers))


def allocate(form: Shaped) -> Buffer:
    """A buffer for a launch to fill, if the device allows one so large."""
    if not fits(form, limits()):
        raise too_large(form, limits())
    return promised(form)


def allocate_fusable(form: Shaped) -> Buffer:
    """A buffer that fusion may do away with, and whose size is judged after that."""
    return promised(form) if form.size <= MOST_UNSTORED else allocate(form)


def zeros(form: Shaped) -> Buffer:
    """A buffer of zero bytes, made without a launch."""
    trace, buffer = current(), allocate(form)
    trace.ops.append(Clear(trace.frame.id, buffer.storage))
    return buffer
