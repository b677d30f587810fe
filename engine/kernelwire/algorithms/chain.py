"""What the chained kernels share: shaders/primitive/chain.glsl, and when it can be used."""

from dataclasses import replace
from typing import Any

from ..dtypes import UINT32
from ..ir.buffer import Form
from ..ir.dispatch import Geometry, ceil_div
from ..kernel.coverage import cover
from ..kernel.kernel import Update
from ..kernel.trace import zeros
from .lines import Lines, lanes, power_of_two, subgroup, tile_of

# Times that a workgroup asks for another's total before it works that out itself.
PATIENCE = 2048
# Elements that a thread can hold in registers.
MOST_ITEMS = 64
# Tiles that keep a large card busy.
BUSY = 256


def chained(lines: Lines, threads: int, items: int) -> Geometry:
    """A workgroup for each tile of each line: at most so large, and smaller for little work."""
    size = subgroup()
    threads = power_of_two(ceil_div(lines.length, 4), size, min(threads, size**2))
    # A line that fits in one tile needs no links, which saves a launch.
    fits = lines.length <= threads * items
    share = lines.length if fits else min(lines.length, lines.count * lines.length // BUSY)
    items = power_of_two(ceil_div(share, threads), 4, items)
    geometry = cover(lines.count * lines.tiles(threads * items) * threads, threads)
    return replace(geometry, per_thread=items, extent=(lines.count * lines.length, 1, 1))


def can_chain(geometry: Geometry) -> bool:
    return lanes(geometry) > 1 and geometry.items % 4 == 0 and geometry.items <= MOST_ITEMS


def links(lines: Lines, geometry: Geometry) -> tuple[int, dict[str, Any]]:
    """The levels of the tree, and the arguments that chain.glsl needs."""
    tiles = lines.tiles(tile_of(geometry))
    levels = ceil_div((tiles - 1).bit_length(), (lanes(geometry) - 1).bit_length())
    arguments: dict[str, Any] = {**lines.uniforms(tile_of(geometry)), "patience": PATIENCE}
    if levels:
        unset = zeros(Form((levels * lines.count * tiles, 4), UINT32))
        arguments["links"] = Update(unset, coherent=True)
    return levels, arguments
