"""The physical scale of data, on its way from an `input` or `image` to an `output`.

A spacing travels along wires as plain numbers, so that any node can change it. Its unit, the names
of its axes and a scan's place in the scanner cannot, so an output follows the wire back and takes
them from the file that the spacing came from.
"""

from dataclasses import replace

import numpy as np

from ... import files
from ...dtypes import FLOAT32, Shape
from ...errors import NodeError
from ...graph import Bound
from ...graph.document import ARRAY_INPUTS
from ...grid import PIXEL, Grid
from ...kernel import Buffer, constant
from ...kernel.trace import current, warn
from ..sources import Given
from ..tracer import current_tracer


def spacing_of(given: Given | None, space: Shape, unit: str | None) -> Buffer:
    """A step for each axis that is not the marked channels."""
    grid = given.grid if given else None
    if unit and (grid is None or grid.unit == PIXEL):
        warn(f"its data has no physical scale, so the spacing is in pixels, not in {unit}.")
    steps = grid.converted(unit).spacing if grid else ()
    return constant(np.array([*steps, *[1] * len(space)][: len(space)], FLOAT32))


def output_grid(
    node: Bound,
    x: Buffer,
    spacing: float | tuple[float, ...] | None,
    unit: str | None,
    channel_axis: int | None,
) -> Grid:
    """What the file of this `output` node is to say of `x`."""
    channel = _channel(x, channel_axis)
    count = x.ndim - (channel is not None)
    steps = list(spacing) if isinstance(spacing, tuple) else [spacing or 1.0] * count
    if channel is not None and len(steps) == x.ndim:
        del steps[channel]
    if len(steps) != count:
        raise NodeError(
            f"spacing has {len(steps)} values, and {x.describe()} has {count} axes beside any "
            "channels. Give one number, or one for each."
        )
    source, shape = _source(node) or (Grid("", (), PIXEL if spacing is None else None), ())
    if "C" in source.axes:
        at = source.axes.index("C")
        source, shape = source.without(at), (*shape[:at], *shape[at + 1 :])
    is_named = len(source.axes) == count and {*source.axes} <= {*"TZYX"}
    axes = list(source.axes if is_named else "TZYX".rjust(count, "Q")[-count:] if count else "")
    own = tuple(size for axis, size in enumerate(x.shape) if axis != channel)
    is_in_place = own[-3:] == shape[-3:] and np.allclose(steps[-3:], source.spacing[-3:])
    if channel is not None:
        is_colour = channel_axis is None and x.channels and x.cell in (3, 4)
        axes.insert(channel, "S" if is_colour else "C")
        steps.insert(channel, 1.0)
    # A wire has float32, in which 0.65 is 0.649999976.
    sizes = tuple(float(str(np.float32(step))) for step in steps)
    grid = Grid("".join(axes), sizes, source.unit, source.affine if is_in_place else None)
    return replace(grid, unit=unit) if grid.unit in (None, PIXEL) and unit else grid.converted(unit)


def _channel(x: Buffer, axis: int | None) -> int | None:
    if axis is None:
        axis = -1 if x.channels else x.channel_axis
    elif not -x.ndim <= axis < x.ndim:
        raise NodeError(f"channel_axis is {axis}, and {x.describe()} has {x.ndim} axes.")
    return None if axis is None else axis % x.ndim


def _source(node: Bound) -> tuple[Grid, Shape] | None:
    """The grid and the shape of the nearest input whose spacing leads to this node's."""
    tracer = current_tracer()
    scope = tracer.scopes[-1]
    wires = [wire for socket, wire in node.wires.items() if socket[:2] == ("params", "spacing")]
    seen = set(wires)
    for wire in wires:
        maker = scope.resolved.nodes[wire.node]
        if wire.port == "spacing" and maker.type.name in ARRAY_INPUTS:
            given, path = scope.given.get(maker.id), maker.params["path"]
            if given is None and isinstance(path, str) and path:
                file = files.located(current().frame.folder, path)
                given = tracer.sources.file(maker.id, maker, file)
            if given is None or given.grid is None:
                return Grid("", ()), ()
            grid = given.grid.converted(str(maker.params["unit"]))
            return grid, given.buffer.shape[: len(grid.axes)]
        earlier = [each for each in maker.wires.values() if each not in seen]
        seen.update(earlier)
        wires += earlier
    return None
