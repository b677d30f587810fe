"""Splitting the length of a Fourier transform into rounds, and each round into stages."""

from functools import cache

from kernelwire.kernel import ceil_div

# What one thread transforms in its registers.
LARGEST_RADIX = 16
PRIMES = 2, 3, 5, 7, 11, 13


def is_smooth(length: int) -> bool:
    """Whether the length is a product of radices."""
    for prime in PRIMES:
        while length % prime == 0:
            length //= prime
    return length == 1


def smooth_above(least: int) -> int:
    """A quick length that is at least `least`: a power of two times a small odd number."""
    return min(odd << (ceil_div(least, odd) - 1).bit_length() for odd in (1, 3, 5, 7, 9))


@cache
def factors(length: int, largest: int) -> tuple[int, ...]:
    """The fewest factors up to `largest` of a smooth length, as even as can be, largest first."""
    if length <= largest:
        return (length,)
    options = [
        (factor, *factors(length // factor, factor))
        for factor in range(2, largest + 1)
        if length % factor == 0 and all(length % prime for prime in PRIMES if prime > factor)
    ]
    return min(options, key=lambda option: (len(option), option))
