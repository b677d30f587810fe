"""Compaction: what a mask keeps, in order. A scan of the mask tells each element its place."""

from dataclasses import replace
from typing import Any, NamedTuple

from ...dtypes import BOOL, GLSL_QUADS, GLSL_TYPES, INT32, describe
from ...errors import NodeError
from ..buffer import Buffer, Form
from ..dispatch import Geometry
from ..elementwise import term
from ..kernel import Fused, Kernel, New
from ..terms import Operand, Term
from ..trace import limits
from .chain import can_chain, chained, links
from .lines import Lines, governed, lanes, subgroup, taken_rows, tile_of
from .operation import SUM
from .reduce import runs
from .scan import scan

COMPACT = Kernel("primitive/compact.comp")
CHAINED = Kernel("primitive/compact_chained.comp")

THREADS, ITEMS = 512, 16
# Shared memory that the scans of a workgroup take.
SCAN_BYTES = 256


class Compacted(NamedTuple):
    """Room for every row, of which the first `count` are set. What was not asked for is None."""

    out: Buffer | None
    indices: Buffer | None
    count: Buffer


def compact(
    x: Operand | None, mask: Operand, *, indices: bool = True, main: bool = False
) -> Compacted:
    """`x[mask]` for a mask over the leading axes of x, and the flat indices where it is set.

    With `main`, the node's dispatch setting governs the launch that moves the elements.
    """
    keep = term(mask, BOOL)
    whole = x if x is None or isinstance(x, Buffer) else term(x)
    if whole is not None:
        check_mask(whole.shape, keep.shape)
    single = whole is not None and whole.shape == keep.shape and not whole.dtype.names
    by_rows = whole is not None and not single
    arguments: dict[str, Any] = {"count": New(Form((), INT32))}
    if whole is not None and single:
        arguments |= {"x": Fused(whole), "kept": New(Form((keep.size,), whole.dtype))}
    if indices or by_rows:
        arguments["places"] = New(Form((keep.size,), INT32))
    count, *moved = _moved(keep, arguments, main)
    out, places = moved[0] if single else None, moved[int(single)] if indices or by_rows else None
    if whole is not None and places is not None and by_rows:
        out = taken_rows(whole, places, keep.ndim)
    return Compacted(out, places, count)


def check_mask(shape: tuple[int, ...], mask: tuple[int, ...]) -> None:
    if shape[: len(mask)] != mask:
        raise NodeError(
            f"the mask is {describe(mask)} and x is {describe(shape)}: "
            "a mask has the shape of x, or of its first axes."
        )


def _moved(keep: Term, arguments: dict[str, Any], main: bool) -> tuple[Buffer, ...]:
    lines, one_pass = Lines(1, keep.size, 1), subgroup() and keep.size
    forms = [arguments[name].form for name in ("kept", "places") if name in arguments]
    # Elements that fit in shared memory.
    room = (limits().shared_bytes - SCAN_BYTES) * keep.size // (sum(f.nbytes for f in forms) or 1)
    most = 1 << max(room // THREADS, 4).bit_length() - 1
    auto = chained(lines, THREADS, min(ITEMS, most)) if one_pass else runs(lines)
    keep, geometry = governed(keep, auto, main, lambda _: keep.size > 0)
    if not (one_pass and can_chain(geometry) and tile_of(geometry) <= room):
        return _in_runs(keep, geometry, arguments)
    levels, chain = links(lines, geometry)
    dtype = arguments["kept"].form.dtype if "kept" in arguments else None
    kernel = SUM.given_to(CHAINED, INT32, lanes(geometry)).using(
        levels=levels,
        element=GLSL_TYPES.get(dtype, ""),
        wide=GLSL_QUADS.get(dtype, ""),
        indices="places" in arguments,
    )
    return kernel(geometry, mask=Fused(keep), size=keep.size, identity=0, **arguments, **chain)


def _in_runs(keep: Term, geometry: Geometry, arguments: dict[str, Any]) -> tuple[Buffer, ...]:
    count = Lines(1, keep.size, 1).tiles(geometry.items)
    shared = {"mask": Fused(keep), "size": keep.size, "runs": count}
    (counts,) = COMPACT.using(counting=True)(
        replace(geometry, main=False), counts=New(Form((count,), INT32)), **shared
    )
    kernel = COMPACT.using(counting=False, values="x" in arguments, indices="places" in arguments)
    return kernel(geometry, starts=scan(counts, SUM, exclusive=True), **shared, **arguments)
