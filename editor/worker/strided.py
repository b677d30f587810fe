"""The numbers of a buffer as a strided view, and the ways in which a form can be seen."""

from dataclasses import dataclass, replace
from math import prod
from typing import Any, Literal, Self, TypeAlias

from ..engine import Form
from .gpu import UINT32, Buffer, DType, Shape, Shaped, stored, strides

ViewMode: TypeAlias = Literal["picture", "plot", "points", "table", "histogram"]

# In the order of editor/number.glsl. A bool is stored as a uint32.
KINDS = ("float32", "int32", "uint32", "float64", "int64", "uint64", "complex64")
# The most numbers of a row that are told apart, as lines of a plot or channels of statistics.
MOST_LANES = 6


def field_form(form: Shaped, field: str | None) -> Form:
    """The form of one field of a table, by default the first; any other form as it is."""
    if not form.dtype.names:
        return form.form
    kind = form.dtype[field if field in form.dtype.names else form.dtype.names[0]]
    return Form(form.shape + kind.shape, kind.base)


def as_seen(form: Shaped) -> Form:
    """The form, with its last axis marked as channels also where it is surely meant as them."""
    is_picture = form.ndim == 3 and form.shape[2] <= 4 < min(form.shape[:2])
    return Form(form.shape, form.dtype, form.channels or is_picture)


def is_volume(form: Shaped) -> bool:
    return len(as_seen(form).space) > 2


def lane_count(form: Shaped) -> int:
    few = form.ndim > 1 and form.shape[-1] <= MOST_LANES
    return max(form.shape[-1], 1) if few else 1


def view_modes(form: Shaped) -> list[ViewMode]:
    """The viewer's modes that suit this form, the best first."""
    if form.dtype.names or form.size < 2:
        return ["table"]
    space = as_seen(form).space
    rest: list[ViewMode] = ["table", "histogram"]
    if not form.channels and form.shape[1:] in ((2,), (3,), (4,), (2, 2), (2, 3), (3, 2), (3, 3)):
        if form.ndim == 2 and form.shape[0] <= form.shape[1]:
            return ["table", "picture", "points"]
        return ["points", "plot", *rest]
    if len(space) == 1 or (len(space) == 2 and space[1] <= MOST_LANES < space[0] // 4):
        return ["plot", *rest]
    return ["picture", "plot", *rest]


@dataclass(frozen=True)
class Strided:
    """Numbers of one type, with `steps` and `offset` counted in 32-bit words."""

    buffer: Buffer
    dtype: DType
    shape: Shape
    steps: tuple[int, ...]
    offset: int = 0

    @classmethod
    def of(cls, buffer: Buffer, field: str | None = None) -> Self:
        """A buffer's numbers, or those of one field of a table."""
        layout, form = stored(buffer.dtype), field_form(buffer, field)
        words, offset = stored(form.dtype).itemsize // 4, 0
        if layout.names and layout.fields:
            offset = layout.fields[field if field in layout.names else layout.names[0]][1] // 4
        outer = [step * layout.itemsize // 4 for step in strides(buffer.shape)]
        inner = [step * words for step in strides(form.shape[buffer.ndim :])]
        return cls(buffer, form.dtype, form.shape, (*outer, *inner), offset)

    @property
    def form(self) -> Form:
        return as_seen(Form(self.shape, self.dtype, self.buffer.channels))

    def part(self, axis: int, start: int, stop: int, step: int = 1) -> Self:
        """A slice of one axis."""
        kept = range(self.shape[axis])[max(start, 0) : max(stop, 0) : step]
        shape, steps = list(self.shape), list(self.steps)
        # A step that is never taken may be too long for the shader's integers.
        shape[axis], steps[axis] = len(kept), steps[axis] * step if len(kept) > 1 else 0
        offset = self.offset + self.steps[axis] * (kept[0] if kept else 0)
        return replace(self, shape=tuple(shape), steps=tuple(steps), offset=offset)

    def at(self, axis: int, index: int) -> Self:
        """The view without an axis. An index out of range keeps to the nearest end."""
        offset = self.offset + self.steps[axis] * max(min(index, self.shape[axis] - 1), 0)
        shape, steps = (sizes[:axis] + sizes[axis + 1 :] for sizes in (self.shape, self.steps))
        return replace(self, shape=shape, steps=steps, offset=offset)

    def padded(self, axes: int) -> Self:
        """The view with axes of one element added at the end."""
        more = axes - len(self.shape)
        return replace(self, shape=self.shape + (1,) * more, steps=self.steps + (0,) * more)

    def merged(self, axes: int) -> Self:
        """The view with its first axes as one."""
        if axes < 2:
            return self
        shape = prod(self.shape[:axes]), *self.shape[axes:]
        return replace(self, shape=shape, steps=self.steps[axes - 1 :])

    def lanes(self) -> Self:
        """All of the numbers as rows × lanes: a lane for each channel, or just one."""
        rows, form = self.buffer.ndim, Form(self.shape, self.dtype)
        if self.buffer.dtype.names and len(self.shape) > rows > 0:
            # A field's own numbers lie together, apart from those of the next row.
            shape = prod(self.shape[:rows]), prod(self.shape[rows:])
            return replace(self, shape=shape, steps=(self.steps[rows - 1], self.steps[-1]))
        return self.merged(len(self.shape) - (lane_count(form) > 1)).padded(2)

    def arguments(self) -> dict[str, Any]:
        """What every shader that reads a view takes."""
        words = self.buffer.view((self.buffer.nbytes // 4,), UINT32)
        kind = KINDS.index(stored(self.dtype).name)
        return {"words": words, "kind": kind, "offset": self.offset, "steps": self.steps}
