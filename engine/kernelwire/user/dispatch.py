"""The geometry of a user's own kernel, which gets exactly the groups that are set."""

from dataclasses import replace
from math import prod

from ..dtypes import INT64, UINT32
from ..errors import DispatchError
from ..ir.alarms import Alarm
from ..ir.buffer import Buffer, Form, Shaped
from ..ir.dispatch import Geometry, ceil_div, check_groups, check_local, resolve, spell, triple
from ..ir.limits import Triple
from ..ir.terms import term
from ..kernel.coverage import cover, numeric_params
from ..kernel.kernel import Fused, Kernel, New, Status
from ..kernel.trace import current, limits, read

GROUPS = Kernel("dispatch/groups.comp")


class TooManyGroups(DispatchError):
    """An indirect launch needs splitting, so the run must be made again with its size read back."""


def user_geometry(
    subject: Shaped, local: Triple, numbers: dict[str, float] | None = None
) -> Geometry:
    """The node's setting applied to `subject`; `local` is for a setting that gives none.

    A custom setting may also name `numbers`. Nothing here asks that the elements be covered.
    """
    frame = current().frame
    frame.governed = True
    setting, per_thread = frame.dispatch, frame.dispatch.per_thread or 1
    if frame.groups is not None:
        local = triple(setting.local or local)
        check_local(local, limits())
        extent = triple(prod(subject.grid))
        if frame.id in current().split:
            asked = [max(count, 0) for count in read(frame.groups).ravel().tolist()]
            counts = triple(
                asked if len(asked) == 3 else ceil_div(asked[0], prod(local) * per_thread)
            )
            check_groups(local, counts, limits())
            return Geometry("indirect", local, counts, extent, per_thread, main=True)
        groups = indirect(frame.groups, local, per_thread)
        return Geometry(
            "indirect", local, (0, 0, 0), extent, per_thread, indirect=groups, main=True
        )
    names = {**numeric_params(frame), **(numbers or {})}
    local, counts = resolve(setting, subject, local, limits(), names)
    flat = local[1:] == counts[1:] == (1, 1)
    extent = triple(prod(subject.grid)) if flat else subject.grid
    if setting.mode == "element_count":
        extent, flat = triple(subject.shape[:1]), True
    elif setting.size:
        extent, flat = triple(setting.size), False
    return Geometry(setting.mode, local, counts, extent, per_thread, flat=flat, main=True)


def indirect(source: Buffer, local: Triple, per_thread: int = 1) -> Buffer:
    """The three group counts that `source` means: itself, or one number of threads to cover."""
    if source.dtype.kind not in "iu" or source.size not in (1, 3):
        raise DispatchError(
            "indirect dispatch takes three uint32 (the groups) or one integer (the threads), "
            f"not {source.describe()}."
        )
    most = limits().groups

    allowed = f"and this device allows {spell(most)}. Use a larger local size."
    too_many = Alarm(
        f"indirect dispatch asked for too many groups, {allowed}",
        start=3,
        error=TooManyGroups,
        explain=lambda s: f"indirect dispatch asked for {spell(s[3:].tolist())} groups, {allowed}",
    )
    (groups,) = GROUPS.using(threads=source.size == 1)(
        cover(1, 1),
        asked=Fused(term(source, INT64)),
        groups=New(Form((3,), UINT32)),
        status=Status(6, too_many),
        per_group=prod(local) * per_thread,
        most=most,
    )
    checks = current().checks
    checks[-1] = replace(checks[-1], groups=groups.storage)
    return groups
