"""Networks of exchanges that find the median of a small window."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import TypeAlias

Exchange: TypeAlias = tuple[int, int]


def sorting(places: Sequence[int]) -> Iterator[Exchange]:
    """Batcher's odd-even merge sort: after these exchanges the places hold rising values."""
    count = len(places)
    for level in range((count - 1).bit_length()):
        half = 2**level
        for gap in (half >> shift for shift in range(level + 1)):
            for start, offset in product(range(gap % half, count, 2 * gap), range(gap)):
                low, high = start + offset, start + offset + gap
                if high < count and low // (2 * half) == high // (2 * half):
                    yield places[low], places[high]


@cache
def median_network(lines: int, columns: int) -> tuple[tuple[Exchange, ...], int]:
    """The exchanges for a window in C order, and the place where they leave its median.

    Lines are sorted first, since windows above one another share that work, and then columns.
    Each value is then known to be at least those above and to the left of it, and at most those
    below and to the right, which rules out all but a band along the diagonal.
    """
    size = lines * columns
    rank = size // 2
    exchanges: list[Exchange] = []
    for line in range(lines):
        exchanges += sorting(range(line * columns, (line + 1) * columns))
    for column in range(columns):
        exchanges += sorting(range(column, size, columns))
    band, too_small = [], 0
    for line, column in product(range(lines), range(columns)):
        if (lines - line) * (columns - column) > size - rank:
            too_small += 1
        elif (line + 1) * (column + 1) <= rank + 1:
            band.append(line * columns + column)
    return (*exchanges, *sorting(band)), band[rank - too_small]
