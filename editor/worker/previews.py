"""The preview that suits a value."""

import numpy as np

from ..engine import Array
from ..model.formatting import format_number
from ..snapshot import Preview
from . import kernels
from .coloring import colored, natural_map, natural_range, plotted
from .gpu import Buffer, Shaped, fullness, is_queue
from .queries import Orbit, Plane
from .strided import Strided, as_seen, field_form, view_modes

SIDE = 192
MOST_LINES = 5


def place_field(form: Shaped) -> str | None:
    """The first field of a table that could be points."""
    names = form.dtype.names or ()
    return next((name for name in names if view_modes(field_form(form, name))[0] == "points"), None)


def preview(buffer: Buffer, side: int = SIDE, digits: int | None = 7) -> Preview:
    form = buffer.form
    if is_queue(buffer):
        return _queue(buffer)
    if not form.size:
        return Preview("text", form, "empty")
    field = place_field(form)
    if form.dtype.names and not field:
        names = [f"{name}: {form.dtype[name].base}" for name in form.dtype.names]
        return Preview("text", form, "\n".join(_first(names)))
    if not field and form.size == 1:
        return Preview("number", form, format_number(buffer.numpy().reshape(())[()], digits))
    if not field and form.ndim <= 2 and max(form.shape) <= MOST_LINES:
        return Preview("text", form, _matrix(np.atleast_2d(buffer.numpy())))
    view, seen = Strided.of(buffer, field), field_form(form, field)
    mode = view_modes(seen)[0]
    if mode not in ("points", "plot"):
        return _picture(Plane(index=as_seen(seen).grid[2] // 2).of(view), side)
    found = kernels.measure(view.lanes(), side if mode == "plot" else 1)
    low, high = found.bounds
    remark = f"{format_number(low, 3)} … {format_number(high, 3)}"
    remark = f"{found.not_finite:,} not finite" if found.not_finite else remark
    if mode == "points":
        return Preview("points", form, remark, Orbit((side, side * 5 // 8)).answer(view, found))
    ends = np.stack([found.low, found.high], axis=2)
    lines = (ends - low) / (high - low) if high > low else ends - low + 0.5
    return Preview("plot", form, remark, plotted(lines, side, side // 3))


def _picture(plane: Strided, side: int) -> Preview:
    """A thumbnail, scaled to its own range so that the cost does not grow with the value."""
    small, form = kernels.shrink(plane, side), plane.buffer.form
    colors = small[..., :3]
    finite = colors[np.isfinite(colors)]
    ends = (finite.min(), finite.max(), finite.mean()) if finite.size else (0, 1, 0)
    bounds = natural_range(
        float(ends[0]), float(ends[1]), float(ends[2]), form.dtype, small.shape[2]
    )
    pixels = colored(small, *bounds, natural_map(form.dtype))
    # Textures are always smoothed, so a tiny picture is enlarged here to keep its pixels.
    if (grown := side // max(pixels.shape[:2])) > 1:
        pixels = pixels.repeat(grown, 0).repeat(grown, 1)
    return Preview("picture", form, "" if np.isfinite(small).all() else "not all finite", pixels)


def _queue(buffer: Buffer) -> Preview:
    queues = fullness(buffer)
    text = f"{sum(q.length for q in queues):,} of {sum(q.capacity for q in queues):,}"
    if dropped := sum(queue.dropped for queue in queues):
        text += f", {dropped:,} dropped"
    fills = [1.0 if q.dropped else q.length / max(q.capacity, 1) for q in queues[:16]]
    return Preview("queue", buffer.form, text, np.array(fills))


def _first(lines: list[str]) -> list[str]:
    return lines if len(lines) <= MOST_LINES else [*lines[: MOST_LINES - 1], "…"]


def _matrix(values: Array) -> str:
    cells = [[format_number(value, 3) for value in row] for row in values]
    width = max(len(cell) for row in cells for cell in row)
    return "\n".join(" ".join(cell.rjust(width) for cell in row) for row in cells)
