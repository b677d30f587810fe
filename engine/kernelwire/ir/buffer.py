"""`Buffer`: an array on the GPU, as nodes and users see it.

A buffer is a shape and a type over a `Storage`, and several may share one. A storage is written
once, by one launch, so a buffer is a value: the plan may fuse it away, reuse its memory or cache
it, and nothing can tell. During a trace most storages are only promises, with no memory yet.
"""

from collections.abc import Hashable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from itertools import count
from math import prod
from typing import Any, Protocol

import numpy as np

from ..arguments import as_count
from ..dtypes import Array, DType, Shape, admitted, describe, named, stored
from ..errors import GraphError, NodeError
from ..exchange import dlpack
from .variables import Variable, as_traced, derived, fixed

# Set while a node's function runs.
CURRENT_TRACE: ContextVar[Any] = ContextVar("trace")

# Storage is padded to four of the widest element, so kernels that take four at once need no tail.
QUAD_BYTES = 32


class AmbiguousTruth(GraphError, ValueError):
    """`bool` of a buffer that is not one element. For an array, that is a ValueError."""


class NoConversion(GraphError, TypeError):
    """A conversion that does not suit a buffer's shape. For an array, that is a TypeError."""


class Memory(Protocol):
    """A range of GPU memory that lives as long as something refers to it."""

    # The type of 8 or 16 bits in which the values lie, if they are packed. See `packing.py`.
    packing: DType | None

    def read(self, into: Array) -> None:
        """Download the first words, or the values in them if the array has 8 or 16 bits each."""


