"""Radix sort of lines of uint32 keys, least digit first. Each round is stable, so the whole is."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..dtypes import INT32, UINT32
from ..ir.buffer import Buffer, Form
from ..ir.dispatch import Geometry, ceil_div
from ..ir.reduction import SUM
from ..ir.terms import Term, term
from ..kernel.coverage import cover
from ..kernel.kernel import Fused, Kernel, New, Update
from ..kernel.trace import limits, zeros
from . import chain
from .lines import Lines, governed, lanes, power_of_two, subgroup, tile_of
from .scan import scan

RADIX = Kernel("primitive/radix.comp")
DIGITS = Kernel("primitive/digits.comp")
ONESWEEP = Kernel("primitive/onesweep.comp")

# (threads, keys a thread, bits a round): every thread has a counter for each digit. On llvmpipe,
# 2^22 floats cost 0.46 s of processor time, and 6 bits a round nearly half as much again.
RUNS, SOFTWARE_RUNS = (128, 32, 4), (8, 4096, 8)
# (threads, keys a thread), alone and with their order. Under OpenGL, all groups on an H100's
# multiprocessor share 48 KiB, so the tile that fills it wins. At 2^26 floats these take 1.96 and
# 2.91 ms; (512, 16) takes 2.08 and 3.11, and (512, 12) 2.59 and 3.49.
# Ranking every tile by ballots turns 2.08 into 2.76.
SWEEP, ORDERED_SWEEP = (1024, 11), (512, 20)
# A thread keeps a bit for each of its keys.
MOST_ITEMS = 32
# Links read at once. 2, 4 and 8 take 2.15, 2.08 and 2.05 ms at (512, 16).
REACH = 4
# (threads, keys a thread) for counting all digits, which takes 0.14 ms.
COUNTING = (512, 64)


@dataclass(frozen=True)
class Keys:
    """Keys of so many `bits`, which with `floats` are those of lib/math/keys.glsl.

    An int32 may be `carried` with each. If those are `rising` as unsigned numbers along each line,
    as positions are, equal keys keep their order. Otherwise they may come in any.
    """

    keys: Term
    carried: Term | None = None
    rising: bool = True
    floats: bool = False
    bits: int = 32


def radix_sort(given: Keys, lines: Lines, main: bool = False) -> tuple[Buffer, ...]:
    """The keys with each line sorted, and what they carry."""
    return (_onesweep if subgroup() else _in_runs)(given, lines, main)


def _tiled(lines: Lines, each: int, threads: int, items: int) -> Geometry:
    """A launch with `each` threads for every line, which take so many `items`."""
    geometry = cover(lines.outer * each, threads)
    return replace(geometry, per_thread=items, extent=(lines.outer * lines.length, 1, 1))


def _moving(keys: Term, order: Term | None) -> dict[str, Any]:
    """The arguments of a round that moves keys, and what they carry."""
    arguments = {"keys": Fused(keys), "sorted": New(keys, fused=True)}
    return arguments | ({"order": Fused(order), "moved": New(order, fused=True)} if order else {})


def _in_runs(given: Keys, lines: Lines, main: bool) -> tuple[Buffer, ...]:
    keys, order, floats, bits = given.keys, given.carried, given.floats, given.bits
    threads, run, step = SOFTWARE_RUNS if limits().software else RUNS
    runs = lines.tiles(run)
    auto = _tiled(lines, runs, threads, run)
    keys, geometry = governed(keys, auto, main, False)
    kernel = RADIX.using(bits=step, floats=floats, ordered=order is not None)
    layout = {"lines": lines.outer, "line_length": lines.length, "runs": runs}
    for shift in range(0, bits, step):
        shared: dict[str, Any] = {**layout, "shift": shift}
        (counts,) = kernel.using(counting=True)(
            auto, keys=Fused(keys), counts=New(Form((lines.outer * runs << step,), INT32)), **shared
        )
        starts = scan(counts, SUM, exclusive=True)
        moved = kernel.using(counting=False)(
            auto if shift else geometry, starts=starts, **shared, **_moving(keys, order)
        )
        keys, order = term(moved[0]), order and term(moved[1])
    return moved


def _onesweep(given: Keys, lines: Lines, main: bool) -> tuple[Buffer, ...]:
    keys, order, floats, bits = given.keys, given.carried, given.floats, given.bits
    threads, items = ORDERED_SWEEP if order else SWEEP
    threads = min(threads, subgroup() ** 2)
    step = min(8, threads.bit_length() - 1)

    # Keys that fit in shared memory, beside the offsets and a workgroup's scan.
    room = limits().shared_bytes // 4 - 2 * 2**step

    def suits(geometry: Geometry) -> bool:
        count, tile = geometry.group_threads, tile_of(geometry)
        exact = geometry.group_count == lines.outer * lines.tiles(tile) and lanes(geometry) > 1
        fits = max(tile, count // subgroup() << step) <= room and geometry.items <= MOST_ITEMS
        return exact and fits and count >= 2**step

    # Each team has a counter for each digit there too.
    threads = min(threads, room // 2**step * subgroup() >> step << step)
    items = min(items, room // threads, power_of_two(keys.size // (threads * chain.BUSY), 4, 64))
    tiles = lines.tiles(threads * items)
    if lines.outer > 1:
        # The last tile of every line costs as much as a whole one.
        items = ceil_div(lines.length, tiles * threads)
    auto = _tiled(lines, tiles * threads, threads, items)
    keys, geometry = governed(keys, auto, main, suits)
    rounds = ceil_div(bits, step)
    kernel = SUM.given_to(ONESWEEP, UINT32, subgroup()).using(
        bits=step,
        floats=floats,
        ordered=bool(order),
        rising=bool(order) and given.rising,
        reach=REACH,
    )
    starts = _digit_starts(keys, lines, step, rounds, floats)
    each = geometry.group_count << step
    links = zeros(Form((rounds * each,), UINT32))
    for number in range(rounds):
        links, *moved = kernel(
            replace(geometry, main=False) if number else geometry,
            links=Update(links, coherent=True),
            starts=starts,
            line_length=lines.length,
            tiles=lines.tiles(tile_of(geometry)),
            shift=number * step,
            first_link=number * each,
            first_start=number << step,
            line_starts=rounds << step,
            identity=np.uint32(0),
            patience=chain.PATIENCE,
            **_moving(keys, order),
        )
        keys, order = term(moved[0]), order and term(moved[1])
    return tuple(moved)


def _digit_starts(keys: Term, lines: Lines, step: int, rounds: int, floats: bool) -> Buffer:
    """For each line, round and digit, how many of the line's keys have a lesser digit."""
    threads, items = COUNTING[0], power_of_two(keys.size // 2**18, 16, COUNTING[1])
    tiles = lines.tiles(threads * items)
    (totals,) = DIGITS.using(bits=step, passes=rounds, floats=floats)(
        _tiled(lines, tiles * threads, threads, items),
        keys=Fused(keys),
        totals=Update(zeros(Form((lines.outer * rounds, 2**step), INT32))),
        line_length=lines.length,
        tiles=tiles,
    )
    return scan(totals, SUM, axis=1, exclusive=True)
