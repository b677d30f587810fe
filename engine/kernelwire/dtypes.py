"""The element types of buffers, and how NumPy arrays and JSON values become them."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from .errors import GraphError, NodeError, suggest

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Number: TypeAlias = bool | int | float
Shape: TypeAlias = tuple[int, ...]

DTypeName = Literal["float32", "int32", "uint32", "bool", "float64", "int64", "uint64", "complex64"]

BOOL: DType = np.dtype("bool")
INT32: DType = np.dtype("int32")
UINT32: DType = np.dtype("uint32")
INT64: DType = np.dtype("int64")
UINT64: DType = np.dtype("uint64")
FLOAT32: DType = np.dtype("float32")
FLOAT64: DType = np.dtype("float64")
COMPLEX64: DType = np.dtype("complex64")

# A bool is a uint that holds 0 or 1, in memory and in generated code alike.
GLSL_TYPES = {
    BOOL: "uint",
    INT32: "int",
    UINT32: "uint",
    INT64: "int64_t",
    UINT64: "uint64_t",
    FLOAT32: "float",
    FLOAT64: "double",
    COMPLEX64: "vec2",
}
GLSL_QUADS = {BOOL: "uvec4", INT32: "ivec4", UINT32: "uvec4", FLOAT32: "vec4"}

SMALL = ("uint8", "int8", "uint16", "int16", "float16")

_SPELLED = {"nan": np.nan, "inf": np.inf, "-inf": -np.inf}


def named(name: object) -> DType:
    """The buffer type with this name."""
    known = get_args(DTypeName)
    text = np.dtype(name).name if isinstance(name, type | np.dtype) else str(name)
    if text in SMALL:
        raise GraphError(f"a buffer holds {text} as {admitted(np.dtype(text))}. Choose that.")
    if text not in known:
        raise GraphError(f"there is no dtype {text!r}. {suggest(text, known)}")
    return np.dtype(text)


def named_type(value: Any) -> Any:
    """A NumPy type as the name that a graph holds; anything else as it is."""
    is_type = isinstance(value, np.dtype) or (
        isinstance(value, type) and issubclass(value, np.generic)
    )
    return np.dtype(value).name if is_type else value


def stored(dtype: DType) -> DType:
    """How one element lies in GPU memory: a bool takes 32 bits, and rows have no padding."""
    if dtype.names:
        return np.dtype([(name, stored(dtype[name])) for name in dtype.names])
    if dtype.subdtype:
        return np.dtype((stored(dtype.base), dtype.shape))
    return UINT32 if dtype == BOOL else dtype


def admitted(dtype: DType, narrow: bool = True) -> DType:
    """The buffer type that an incoming array of this type gets."""
    if dtype.names:
        # A field has no `dtype` parameter to keep its precision with.
        return np.dtype([(name, admitted(dtype[name], False)) for name in dtype.names])
    if dtype.subdtype:
        return np.dtype((admitted(dtype.base, narrow), dtype.shape))
    if dtype.kind in "iu":
        return np.dtype(f"{dtype.kind}{max(dtype.itemsize, 4)}")
    if dtype.kind == "f":
        return FLOAT32 if narrow or dtype.itemsize <= 4 else FLOAT64
    if dtype.kind in "bc":
        return BOOL if dtype.kind == "b" else COMPLEX64
    raise GraphError(f"an array of {dtype.name} does not hold numbers.")


def admit(
    value: object, dtype: DType | None = None, warn: Callable[[str], None] | None = None
) -> Array:
    """`value` as an array of a buffer type, in native byte order and C order."""
    if isinstance(value, list | tuple | int | float | dict) and not isinstance(value, np.generic):
        return from_json(value, dtype)
    array = np.asarray(value)
    natural = admitted(array.dtype)
    with np.errstate(all="ignore"):
        if dtype is not None and dtype.kind != "c" and array.dtype.kind == "c":
            raise GraphError(f"complex numbers cannot become {dtype.name}.")
        result = np.asarray(array, dtype or natural, order="C")
        if (
            warn
            and dtype is None
            and array.dtype.kind in "fc"
            and array.itemsize > natural.itemsize
        ):
            _warn_of_narrowing(array, result, warn)
    return result


def _warn_of_narrowing(wide: Array, narrow: Array, warn: Callable[[str], None]) -> None:
    parts = [(wide.real, narrow.real)] + [(wide.imag, narrow.imag)] * (wide.dtype.kind == "c")
    for before, after in parts:
        # Smaller values neither overflow nor lose whole numbers.
        large = np.abs(after) >= 2**24
        before, after = before[large], after[large]
        changed = (before != after) & (before == np.trunc(before))
        if changed.any():
            warn(
                f"narrowing to {narrow.dtype.name} changes {before[changed][0]:.17g} to "
                f"{after[changed][0]:.17g}. Set dtype to float64 to keep it."
            )
            return


def from_json(value: object, dtype: DType | None = None) -> Array:
    """The array that a number, a nested list or {"value": …, "dtype": …} stands for."""
    if isinstance(value, dict):
        if "value" not in value or value.keys() - {"value", "dtype"}:
            raise GraphError('a typed value is written {"value": …, "dtype": …}.')
        if value.get("dtype") in SMALL:
            small = from_json(value["value"], np.dtype(value["dtype"]))
            return small.astype(dtype or admitted(small.dtype))
        own = named(value["dtype"]) if value.get("dtype") else None
        return from_json(value["value"], dtype or own)
    try:
        numbers = _numbers(value)
        array = np.array(numbers)
        if array.dtype.kind not in "biufc":
            raise OverflowError
        if dtype is None:
            dtype = _smallest(array)
        with np.errstate(over="ignore"):
            return np.array(numbers, dtype)
    except OverflowError:
        raise GraphError(f"a number does not fit in {dtype or 'any integer type'}.") from None
    except (ValueError, TypeError, RecursionError):
        raise GraphError(
            f"a list must have rows of one length, and numbers that {dtype or 'a buffer'} can hold."
        ) from None


def _numbers(value: object) -> Any:
    if isinstance(value, list | tuple):
        return [item if type(item) in (int, float) else _numbers(item) for item in value]
    if isinstance(value, str) and value.strip().lower() in _SPELLED:
        return _SPELLED[value.strip().lower()]
    if isinstance(value, int | float | complex | np.generic | np.ndarray):
        return value
    raise GraphError(f'{value!r} is not a number. NaN and infinities are "nan", "inf" and "-inf".')


def _smallest(array: Array) -> DType:
    if array.dtype.kind == "i" and ((array >= -(2**31)) & (array < 2**31)).all():
        return INT32
    return admitted(array.dtype)


def to_json(value: object) -> Any:
    """`value` with arrays, tuples, NaN and infinities spelled as graph files spell them."""
    if isinstance(value, np.ndarray):
        return {"value": to_json(value.tolist()), "dtype": admitted(value.dtype, False).name}
    if isinstance(value, np.generic):
        return to_json(value.item())
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    return value


def promote(*operands: DType | Number) -> DType:
    """The type in which operands meet: NumPy's, except that integers take a float's type."""
    typed = [operand for operand in operands if isinstance(operand, np.dtype)]
    bare = [operand for operand in operands if not isinstance(operand, np.dtype)]
    if any(dtype.names for dtype in typed):
        raise NodeError("a table holds no single kind of number. Take one `field` of it first.")
    if COMPLEX64 in typed:
        return COMPLEX64
    if floats := [dtype for dtype in typed if dtype.kind == "f"]:
        return max(floats, key=lambda dtype: dtype.itemsize)
    if any(isinstance(number, float) for number in bare):
        return FLOAT32
    if integers := [dtype for dtype in typed if dtype.kind in "iu"]:
        return np.result_type(*integers)
    whole = [number for number in bare if not isinstance(number, bool)]
    return from_json(whole).dtype if whole else BOOL


def describe(shape: Shape, dtype: DType | None = None) -> str:
    """A shape and a type as messages write them: "303×384 float32"."""
    size = "×".join(map(str, shape)) or "scalar"
    return size if dtype is None else f"{size} {'table' if dtype.names else dtype.name}"