@dataclass(eq=False, slots=True)
class Storage:
    """The bytes behind one or more buffers. They are written once, by one launch.

    A value that exists already has `memory`, and one that the host knows has `data`. The rest are
    promises of the trace, which the plan gives a place only while they are needed. If `data` is
    the value of a `variable`, a replay may have other values. `fits` is a type of 8 or 16 bits
    that is known to hold every value.
    """

    nbytes: int
    memory: Memory | None = None
    data: Array | None = None
    variable: Variable | None = None
    fits: DType | None = None
    # Unlike id(), never used again, so a cache key can hold it without holding the memory.
    serial: int = field(default_factory=count().__next__)

    @property
    def padded(self) -> int:
        return max(-(-self.nbytes // QUAD_BYTES), 1) * QUAD_BYTES


class Shaped:
    """What follows from a shape, a dtype and the mark on a picture's last axis."""

    __slots__ = ()
    shape: Shape
    dtype: DType
    channels: bool

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def nbytes(self) -> int:
        """Bytes on the GPU."""
        return self.size * stored(self.dtype).itemsize

    @property
    def space(self) -> Shape:
        """The shape without channels."""
        return self.shape[:-1] if self.channels else self.shape

    @property
    def cell(self) -> int:
        """Values at each point of the grid: the number of channels, or 1."""
        return self.shape[-1] if self.channels else 1

    @property
    def grid(self) -> tuple[int, int, int]:
        """(width, height, depth). Axes beyond the third count as depth."""
        *outer, height, width = (1, 1, *self.space)
        return width, height, prod(outer)

    @property
    def form(self) -> "Form":
        return Form(self.shape, self.dtype, self.channels)

    def describe(self) -> str:
        return describe(self.shape, self.dtype)


@dataclass(frozen=True, slots=True)
class Form(Shaped):
    """The shape and type of a value that need not exist."""

    shape: Shape
    dtype: DType
    channels: bool = False

    def seen_in(self, data: Array) -> Array:
        """A copy of the first bytes of a storage's data, as an array of this form."""
        raw = data.reshape(-1).view(np.uint8)[: self.nbytes]
        return raw.view(stored(self.dtype)).reshape(self.shape).astype(self.dtype)


@dataclass(frozen=True, eq=False, slots=True, repr=False)
class Buffer(Shaped):
    """An immutable array in C order.

    `channels` marks the last axis as a picture's channels. `tag` is the narrower integer type that
    an upload was widened from. `channel_axis`, counted from the end, is an unmarked axis that a
    file said holds channels; see `kernel/channels.py`. `narrow` is the smaller type that a `cast`
    chose: the GPU holds the values widened, and they come back in that type.
    """

    shape: Shape
    dtype: DType
    storage: Storage
    channels: bool = False
    tag: Hashable = None
    channel_axis: int | None = None
    # The layout of the work queues that the words hold.
    queues: Hashable = field(default=None, repr=False)
    # Whether `channels` is known to be right, so that a picture's shape need not be asked.
    channels_known: bool = field(default=False, repr=False)
    narrow: DType | None = field(default=None, repr=False)

    def view(
        self, shape: Shape | None = None, dtype: DType | None = None, channels: bool = False
    ) -> "Buffer":
        """The same bytes, or the first of them, in another shape or type. It costs nothing."""
        if shape is None:
            shape = self.shape
        elif type(shape) is not tuple or not all(type(n) is int and n >= 0 for n in shape):
            sizes = shape if isinstance(shape, Iterable) else [shape]
            shape = tuple(as_count(size, "a size in the shape") for size in sizes)
        if not isinstance(dtype, np.dtype):
            dtype = self.dtype if dtype is None else named(dtype)
        view = Buffer(shape, dtype, self.storage, channels and bool(shape))
        if view.nbytes > self.storage.nbytes:
            raise NodeError(f"{self.describe()} is too small to be seen as {view.describe()}.")
        return view

    def tagged(self, tag: Hashable) -> "Buffer":
        return replace(self, tag=tag)

    def narrowed(self, dtype: DType) -> "Buffer":
        """Marked as holding values of this smaller type, which a download gives."""
        if self.nbytes == self.storage.nbytes and _widens_to(dtype, self.dtype):
            self.storage.fits = dtype
        return replace(self, narrow=dtype, tag=dtype if dtype.kind in "iu" else None)

    @property
    def downloaded(self) -> Form:
        """The form of what `numpy` gives."""
        return Form(self.shape, self.dtype if self.narrow is None else self.narrow, self.channels)

    def numpy(self) -> Array:
        """Download the values."""
        if self.storage.data is not None:
            fixed(self.storage.variable)
            return self.form.seen_in(self.storage.data).astype(self.downloaded.dtype, copy=False)
        dtype = self.dtype if self.narrow is None else self.narrow
        array = np.empty(self.shape, dtype if _widens_to(dtype, self.dtype) else stored(self.dtype))
        if array.size:
            if self.storage.memory is None:
                raise NodeError("this buffer has no values yet. Inside a node, use `read`.")
            self.storage.memory.read(array)
        return array.astype(dtype, copy=False)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.device_of(self)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A copy for `from_dlpack`: in CUDA's memory on an NVIDIA card, and else on the host."""
        return dlpack.export(self, max_version, dl_device, copy)

    def __bool__(self) -> bool:
        """That of its one element. Inside a node, `if x` asks whether there is a buffer at all."""
        if CURRENT_TRACE.get(None) is not None:
            return True
        if self.size != 1:
            raise AmbiguousTruth(
                f"{self.describe()} is neither true nor false. Use `.numpy().any()` or `.all()`, "
                "or `is None` to ask whether there is a buffer."
            )
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self._number("int"))

    def __float__(self) -> float:
        return float(self._number("float"))

    def __complex__(self) -> complex:
        return complex(self._number("complex"))

    def __format__(self, spec: str) -> str:
        return format(self._number("number"), spec) if spec else str(self)

    def __len__(self) -> int:
        if not self.shape:
            raise NoConversion("a scalar has no length.")
        return self.shape[0]

    def _number(self, kind: str) -> Any:
        if self.shape or self.dtype.names or (self.dtype.kind == "c" and kind in ("int", "float")):
            raise NoConversion(f"{self.describe()} is not one {kind}. `.numpy()` gives its values.")
        return self.numpy().item()

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the values, which go to the GPU again when a launch reads them."""
        array = self.numpy().astype(self.dtype, copy=False)
        return _unpickled, (array, self.channels, self.channel_axis, labels(self))

    def __copy__(self) -> "Buffer":
        return self

    def __deepcopy__(self, memo: object) -> "Buffer":
        return self

    def __repr__(self) -> str:
        return f"<Buffer {self.describe()}>"


@dataclass(frozen=True, eq=False, slots=True, repr=False)
class Adjustable(Buffer):
    """A number or a list that is `written` in the graph, and that a replay may change.

    A node may take it for a wire. In a term, a number still adapts to the other operands.
    """

    written: Variable = field(kw_only=True)


def _widens_to(narrow: DType, dtype: DType) -> bool:
    return narrow.itemsize < 4 and narrow.names is None and admitted(narrow) == dtype


def labels(buffer: Buffer) -> tuple[Any, ...]:
    """What a buffer says of its values that their form does not."""
    return buffer.tag, buffer.queues, buffer.channels_known, buffer.narrow


def labelled(buffer: Buffer, given: tuple[Any, ...]) -> Buffer:
    """The buffer with the `labels` of another."""
    names = "tag", "queues", "channels_known", "narrow"
    return replace(buffer, **dict(zip(names, given, strict=False)))


def promised(form: Shaped) -> Buffer:
    """A buffer of this form on storage of its own, which something has yet to fill."""
    return Buffer(form.shape, form.dtype, Storage(form.nbytes), form.channels)


def constant(array: Array | Variable, channels: bool = False) -> Buffer:
    """A buffer with values that the host knows. It is uploaded if a launch reads it."""
    first, layout = as_traced(array), stored(as_traced(array).dtype)
    is_stored = first.dtype == layout and isinstance(first, np.ndarray) and not first.ndim
    values = array if is_stored else derived(np.asarray, array, layout, "C")
    variable = values if isinstance(values, Variable) else None
    data = as_traced(values)
    return Buffer(first.shape, first.dtype, Storage(data.nbytes, None, data, variable), channels)


def _unpickled(array: Array, channels: bool, axis: int | None, given: Any) -> Buffer:
    return labelled(replace(constant(array, channels), channel_axis=axis), given)


@dataclass(frozen=True)
class Trimmed:
    """A node's output whose length is on the GPU: the first `count` rows of `buffer`.

    The count is read back after the node, and only if something uses the output.
    """

    buffer: Buffer
    count: Buffer
