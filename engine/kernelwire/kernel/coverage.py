"""The geometry of a built-in node's launches: the node's own choice, or the user's setting.

A node works out the geometry that suits it with `cover`, and passes that of its main launch through
`govern`. With no setting it comes back as it was. A setting that would leave an element without a
thread is refused, so no setting leaves a result unfinished.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

from ..dtypes import Number
from ..errors import DispatchError, suggest
from ..ir.buffer import Buffer, Shaped
from ..ir.dispatch import (
    Dispatch,
    Geometry,
    check_groups,
    covering,
    local_for,
    resolve,
    spell,
    triple,
)
from .trace import Frame, current, limits


def cover(
    extent: int | Sequence[int], local: int | Sequence[int] = 256, per_thread: int = 1
) -> Geometry:
    """The fewest groups that give a thread to every `per_thread` elements along x.

    One number of elements makes a flat launch; (width, height, depth) makes a spatial one.
    """
    size, threads = triple(extent), triple(local)
    groups = covering(size, threads, per_thread)
    check_groups(threads, groups, limits())
    return Geometry("auto", threads, groups, size, per_thread, flat=isinstance(extent, int))


def has_setting() -> bool:
    """Whether the node has a dispatch setting, given or tuned, for its main launch to follow."""
    return not current().frame.dispatch.is_default


def govern(form: Shaped, auto: Geometry, *, flat: bool = False, work: int = 1) -> Geometry:
    """The geometry of the node's main launch, which visits every value of `form`.

    That is `auto` unless the node has a setting. A setting gives each thread
    `items` values in a row, which KW_EACH walks, or is refused. With `flat`, threads are always
    numbered in one row, as kernels whose workgroups cooperate need. `work` is the loop iterations
    that one value costs, by which a long launch is split on a GPU that could be reset.
    """
    frame = current().frame
    frame.governed = True
    if has_setting():
        auto = _as_set(frame.dispatch, frame, form, flat, work)
    return replace(auto, main=True, work=work)


def each(form: Shaped, work: int = 1) -> Geometry:
    """The main launch of a kernel whose body is a KW_EACH over the values of `form`."""
    return govern(form, cover(form.size), work=work)


def measured(frame: Frame, default: Shaped) -> Shaped:
    """The buffer that the setting's `of` names."""
    name = frame.dispatch.of
    if name is None or (name in frame.outputs and name not in frame.inputs):
        return default
    buffers = {port: value for port, value in frame.inputs.items() if isinstance(value, Buffer)}
    if name not in buffers:
        raise DispatchError(
            f"`of` names no buffer {name!r}. {suggest(name, [*buffers, *frame.outputs])}"
        )
    return buffers[name]


def numeric_params(frame: Frame) -> dict[str, Number]:
    """The parameters that a custom setting may name."""
    return {name: value for name, value in frame.params.items() if isinstance(value, int | float)}


def _as_set(setting: Dispatch, frame: Frame, form: Shaped, flat: bool, work: int) -> Geometry:
    if setting.mode == "indirect":
        raise DispatchError(
            "indirect dispatch is for your own kernels: this node cannot know that groups counted "
            "on the GPU will cover its elements."
        )
    device, mode, per_thread = limits(), setting.mode, setting.per_thread or 1
    subject = measured(frame, form)
    default = local_for(subject.grid) if mode == "cover" else (256, 1, 1)
    local, groups = resolve(setting, subject, default, device, numeric_params(frame))
    geometry = Geometry(
        mode, local, groups, form.grid, per_thread, form.cell, flat=False, main=True
    )
    in_a_row = local[1:] == groups[1:] == (1, 1)
    if mode == "element_count":
        rows, cell = prod(form.shape[:1]), prod(form.shape[1:])
        geometry = replace(geometry, extent=triple(rows), cell=max(cell, 1), flat=True)
    elif flat or in_a_row or geometry.uncovered:
        geometry = replace(geometry, extent=triple(prod(form.grid)), flat=True)
    if geometry.uncovered and form.size:
        raise DispatchError(
            f"{spell(groups)} groups of {spell(local)} threads leave {geometry.uncovered:,} of "
            f"{prod(geometry.extent):,} elements without a thread. Add groups, or set per_thread."
        )
    if geometry.threads * geometry.items >= 2**32:
        raise DispatchError(f"{geometry.threads:,} threads are too many for this node to number.")
    if device.loop_budget and geometry.items * (work + 1) > device.loop_budget // 2:
        raise DispatchError(
            f"each thread would take {geometry.items:,} values, and this device ends long loops "
            "early. Use the mode cover, or a smaller per_thread."
        )
    return geometry
