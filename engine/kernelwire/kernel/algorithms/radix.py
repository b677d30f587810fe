"""Radix sort of uint32 keys, least digit first. Each pass is stable, so the whole is."""

from dataclasses import replace
from typing import Any

from ...dtypes import INT32, UINT32
from ..buffer import Buffer, Form
from ..coverage import cover
from ..dispatch import Geometry, ceil_div
from ..elementwise import term
from ..kernel import Fused, Kernel, New, Update
from ..terms import Term
from ..trace import limits
from . import chain
from .lines import cleared, governed, lanes, power_of_two, subgroup, tile_of
from .operation import SUM
from .scan import scan

RADIX = Kernel("primitive/radix.comp")
DIGITS = Kernel("primitive/digits.comp")
ONESWEEP = Kernel("primitive/onesweep.comp")

# (threads, keys a thread, bits a pass): every thread has a counter for each digit.
RUNS, SOFTWARE_RUNS = (128, 32, 4), (8, 4096, 8)
# (threads, keys a thread), alone and with something to carry.
SWEEP, CARRYING_SWEEP = (384, 20), (384, 16)
REACH, RANKING, EARLY, HASTY = 4, "ballot", True, True
COUNTING = (256, 128)


def radix_sort(
    keys: Term, carried: Term | None, floats: bool, bits: int = 32, main: bool = False
) -> tuple[Buffer, ...]:
    """The keys, which have so many `bits`, sorted; and then the int32 that are `carried` with them.

    With `floats`, the keys are those of lib/math/keys.glsl.
    """
    sort = _onesweep if subgroup() else _in_runs
    return sort(keys, carried, floats, max(bits, 1), main)


def _moving(keys: Term, carried: Term | None) -> dict[str, Any]:
    """The arguments of a pass that moves keys, and what they carry."""
    arguments = {"keys": Fused(keys), "sorted": New(keys, fused=True)}
    return arguments | ({"carried": Fused(carried), "moved": New(carried, True)} if carried else {})


def _in_runs(
    keys: Term, carried: Term | None, floats: bool, bits: int, main: bool
) -> tuple[Buffer, ...]:
    threads, run, step = SOFTWARE_RUNS if limits().software else RUNS
    auto = cover(keys.size, threads, run)
    keys, geometry = governed(keys, auto, main, lambda _: False)
    runs = ceil_div(keys.size, run)
    kernel = RADIX.using(bits=step, floats=floats, carries=carried is not None)
    for shift in range(0, bits, step):
        shared: dict[str, Any] = {"size": keys.size, "runs": runs, "shift": shift}
        (counts,) = kernel.using(counting=True)(
            auto, keys=Fused(keys), counts=New(Form((runs << step,), INT32)), **shared
        )
        starts = scan(counts, SUM, exclusive=True)
        moved = kernel.using(counting=False)(
            auto if shift else geometry, starts=starts, **shared, **_moving(keys, carried)
        )
        keys, carried = term(moved[0]), carried and term(moved[1])
    return moved


def _onesweep(
    keys: Term, carried: Term | None, floats: bool, bits: int, main: bool
) -> tuple[Buffer, ...]:
    threads, items = CARRYING_SWEEP if carried else SWEEP
    threads = min(threads, subgroup() ** 2)
    step = min(8, threads.bit_length() - 1)

    def room(threads: int) -> int:
        """The most keys a thread that shared memory holds, beside the counters."""
        words = limits().shared_bytes // 4 - (threads // subgroup() + 2) * 2**step
        return min(words // threads, chain.MOST_ITEMS)

    def suits(geometry: Geometry) -> bool:
        count = geometry.group_threads
        exact = geometry.group_count == ceil_div(keys.size, tile_of(geometry))
        return exact and lanes(geometry) > 1 and count >= 2**step and geometry.items <= room(count)

    items = min(items, room(threads), power_of_two(keys.size // (threads * chain.BUSY), 4, 64))
    keys, geometry = governed(keys, cover(keys.size, threads, items), main, suits)
    passes = ceil_div(bits, step)
    (totals,) = DIGITS.using(bits=step, passes=passes, floats=floats)(
        cover(keys.size, COUNTING[0], power_of_two(keys.size // 2**18, 16, COUNTING[1])),
        keys=Fused(keys),
        totals=Update(cleared(Form((passes, 2**step), INT32))),
        size=keys.size,
    )
    starts = scan(totals, SUM, axis=1, exclusive=True)
    each = geometry.group_count << step
    links = cleared(Form((passes * each,), UINT32))
    kernel = SUM.given_to(ONESWEEP, INT32, subgroup()).using(
        bits=step,
        floats=floats,
        carries=carried is not None,
        reach=REACH,
        ranking=RANKING,
        early=EARLY,
        hasty=HASTY and not carried,
    )
    for number in range(passes):
        links, *moved = kernel(
            replace(geometry, main=False) if number else geometry,
            links=Update(links, coherent=True),
            starts=starts,
            size=keys.size,
            shift=number * step,
            first_link=number * each,
            first_start=number << step,
            identity=0,
            patience=chain.PATIENCE,
            **_moving(keys, carried),
        )
        keys, carried = term(moved[0]), carried and term(moved[1])
    return tuple(moved)
