"""Stable sorting along the last axis, with NaN last in both directions.

Short lines go to the bitonic network and long ones to the radix sort, as keys that give the values
back. Where neither can move all that is needed, the values become a few uint32 words whose order is
theirs. Sorting the positions by each word in turn, least first, sorts by all. If the radix sort is
given short lines, the number of the line is one word more.
"""

from math import prod
from typing import Literal

import numpy as np

from ..dtypes import BOOL, COMPLEX64, FLOAT32, FLOAT64, GLSL_TYPES, INT32, UINT32, DType
from ..ir.buffer import Buffer, constant
from ..ir.elementwise import take
from ..ir.terms import Operand, Term, apply, formula, position, reshaped, term
from ..kernel.coverage import has_setting
from ..kernel.evaluate import evaluate
from ..kernel.trace import limits
from .bitonic import TILE, bitonic_sort
from .lines import Lines, subgroup
from .radix import Keys, radix_sort

Algorithm = Literal["auto", "bitonic", "radix"]

# The shortest lines that the radix sort keeps apart, each with counters of its own. On llvmpipe,
# 2^18 keys in lines of 130 take 82 ms that way and 67 as one line; in lines of 1,000, 40 and 66.
APART, SOFTWARE_APART = 2048, 256
# For fewer keys, what counts is that the bitonic sort is one launch and the radix sort seven.
MANY_KEYS = 2**21


def sort(
    x: Operand,
    descending: bool = False,
    algorithm: Algorithm = "auto",
    *,
    order: bool = True,
    main: bool = False,
) -> tuple[Buffer, Term | None]:
    """The sorted values, and the flat position in x that each came from.

    Without `order`, the positions may be None, which is quicker. With `main`, the node's dispatch
    setting governs the first launch.
    """
    whole = term(x)
    lines = Lines(prod(whole.shape[:-1]), prod(whole.shape[-1:]), 1)
    source = reshaped(whole, (whole.size,))
    bitonic = algorithm == "bitonic" or (
        algorithm == "auto" and _is_short(lines, source.dtype, order)
    )
    in_a_tile = lines.length <= TILE and not (main and has_setting())
    apart = lines.outer == 1 or lines.length >= (SOFTWARE_APART if limits().software else APART)
    bits = 1 if source.dtype == BOOL else 32
    places: Term | None = None
    if bitonic and in_a_tile and source.dtype != COMPLEX64:
        values, *moved = bitonic_sort(source, lines, _flips(source.dtype, descending), order, main)
        out, places = term(values), term(moved[0]) if order else None
    elif not bitonic and apart and source.dtype.itemsize <= 4:
        # The keys give the values back, so nothing is gathered.
        origins, floats = position(source.shape) if order else None, source.dtype == FLOAT32
        given = Keys(_key(source, descending), origins, floats=floats, bits=bits)
        keys, *moved = radix_sort(given, lines, main)
        out, places = _value(keys, source.dtype, descending), term(moved[0]) if order else None
    elif not bitonic and apart and not order and source.dtype != COMPLEX64:
        out = _sorted_64_bits(source, lines, descending, main)
    else:
        words = [(word, bits) for word in _words(source, descending)]
        if not bitonic and not apart:
            line = reshaped(position((lines.outer, lines.length), (1, 0)), source.shape)
            words.append((term(line, UINT32), max(lines.outer - 1, 1).bit_length()))
            lines = Lines(1, source.size, 1)
        for word, width in words:
            key, first = take(word, places) if places else word, main and not places
            if bitonic:
                step = bitonic_sort(key, lines, (0, 0), True, first)[1]
            else:
                given = Keys(term(evaluate(key)), position(source.shape), bits=width)
                step = radix_sort(given, lines, first)[1]
            places = term(evaluate(take(places, step)) if places else step)
        assert places
        out = take(source, places)
    out = reshaped(out, whole.shape, whole.channels)
    return evaluate(out), places and reshaped(places, whole.shape)


