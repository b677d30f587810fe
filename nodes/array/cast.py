import numpy as np

from kernelwire.kernel import FLOAT64, Array, DTypeName, Operand, Term, node, rowwise, term


def reference(x: Array, dtype: DTypeName) -> Array:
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
    examples=[{"dtype": name} for name in ("int32", "bool", "float64")],
    padding=rowwise,
    reach=0,
)
def cast(x: Operand, dtype: DTypeName = "float32") -> Term:
    """Convert to another type, as `astype`.

    Floats become integers towards zero; those out of range become the nearest end, and NaN
    becomes 0. Integers wrap around. A complex number gives its real part.

    Args:
        x: The numbers.
        dtype: Their new type.
    """
    # A bare number has all of its digits until it is cast.
    return term(term(x, FLOAT64 if isinstance(x, float) else None), np.dtype(dtype))
