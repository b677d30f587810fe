"""The value of a given rank in each line, without sorting: radix selection.

Values become unsigned keys in the same order. Each round counts one byte of the keys that agree
with the answer so far, and the counts give the answer's next byte.
"""

from dataclasses import replace

from kernelwire.kernel import (
    BOOL,
    FLOAT32,
    INT32,
    UINT32,
    Form,
    Fused,
    Kernel,
    New,
    Term,
    Update,
    apply,
    broadcast,
    ceil_div,
    cover,
    formula,
    govern,
    has_setting,
    limits,
    reduce,
    reshaped,
    term,
    zeros,
)

COUNT = Kernel("primitive/select_count.comp")
PICK = Kernel("primitive/select_pick.comp")

THREADS, ITEMS = 256, 64
SOFTWARE_THREADS, SOFTWARE_ITEMS = 8, 2048
DIGITS = 256
# A shorter line is quicker to sort. On an H200, 16,384 lines of about 1,000 take 0.33 ms here and
# 0.22 sorted; one line of 2^24 takes 0.19 here.
SHORTEST = 1025
# Each rank costs five reads of its line, so that for more a sort is the quicker.
MOST_RANKS = 3

# To a key, and back. Every NaN lies beyond infinity.
_KEYS = {
    FLOAT32: ("kw_sort_key(floatBitsToUint({0}))", "uintBitsToFloat(kw_sorted_bits({0}))"),
    INT32: ("uint({0}) ^ 0x80000000u", "int({0} ^ 0x80000000u)"),
    UINT32: ("{0}", "{0}"),
    BOOL: ("{0}", "{0}"),
}


def suits(lines: Term, ranks: int) -> bool:
    """Whether so many ranks along the last axis are found quicker than by a sort."""
    few = 0 < ranks <= MOST_RANKS and ranks * lines.size < 2**31
    return few and lines.dtype in _KEYS and lines.shape[-1] >= SHORTEST and not has_setting()


def neighbours(lines: Term, ranks: Term) -> tuple[Term, Term]:
    """The values at these ranks along the last axis, and the next ones, if there are any.

    The shape of `ranks` ends with the other axes.
    """
    encode, decode = _KEYS[lines.dtype]
    keys = formula(encode, UINT32, lines)
    low = _selected(keys, ranks)
    is_above = apply("greater", keys, reshaped(low, (*ranks.shape, 1)))
    not_above = lines.shape[-1] - term(reduce(is_above, "sum", -1))
    least_above = reduce(apply("where", is_above, keys, 2**32 - 1), "min", -1)
    high = apply("where", apply("greater", not_above, ranks + 1), low, least_above)
    return formula(decode, lines.dtype, low), formula(decode, lines.dtype, high)


def _selected(keys: Term, ranks: Term) -> Term:
    length = keys.shape[-1]
    threads, items = (SOFTWARE_THREADS, SOFTWARE_ITEMS) if limits().software else (THREADS, ITEMS)
    tiles, searches = ceil_div(length, threads * items), ranks.size
    geometry = cover(searches * tiles * threads, threads)
    geometry = replace(geometry, per_thread=items, extent=(searches * length, 1, 1))
    prefixes = broadcast(term(0, UINT32), ranks.shape)
    for shift in (24, 16, 8, 0):
        (counts,) = COUNT(
            govern(keys, geometry) if shift == 24 else geometry,
            keys=Fused(keys, reuse=searches * length / keys.size),
            prefixes=Fused(prefixes, reuse=tiles * threads),
            counts=Update(zeros(Form((searches, DIGITS), UINT32))),
            shift=shift,
            searches=searches,
            lines=keys.size // length,
            line_length=length,
            tiles=tiles,
        )
        prefixes, ranks = map(
            term,
            PICK(
                cover(searches, 32),
                counts=counts,
                prefixes=Fused(prefixes),
                ranks=Fused(ranks),
                longer=New(prefixes.form),
                left=New(ranks.form),
                shift=shift,
            ),
        )
    return prefixes