def _sorted_64_bits(x: Term, lines: Lines, descending: bool, main: bool) -> Term:
    """Sort by the low words and then by the high ones, each of which carries the other."""
    flips = [term(constant(np.array(word, UINT32))) for word in _flips(x.dtype, descending)]
    if x.dtype == FLOAT64:
        key = "kw_placed_key(unpackDouble2x32({0}) ^ uvec2(0u, {1}), uint({2}))"
        operands = [x, flips[1], position(x.shape)]
    else:
        key, operands = "(uvec2(uint({0}), uint({0} >> 32)) ^ uvec2({1}, {2}))", [x, *flips]
    low, high = formula(key + ".x", UINT32, *operands), formula(f"int({key}.y)", INT32, *operands)
    lows, highs = radix_sort(Keys(low, high, rising=False), lines, main)
    highs, lows = radix_sort(Keys(term(highs, UINT32), term(lows, INT32)), lines)
    if x.dtype != FLOAT64:
        code = GLSL_TYPES[x.dtype] + "(uint64_t({1} ^ {3}) << 32 | uint64_t(uint({0}) ^ {2}))"
        return formula(code, x.dtype, lows, highs, *flips)
    code = "packDouble2x32(kw_placed_bits(uvec2({0}, {1})) ^ uvec2(0u, {2}))"
    is_nan = apply("greater", highs, 0xFFF00000)
    nans = take(x, apply("where", is_nan, lows, 0))
    return apply("where", is_nan, nans, formula(code, FLOAT64, lows, highs, flips[1]))


def _is_short(lines: Lines, dtype: DType, ordered: bool) -> bool:
    """Whether the bitonic sort is the quicker."""
    if limits().software:
        # For 2^18 keys in lines of 16 it takes 19 ms against 74, and with their order 38. In lines
        # of 64 it takes 37 and 72 against 66.
        return lines.length <= (16 if ordered else 64) or lines.outer * lines.length <= 512
    if ordered and dtype.itemsize <= 4 and subgroup() and lines.outer * lines.length >= MANY_KEYS:
        # On an H200, 4,096 lines of 4,096 take 0.80 ms against 0.54. Keys alone take 0.30 and 0.66.
        return lines.length <= APART
    return lines.length <= TILE


def _flips(dtype: DType, descending: bool) -> tuple[int, int]:
    """The bits to flip in a value's low word, if it has two, and in its high one.

    A float's key then flips more.
    """
    sign, every = 1 << 31, 2**32 - 1
    rising, falling = {"f": (0, sign), "i": (sign, every - sign), "u": (0, every), "b": (0, 1)}[
        dtype.kind
    ]
    return (every, falling) if descending else (0, rising)


def _flipped(dtype: DType, descending: bool) -> Buffer:
    return constant(np.array(_flips(dtype, descending)[1], UINT32))


def _key(x: Term, descending: bool) -> Term:
    code = "kw_sort_key(floatBitsToUint({0}) ^ {1})" if x.dtype == FLOAT32 else "uint({0}) ^ {1}"
    return formula(code, UINT32, x, _flipped(x.dtype, descending))


def _value(keys: Buffer, dtype: DType, descending: bool) -> Term:
    code = "uintBitsToFloat(kw_sorted_bits({0}) ^ {1})"
    code = code if dtype == FLOAT32 else GLSL_TYPES[dtype] + "({0} ^ {1})"
    return formula(code, dtype, keys, _flipped(dtype, descending))


def _words(x: Term, descending: bool) -> list[Term]:
    """The words to sort by, least first. Equal values have equal words."""
    if x.dtype == COMPLEX64:
        # As in NumPy: by which parts are NaN, then by the real part, then by the imaginary.
        parts = [_words(apply(part, x), descending)[0] for part in ("imag", "real")]
        return [*parts, formula("2u * uint(isnan({0}.x)) + uint(isnan({0}.y))", UINT32, x)]
    if x.dtype == FLOAT32:
        return [formula("kw_tied_key({0})", UINT32, _key(x, descending))]
    if x.dtype == FLOAT64:
        signed = -x if descending else x
        return [formula(f"kw_tied_key({{0}}).{word}", UINT32, signed) for word in "xy"]
    if x.dtype.itemsize <= 4:
        return [_key(x, descending)]
    high = formula("uint({0} >> 32) ^ {1}", UINT32, x, _flipped(x.dtype, descending))
    return [term(apply("not", x) if descending else x, UINT32), high]
