"""Fourier transforms of smooth lengths, by Stockham's self-sorting scheme on two levels.

A length is split into rounds over memory, as few as shared memory allows: one up to 4,096 points
on most GPUs, two up to a million. Within a round, a workgroup transforms a tile of several lines in
stages, whose butterflies of up to 16 points stay in registers.
"""

import cmath
from dataclasses import dataclass
from functools import cache
from math import prod

import numpy as np

from kernelwire.kernel import (
    Array,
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

from .radices import LARGEST_RADIX, factors

ROUND = Kernel("signal/fft.comp")

# Lines that lie side by side are read at least four at a time, which fills a 32-byte sector.
FEWEST_LINES = 4
# Smaller tiles let more groups share a multiprocessor.
USUAL_TILE = 2048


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
    found, wanted = {}, list(radices)
    while wanted:
        size = wanted.pop()
        split = next((part for part in (4, 2, 3) if size % part == 0 and size > part), size)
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


def stockham(x: Term, inverse: bool) -> Term:
    """The transform along the middle of three axes."""
    _, length, inner = x.shape
    # A point takes 8 bytes, and a tile has some padding.
    capacity = 4096 if limits().shared_bytes >= 4096 * 9 else 2048
    whole = inner == 1 and length <= capacity
    done = 1
    for points in factors(length, capacity if whole else capacity // FEWEST_LINES):
        radices = factors(points, LARGEST_RADIX)
        lines = x.size // points
        tile_lines = max(USUAL_TILE // points, 1 if whole else FEWEST_LINES)
        threads = min(ceil_div(tile_lines * points // radices[0], 32) * 32, 512)
        (out,) = ROUND.using(
            points=points,
            radices=radices,
            butterflies=_butterflies(radices),
            tile_lines=tile_lines,
            reads_across=not whole,
            writes_across=done * inner > 1,
            continues=done > 1,
        )(
            cover(ceil_div(lines, tile_lines) * threads, threads),
            source=Fused(x),
            twiddles=constant(_twiddles(radices)),
            lines=lines,
            source_step=length // points * inner,
            target_step=done * inner,
            inner=inner,
            period=done * points,
            # The inverse is the conjugate of the transform of the conjugate.
            flip=-1.0 if inverse else 1.0,
            scale=1 / points if inverse else 1.0,
            target=New(x, fused=True),
        )
        x, done = term(out), done * points
    return x
