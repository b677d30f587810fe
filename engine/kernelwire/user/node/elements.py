"""How many elements each port has, and in what grid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from ...dtypes import FLOAT32, Shape, describe
from ...errors import NodeError, suggest
from ...kernel import Buffer, Form
from ...kernel.queue import queue_layout
from ..text.interface import Interface, ShaderPort
from .options import Output


@dataclass(frozen=True)
class Elements:
    """The shape of a port's elements, and the form of its value, which adds their own axes.

    `marked` is for a picture whose channels are elements each, as `float x[]` sees one.
    """

    space: Shape
    value: Form
    marked: bool = False

    @property
    def count(self) -> int:
        return prod(self.space)

    def measured(self, by_grid: bool) -> Form:
        """What a dispatch setting measures. Only a grid leaves out a picture's channels."""
        cell = self.value.size // self.count if self.count else 1
        element = np.dtype([("element", self.value.dtype, (cell,))])
        return Form(self.space, element, self.marked and by_grid)


def elements_of(
    interface: Interface,
    wired: Mapping[str, Buffer],
    outputs: Mapping[str, Output],
    covered: Sequence[int] | None,
) -> dict[str, Elements]:
    """The elements of every port, by name. `covered` is the size in a dispatch setting."""
    ports = {port.name: port for port in interface.ports}
    found = {name: _of_input(port, wired[name]) for name, port in ports.items() if name in wired}
    asked = {name: output for name, output in outputs.items() if name in ports}
    for name, output in asked.items():
        if output.shape is not None:
            found[name] = _agreed(ports[name], _of_shape(ports[name], output.shape), found)
    # The first wired input, but a single number only if nothing else has a size.
    arrays = [own for name, own in found.items() if ports[name].is_array]
    model = min(arrays, key=lambda own: not own.space, default=None)
    if model is None and covered:
        model = Elements(space := tuple(covered[::-1]), Form(space, FLOAT32))
    for name, port in ports.items():
        if name not in found and name not in asked:
            found[name] = _by_default(port, model)
    waiting = {name: output.like for name, output in asked.items() if output.like}
    while ready := [name for name, like in waiting.items() if like in found]:
        for name in ready:
            other = _scaled(name, found[waiting.pop(name)], asked[name].scale)
            found[name] = _agreed(ports[name], _like(ports[name], other), found)
    if waiting:
        name, like = next(iter(waiting.items()))
        raise NodeError(
            f"{name} cannot be like {like!r}, which has no shape. {suggest(like, found)}"
        )
    return {name: found[name] for name in ports}


def cell_of(port: ShaderPort) -> Shape:
    """The shape of one element."""
    if texels := port.resource.texels:
        return (texels.channels,) if texels.channels > 1 else ()
    return port.type.element.shape if port.type.dims else port.type.shape


def _made(port: ShaderPort, space: Shape, marked: bool = False) -> Elements:
    cell = cell_of(port)
    is_vector = len(cell) == 1 and cell[0] <= 4
    channels = is_vector and len(space) >= 2 if cell else marked and not port.type.members
    return Elements(space, Form((*space, *cell), port.type.dtype, channels), marked and not cell)


def _of_input(port: ShaderPort, buffer: Buffer) -> Elements:
    shape, cell = buffer.shape, cell_of(port)
    if port.is_queue:
        return Elements((queue_layout(buffer, port.name).capacity,), buffer.form)
    if texels := port.resource.texels:
        has_channels = buffer.channels or len(shape) == texels.axes + 1
        space, given = (shape[:-1], shape[-1]) if has_channels else (shape, 1)
        if len(space) > texels.axes or not 0 < given <= texels.channels:
            raise NodeError(
                f"{port.name} is {port.type} ({texels.format}), which cannot hold "
                f"{buffer.describe()}."
            )
        return _made(port, (1,) * (texels.axes - len(space)) + space)
    if not cell or shape[-len(cell) :] == cell:
        space = shape[: len(shape) - len(cell)]
    elif len(shape) == 1 and buffer.size % prod(cell) == 0:
        space = (buffer.size // prod(cell),)
    else:
        raise NodeError(
            f"{port.name} is {port.type}, so its shape must end in {describe(cell)}, and it is "
            f"{buffer.describe()}."
        )
    marked = buffer.channels and not cell
    return _fitting(port, Elements(space, Form(shape, port.type.dtype, buffer.channels), marked))


def _fitting(port: ShaderPort, elements: Elements) -> Elements:
    """An array of a fixed size may be given fewer elements, and the rest are zeros."""
    room = port.type.dims[0] if port.type.dims else 1
    if port.type.is_unsized or (elements.count <= room if port.type.dims else elements.count == 1):
        return elements
    raise NodeError(f"{port.name} is {port.type}, and cannot hold {elements.count:,} elements.")


def _of_shape(port: ShaderPort, shape: Shape) -> Elements:
    """The shape may count elements, or name their own axes too."""
    cell, texels = cell_of(port), port.resource.texels
    least = texels.axes if texels else int(bool(port.type.dims))
    if cell and shape[-len(cell) :] == cell and len(shape) - len(cell) >= least:
        shape = shape[: -len(cell)]
    return _in_space(port, shape)


def _scaled(name: str, other: Elements, scale: float | tuple[float, ...] | None) -> Elements:
    """Sized as `resize` sizes a picture. Only its `space` is of use."""
    if scale is None:
        return other
    axes = len(other.space) - other.marked
    factors = scale if isinstance(scale, tuple) else (scale,) * axes
    if len(factors) > axes:
        raise NodeError(f"the scale of {name} has {len(factors)} axes, and its model has {axes}.")
    sizes = zip(other.space, factors, strict=False)
    space = tuple(max(round(size * factor), min(size, 1)) for size, factor in sizes)
    return replace(other, space=(*space, *other.space[len(space) :]))


def _like(port: ShaderPort, other: Elements) -> Elements:
    if other.marked and (port.resource.texels or cell_of(port)):
        return _in_space(port, other.space[:-1])
    return _in_space(port, other.space, other.marked)


def _in_space(port: ShaderPort, space: Shape, marked: bool = False) -> Elements:
    if not (texels := port.resource.texels):
        return _fitting(port, _made(port, space, marked))
    if len(space) > texels.axes:
        raise NodeError(
            f"{port.name} has {texels.axes} axes, and cannot be {describe(space)}. Give its shape "
            "in `outputs`."
        )
    return _made(port, (1,) * (texels.axes - len(space)) + space)


def _agreed(port: ShaderPort, asked: Elements, found: Mapping[str, Elements]) -> Elements:
    """A port that is also wired starts as a copy, so it can change its shape but not its size."""
    own = found.get(port.name)
    if own and (own.count != asked.count or (port.resource.texels and own.space != asked.space)):
        raise NodeError(
            f"{port.name} is wired to {describe(own.space)} elements, and `outputs` asks for "
            f"{describe(asked.space)}."
        )
    return replace(asked, marked=own.marked) if own and own.space == asked.space else asked


def _by_default(port: ShaderPort, model: Elements | None) -> Elements:
    if not (port.resource.texels or port.type.is_unsized):
        return _made(port, port.type.dims[:1])
    if not port.is_output or port.is_queue:
        return _made(port, (0,) * (port.resource.texels.axes if port.resource.texels else 1))
    if model is None:
        raise NodeError(
            f"nothing says how large {port.name} is. Wire an input, or set `outputs` to "
            f'{{"{port.name}": {{"shape": [...]}}}}.'
        )
    return _like(port, model)
