"""Radix sort of uint32 keys, least digit first. Each pass is stable, so the whole is."""

from typing import Any

from ...dtypes import INT32
from ..buffer import Buffer, Form
from ..coverage import cover
from ..elementwise import term
from ..kernel import Fused, Kernel, New
from ..terms import Term
from ..trace import limits
from .lines import governed
from .operation import SUM
from .scan import scan

RADIX = Kernel("primitive/radix.comp")

# (threads, keys a thread, bits a pass): every thread has a counter for each digit.
RUNS, SOFTWARE_RUNS = (128, 32, 4), (8, 4096, 8)


def radix_sort(
    keys: Term, carried: Term | None, floats: bool, bits: int = 32, main: bool = False
) -> tuple[Buffer, ...]:
    """The keys sorted by their low `bits`, and then what is `carried` with them.

    With `floats`, the keys are those of lib/math/keys.glsl.
    """
    threads, run, step = SOFTWARE_RUNS if limits().software else RUNS
    keys, geometry = governed(keys, cover(keys.size, threads, run), main, lambda _: False)
    runs = -(-keys.size // run)
    kernel = RADIX.using(bits=step, floats=floats, carries=carried is not None)
    for shift in range(0, max(bits, 1), step):
        shared: dict[str, Any] = {"size": keys.size, "runs": runs, "shift": shift}
        (counts,) = kernel.using(counting=True)(
            cover(keys.size, threads, run),
            keys=Fused(keys),
            counts=New(Form((runs << step,), INT32)),
            **shared,
        )
        starts = scan(counts, SUM, exclusive=True)
        moved = kernel.using(counting=False)(
            geometry, starts=starts, **shared, **_moving(keys, carried)
        )
        keys, carried = term(moved[0]), carried and term(moved[1])
        geometry = cover(keys.size, threads, run)
    return moved


def _moving(keys: Term, carried: Term | None) -> dict[str, Any]:
    """The arguments of a pass that moves keys, and what they carry."""
    arguments = {"keys": Fused(keys), "sorted": New(keys, fused=True)}
    return arguments | ({"carried": Fused(carried), "moved": New(carried, True)} if carried else {})
