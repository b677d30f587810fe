"""The workgroups of a user's kernel."""

from collections.abc import Mapping
from dataclasses import replace
from math import prod

from ...dtypes import UINT32
from ...errors import DispatchError, suggest
from ...ir.dispatch import check_groups, covering, local_for, spell, triple
from ...kernel import Form, Geometry, limits, warn
from ...kernel.trace import current
from ..dispatch import user_geometry
from ..text.interface import Interface, ShaderPort
from .elements import Elements


def geometry_of(
    interface: Interface,
    elements: Mapping[str, Elements],
    wired: list[str],
    numbers: dict[str, float],
) -> Geometry:
    """The node's setting applied to the port that it measures. A custom one may name `numbers`."""
    setting = current().frame.dispatch
    port = _measured(interface, wired, setting.of)
    if setting.of is None and setting.mode == "auto" and port in interface.accumulated:
        # A histogram reduces, so it has a thread for each value rather than for each bin.
        inputs = [
            own for own in interface.inputs if own.name in wired and own.is_array and own != port
        ]
        port = max([port, *inputs[:1]], key=lambda own: elements[own.name].count)
    if port is None and setting.mode not in ("manual", "custom", "indirect") and not setting.size:
        raise DispatchError("the shader has no buffer to cover. Use the mode manual.")
    subject = elements[port.name] if port else Elements((), Form((), UINT32))
    grid = subject.measured(by_grid=True).grid
    chosen = (256, 1, 1) if interface.ids == "x" else local_for(grid)
    local = triple(setting.local or interface.local or chosen)
    if interface.fixed_by and interface.local not in (None, local):
        raise DispatchError(
            f"the local size cannot be {spell(local)}, only {spell(interface.local or ())}: "
            f"{interface.fixed_by}."
        )
    in_a_row = setting.mode in ("auto", "indirect") and local[1:] == (1, 1)
    # A shader that asks where it is in the grid must have the grid, even from groups one row high.
    is_image = bool(port and port.resource.texels)
    asks = interface.ids == "xy" or (is_image and interface.ids != "x")
    wants_grid = in_a_row and setting.mode == "auto" and asks and grid[1:] != (1, 1)
    geometry = user_geometry(subject.measured(by_grid=not in_a_row), local, numbers)
    if wants_grid:
        groups = covering(grid, local, geometry.per_thread)
        check_groups(local, groups, limits())
        geometry = replace(geometry, groups=groups, extent=grid, flat=False)
    if port and not (geometry.mode == "indirect" or port.is_queue):
        _warn_of_few_threads(geometry, port.name, prod(grid))
    return geometry


def _measured(interface: Interface, wired: list[str], name: str | None) -> ShaderPort | None:
    """The port called `name`, else the first output with elements, else the first wired input."""
    ports = {port.name: port for port in interface.ports}
    if name is not None:
        if name not in ports:
            raise DispatchError(f"`of` names no port {name!r}. {suggest(name, ports)}")
        return ports[name]
    # A counter, a total or a queue is what a reducing kernel gives, and says nothing of its work.
    written = [port for port in interface.outputs if port in interface.written]
    choices = [*written, *(ports[name] for name in wired), *interface.outputs]
    arrays = (port for port in choices if port.is_array and port.type.dims != (1,))
    return next(arrays, None) or next(iter(choices), None)


def _warn_of_few_threads(geometry: Geometry, name: str, count: int) -> None:
    if geometry.threads * geometry.per_thread < count:
        warn(
            f"{geometry.threads:,} threads are fewer than the {count:,} elements of {name}. If a "
            "thread takes several, say so with the dispatch setting per_thread."
        )
