"""Compaction: what a mask keeps, in order. A scan of each tile's count tells the tile its place."""

from dataclasses import replace
from typing import Any, TypeAlias

from ..dtypes import BOOL, GLSL_QUADS, GLSL_TYPES, INT32, UINT32, Shape, describe
from ..errors import NodeError
from ..ir.buffer import Buffer, Form
from ..ir.dispatch import Geometry
from ..ir.reduction import SUM
from ..ir.terms import Operand, Term, term
from ..kernel.coverage import cover
from ..kernel.kernel import Fused, Kernel, New
from ..kernel.padding import capacity
from .gather import gather_rows
from .lines import Lines, governed, lanes, power_of_two, subgroup, tile_of
from .reduce import reduce
from .scan import scan
from .teams import runs

IN_RUNS = Kernel("primitive/compact.comp")
MARKED = Kernel("primitive/compact_marked.comp")

# On an H100 at 2^26, with a mask of words, the two launches took 0.28 ms; with 512 threads, 0.32,
# and as one launch with a look-back 0.36. Longer runs for each team with no barrier are slower too,
# and so is gathering the stores in shared memory.
THREADS, ITEMS = 1024, 32
# From here on the mask is read by fours: on an H200, a packed one in 0.033 ms, and by ones 0.086.
LEAST_LANES = 4

# The rows that are kept, their indices and their count. What was not asked for is None.
Compacted: TypeAlias = tuple[Buffer | None, Buffer | None, Buffer]


def compact(
    x: Operand | None,
    mask: Operand,
    *,
    indices: bool = True,
    trim: bool = False,
    main: bool = False,
) -> Compacted:
    """`x[mask]` for a mask over the leading axes of x, and the flat indices where it is set.

    The results have room for every row, unless `trim` reads the count back for a `capacity`. That
    happens before anything moves, so the GPU has work while the host goes on. With `main`, the
    node's dispatch setting governs the launch that moves the elements.
    """
    keep = term(mask, BOOL)
    whole = x if x is None or isinstance(x, Buffer) else term(x)
    if whole is not None:
        check_mask(whole.shape, keep.shape)
    keep, geometry = governed(keep, _geometry(keep.size), main, keep.size > 0)
    moves = whole is not None or indices
    kernel, arguments, counts = _counted(keep, replace(geometry, main=geometry.main and not moves))
    # Neither waits for the other.
    ends, (count,) = scan(counts, SUM), reduce(counts, SUM)
    if not moves:
        return None, None, count

    row = 1 if whole is None else whole.size // max(keep.size, 1)
    room = (capacity(count, keep.size, row) if trim else keep.size,)
    single = whole is not None and whole.shape == keep.shape and not whole.dtype.names
    element = wide = ""
    if whole is not None and single:
        element, wide = GLSL_TYPES[whole.dtype], GLSL_QUADS.get(whole.dtype, "")
        arguments |= {"x": Fused(whole), "kept": New(Form(room, whole.dtype))}
    if placed := indices or not single:
        arguments["places"] = New(Form(room, INT32))
    kernel = kernel.using(counting=False, element=element, wide=wide, indices=placed)
    moved = kernel(geometry, ends=ends, **arguments)
    out = moved[0] if single else None if whole is None else gather_rows(whole, moved[0], keep.ndim)
    return out, moved[-1] if placed else None, count


def check_mask(shape: Shape, mask: Shape) -> None:
    if shape[: len(mask)] != mask:
        raise NodeError(
            f"the mask is {describe(mask)} and x is {describe(shape)}: "
            "a mask has the shape of x, or of its first axes."
        )


def _geometry(size: int) -> Geometry:
    if not (subgroup() and size):
        return runs(Lines(1, size, 1))
    items = power_of_two(size // 2**17, 4, min(ITEMS, subgroup()))
    return cover(size, min(THREADS, subgroup() ** 2), items)


def _counted(keep: Term, geometry: Geometry) -> tuple[Kernel, dict[str, Any], Buffer]:
    """The kernel for this geometry, its arguments for the move, and what each tile keeps."""
    marked = keep.size and lanes(geometry) >= max(geometry.items, 2)
    tile = tile_of(geometry) if marked else geometry.items
    tiles = Lines(1, keep.size, 1).tiles(tile)
    arguments: dict[str, Any] = {"size": keep.size, "tiles": tiles}
    counting = {"mask": Fused(keep), "counts": New(Form((tiles,), INT32))}
    if not marked:
        (counts,) = IN_RUNS.using(counting=True, element="", wide="")(
            geometry, **arguments, **counting
        )
        return IN_RUNS, {**arguments, "mask": Fused(keep)}, counts
    kernel, arguments["identity"] = SUM.given_to(MARKED, INT32, lanes(geometry)), 0
    words = New(Form((tiles * tile // lanes(geometry),), UINT32))
    counter = kernel.using(counting=True, by_fours=geometry.items == lanes(geometry) >= LEAST_LANES)
    counts, marks = counter(geometry, **arguments, **counting, marks=words)
    return kernel, {**arguments, "marks": marks}, counts
