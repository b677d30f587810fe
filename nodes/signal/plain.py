"""A Fourier transform with one result a thread, which can follow any dispatch setting.

It is Stockham's scheme with a launch for each stage, so threads trade points through memory.
"""

import numpy as np

from kernelwire.kernel import (
    UINT32,
    Buffer,
    Term,
    apply,
    constant,
    evaluate,
    position,
    reshaped,
    strided,
    strides,
    take,
    term,
)

from .radices import LARGEST_RADIX, factors


def plain(x: Term | Buffer, axis: int, inverse: bool) -> Buffer:
    """The transform along an axis of smooth length."""
    length, inner = x.shape[axis], strides(x.shape)[axis]
    done = 1
    for radix in factors(length, LARGEST_RADIX):
        # `radix` runs of `done` points, which lie `apart`, join into one run.
        run, apart = done * radix, length // radix * inner
        shape = (x.size // (length * inner), length // run, radix, done, inner)
        steps = (length * inner, done * inner, 0, inner, 1)
        roots = np.exp((2j if inverse else -2j) * np.pi * np.arange(run) / run)
        table = constant(roots.astype(np.complex64))
        place = position((radix, done, 1))
        total = strided(x, shape, steps)
        for part in range(1, radix):
            root = take(table, apply("mod", term(place, UINT32) * part, run))
            total += strided(x, shape, steps, part * apart) * root
        total = total * (1 / radix) if inverse else total
        x, done = evaluate(reshaped(total, x.shape, x.channels), main=True), run
    return evaluate(x)
