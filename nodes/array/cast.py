from typing import Literal, TypeAlias

import numpy as np

from kernelwire.kernel import (
    FLOAT32,
    FLOAT64,
    INT32,
    UINT32,
    Array,
    Buffer,
    DType,
    DTypeName,
    Operand,
    Term,
    apply,
    evaluate,
    formula,
    node,
    rowwise,
    term,
)

TypeName: TypeAlias = Literal[DTypeName, "uint8", "int8", "uint16", "int16", "float16"]


def reference(x: Array, dtype: TypeName) -> Array:
    x, target = np.asarray(x), np.dtype(dtype)
    if x.dtype.kind in "fc" and target.kind in "iu":
        # NumPy's own answer beyond the range depends on the processor.
        limits = np.iinfo(target)
        numbers = np.where(np.isnan(x.real), 0, x.real).ravel().tolist()
        whole = [int(min(max(number, limits.min), limits.max)) for number in numbers]
        return np.array(whole, target).reshape(x.shape)
    return (x.real if target.kind in "iuf" else x).astype(target)


@node(
    reference=reference,
    examples=[{"dtype": name} for name in ("int32", "bool", "float64", "int8", "float16")],
    padding=rowwise,
    reach=0,
)
def cast(x: Operand, dtype: TypeName = "float32") -> Term | Buffer:
    """Convert to another type, as `astype`.

    Floats become integers towards zero; those out of range become the nearest end, and NaN
    becomes 0. Integers wrap around. A complex number gives its real part.

    A graph's result has the 8-bit or 16-bit type that it was cast to. Any other node reads such
    values as 32-bit ones, so that 200 + 100 is 300.

    Args:
        x: The numbers.
        dtype: Their new type.
    """
    # A bare number has all of its digits until it is cast.
    source, target = term(x, FLOAT64 if isinstance(x, float) else None), np.dtype(dtype)
    if target.itemsize >= 4 or target.kind == "b":
        return term(source, target)
    return evaluate(_narrowed(apply("real", source), target), main=True).narrowed(target)


def _narrowed(x: Term, dtype: DType) -> Term:
    """The values that a type of 8 or 16 bits would hold, in 32 bits."""
    if dtype.kind == "f":
        return formula(
            "kw_round_float16({0})", FLOAT32, x if x.dtype == FLOAT64 else term(x, FLOAT32)
        )
    wide, ends = INT32 if dtype.kind == "i" else UINT32, np.iinfo(dtype)
    if x.dtype.kind == "f":
        return apply("clip", term(x, wide), ends.min, ends.max)
    return formula(f"bitfieldExtract({{0}}, 0, {ends.bits})", wide, term(x, wide))
