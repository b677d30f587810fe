"""Bitonic sort of lines of any length. Lines that fit in a tile take one launch."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..dtypes import GLSL_TYPES, INT32
from ..ir.buffer import Buffer, Form
from ..ir.dispatch import Geometry, ceil_div
from ..ir.terms import Term
from ..kernel.coverage import cover
from ..kernel.kernel import Fused, Kernel, New, Update
from ..kernel.trace import limits
from .lines import Lines, governed, power_of_two

BITONIC = Kernel("primitive/bitonic.comp")
FAR_STEP = Kernel("primitive/bitonic_far.comp")

# The most slots of a tile, which fill the 32 KiB of shared memory that every device has.
TILE = 8192
# Items that a thread holds: as a rule, of one word in lines longer than SHORT, and under a setting.
# On an H200, 16,384 lines of 1,000 take 0.26, 0.20 and 0.21 ms with 8, 16 and 32 items, and with
# their order 0.47, 0.54 and 0.90. As many values in lines of 32 take 0.10 with 8 and 0.11 with 32.
HELD, KEYS_HELD, MOST_HELD = 8, 16, 32
SHORT = 32
# The fewest threads of a group.
THREADS, SOFTWARE_THREADS = 64, 8


def bitonic_sort(
    x: Term, lines: Lines, flipped: tuple[int, int], ordered: bool, main: bool = False
) -> tuple[Buffer, ...]:
    """The real values with each line sorted; and if `ordered`, the flat position of each in x.

    They are compared with the bits `flipped` turned over, in the low and the high word. Lines that
    are longer than a tile, as any may be under a setting, must be uint32 and `ordered`.
    """
    padded = power_of_two(lines.length, 1, 2**31)
    line_bits = padded.bit_length() - 1
    # Groups that would hold nothing but padding are left out.
    reached = max((lines.outer - 1) * padded + lines.length, 0)
    words = x.dtype.itemsize // 8 + 1 + ordered
    software = limits().software
    held = KEYS_HELD if words == 1 and padded > SHORT and not software else HELD
    threads = power_of_two(padded // held, SOFTWARE_THREADS if software else THREADS, TILE // held)
    auto = replace(cover(reached, threads, held), extent=(x.size, 1, 1))

    def suits(geometry: Geometry) -> bool:
        tile = _tile(geometry)
        fits = tile.bit_count() == 1 and tile <= TILE and geometry.items <= MOST_HELD
        return fits and geometry.group_count * tile >= reached

    x, geometry = governed(x, auto, main, suits, work=min(padded, TILE).bit_length() ** 2 // held)
    tile = _tile(geometry)
    tile_bits = tile.bit_length() - 1
    kernel = BITONIC.using(
        type=GLSL_TYPES[x.dtype],
        words=words,
        ordered=ordered,
        # Passing over padding costs full lines 6% on an H200, and saves lines of 2,500 about 15%.
        sparse=not software and 4 * lines.length <= 3 * padded,
        bits=(tile // geometry.group_threads).bit_length() - 1,
    )
    layout = {"lines": lines.outer, "line_length": lines.length, "line_bits": line_bits}
    within: dict[str, Any] = {
        **layout,
        "tiles": ceil_div(reached, tile),
        "low_flips": np.uint32(flipped[0]),
        "high_flips": np.uint32(flipped[1]),
        "sorted": New(x, fused=True, loads=False),
    }
    if ordered:
        within["order"] = New(Form(x.shape, INT32), fused=True, loads=False)
    results = kernel.using(resumed=False)(
        geometry, x=Fused(x), first_merge=1, last_merge=min(line_bits, tile_bits), **within
    )
    for merge in range(tile_bits + 1, line_bits + 1):
        keys, order = results
        for bit in reversed(range(tile_bits, merge)):
            keys, order = FAR_STEP(
                cover(lines.outer * padded // 2),
                keys=Update(keys),
                order=Update(order),
                bit=bit,
                merge=merge,
                **layout,
            )
        results = kernel.using(resumed=True)(
            replace(geometry, main=False),
            x=Fused(keys),
            earlier=Fused(order),
            first_merge=merge,
            last_merge=merge,
            **within,
        )
    return results


def _tile(geometry: Geometry) -> int:
    """The slots of a group. A thread needs two to compare."""
    return geometry.group_threads * max(geometry.items, 2)
