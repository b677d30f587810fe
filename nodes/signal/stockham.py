"""Fourier transforms of smooth lengths, by Stockham's self-sorting scheme on two levels.

A length is split into rounds over memory, as few as shared memory allows: one up to 8,192 points
on most GPUs, two up to a million or more. Within a round, a workgroup transforms a tile of several
lines in stages, whose butterflies of up to 20 points stay in registers.
"""

import cmath
from dataclasses import dataclass
from functools import cache
from math import prod

import numpy as np

from kernelwire.kernel import (
    Array,
    Form,
    Fused,
    Kernel,
    New,
    Term,
    ceil_div,
    constant,
    cover,
    limits,
    term,
)

from .radices import factors
from .tiles import capacity, tile_for

ROUND = Kernel("signal/fft.comp")

# Lines that lie side by side are read at least four at a time, which fills a 32-byte sector.
FEWEST_LINES = 4
# Larger arrays leave a card's cache, and then another round is quicker than such narrow tiles. On
# an H200, 1024×16384 along its columns takes 0.22 ms by fours, and a round 0.08.
CACHED_SIZE = 2**22


@dataclass(frozen=True)
class Butterfly:
    """A transform in registers: of a prime `size`, or `size // split` of `split` points first."""

    size: int
    split: int

    def root(self, power: int) -> complex:
        exact = cmath.exp(-2j * cmath.pi * power / self.size)
        return complex(round(exact.real, 10), round(exact.imag, 10))


def _butterflies(radices: tuple[int, ...]) -> tuple[Butterfly, ...]:
    """Those that the radices need, each after those that it is made of."""
    found, wanted = {}, [radix for radix in radices if radix > 1]
    while wanted:
        size = wanted.pop()
        split = next((part for part in (4, 2, 3, 5) if size % part == 0 and size > part), size)
        found[size] = Butterfly(size, split)
        wanted += [split, size // split] if split < size else []
    return tuple(found[size] for size in sorted(found))


@cache
def _twiddles(radices: tuple[int, ...]) -> Array:
    """For each stage after points have been joined in runs of `done`: (radix − 1) × done roots."""
    tables = []
    for stage, radix in enumerate(radices):
        done = prod(radices[:stage])
        turns = np.outer(np.arange(1, radix), np.arange(done)).ravel() / (done * radix)
        tables.append(np.exp(-2j * np.pi * turns))
    return np.concatenate(tables).astype(np.complex64)


def _rounds(x: Term) -> tuple[int, ...]:
    """The points of each round."""
    _, length, inner = x.shape
    lines = FEWEST_LINES if x.size <= CACHED_SIZE or limits().software else 2 * FEWEST_LINES
    if length * min(inner, lines) <= capacity():
        return (length,)
    return factors(length, capacity() // lines)


def stockham(x: Term, inverse: bool, kept: int | None = None) -> Term:
    """The transform along the middle of three axes, or only so many of its first points."""
    outer, length, inner = x.shape
    done = 1
    for points in _rounds(x):
        lines, period = x.size // points, done * points
        source_step, target_step = length // points * inner, done * inner
        trims = period == length and kept not in (None, length)
        form = Form((outer, kept, inner), x.dtype) if kept and trims else x
        tile = tile_for(points, source_step, target_step)
        (out,) = ROUND.using(
            tile=tile, butterflies=_butterflies(tile.radices), continues=done > 1, trims=trims
        )(
            cover(ceil_div(lines, tile.lines) * tile.threads, tile.threads),
            source=Fused(x),
            twiddles=constant(_twiddles(tile.radices)),
            lines=lines,
            source_step=source_step,
            target_step=target_step,
            target_span=(form.shape[1] if trims else period) * inner,
            inner=inner,
            period=period,
            # The inverse is the conjugate of the transform of the conjugate.
            flip=-1.0 if inverse else 1.0,
            scale=1 / points if inverse else 1.0,
            target=New(form, fused=True),
        )
        x, done = term(out), period
    return x
