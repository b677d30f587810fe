"""Bitonic sort of lines of any length. Lines that fit in a tile take one launch."""

from dataclasses import replace

from ..dtypes import INT32
from ..ir.buffer import Buffer, Form
from ..ir.dispatch import Geometry, ceil_div
from ..ir.terms import Term
from ..kernel.coverage import cover
from ..kernel.kernel import Fused, Kernel, New, Update
from ..kernel.trace import limits
from .lines import Lines, governed, power_of_two, tile_of

BITONIC = Kernel("primitive/bitonic.comp")

TILE, THREADS, SOFTWARE_THREADS = 2048, 512, 32


def is_tile(size: int) -> bool:
    """Whether a workgroup can sort so many keys in shared memory."""
    return size >= 2 and size.bit_count() == 1 and 8 * size <= limits().shared_bytes


def bitonic_order(keys: Term, lines: Lines, main: bool = False) -> Buffer:
    """The flat positions of the uint32 keys, in the stable order of each line."""
    padded = power_of_two(lines.length, 1, 2**31)
    size = lines.outer * padded
    threads = SOFTWARE_THREADS if limits().software else THREADS
    # Groups that would hold nothing but padding are left out.
    reached = max(size - padded + lines.length, 0)
    tile = power_of_two(size, threads, TILE)
    auto = replace(cover(reached, threads, tile // threads), extent=(keys.size, 1, 1))

    def suits(geometry: Geometry) -> bool:
        tile = tile_of(geometry)
        return is_tile(tile) and geometry.group_count * tile >= reached

    steps = tile.bit_length() ** 2 // 4
    keys, geometry = governed(keys, auto, main, suits, work=steps)
    tile = tile_of(geometry)
    layout = {
        "lines": lines.outer,
        "line_length": lines.length,
        "line_bits": padded.bit_length() - 1,
    }
    within = {**layout, "tiles": ceil_div(reached, tile)}
    pairs = BITONIC.using(tile=tile, first_pass=True)(
        geometry,
        x=Fused(keys),
        keys=New(keys),
        order=New(Form((keys.size,), INT32)),
        first_half=1,
        half_length=min(padded, tile) // 2,
        **within,
    )
    for half in _doubling(tile, padded):
        for reach in reversed(_doubling(tile, 2 * half)):
            pairs = BITONIC.using(tile=0)(
                cover(size // 2),
                keys=Update(pairs[0]),
                order=Update(pairs[1]),
                reach=reach,
                half_length=half,
                **layout,
            )
        pairs = BITONIC.using(tile=tile, first_pass=False)(
            replace(geometry, main=False),
            keys=Update(pairs[0]),
            order=Update(pairs[1]),
            first_half=half,
            half_length=half,
            **within,
        )
    return pairs[1]


def _doubling(start: int, stop: int) -> list[int]:
    """The powers of two from `start` up to, but without, `stop`."""
    return [1 << bit for bit in range(start.bit_length() - 1, stop.bit_length() - 1)]
