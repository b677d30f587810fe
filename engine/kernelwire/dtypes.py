"""The element types of buffers, and how NumPy arrays and JSON values become them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from os import PathLike, fspath
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from .errors import GraphError, NodeError, suggest
from .narrowing import as_floats, as_integers

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Number: TypeAlias = bool | int | float
Shape: TypeAlias = tuple[int, ...]
Warn: TypeAlias = Callable[[str], None]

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


def glsl_type(dtype: DType) -> str:
    """The GLSL type of one element. A bool is a uint."""
    return GLSL_TYPES[dtype]


def glsl_type4(dtype: DType) -> str | None:
    """The GLSL type of four elements, as `x4[…]` and `load4_x` give them, if there is one."""
    return GLSL_QUADS.get(dtype)


def named(name: object) -> DType:
    """The buffer type with this name."""
    known = get_args(DTypeName)
    text = np.dtype(name).name if isinstance(name, type | np.dtype) else str(name)
    if text in SMALL:
        raise GraphError(f"a buffer holds {text} as {admitted(np.dtype(text))}. Choose that.")
    if text not in known:
        raise GraphError(f"there is no dtype {text!r}. {suggest(text, known)}")
    return np.dtype(text)


def as_text(value: Any) -> Any:
    """A NumPy type or a path as the text that a graph holds; anything else as it is."""
    if isinstance(value, PathLike):
        return fspath(value)
    is_type = isinstance(value, np.dtype) or (
        isinstance(value, type) and issubclass(value, np.generic)
    )
    return np.dtype(value).name if is_type else value


@lru_cache(maxsize=256)
def stored(dtype: DType) -> DType:
    """How one element lies in GPU memory: a bool takes 32 bits, and rows have no padding."""
    if dtype.names:
        return np.dtype([(name, stored(dtype[name])) for name in dtype.names])
    if dtype.subdtype:
        return np.dtype((stored(dtype.base), dtype.shape))
    return UINT32 if dtype == BOOL else dtype


@lru_cache(maxsize=256)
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
    held = "text" if dtype.kind in "SUT" else "Python objects" if dtype.kind == "O" else dtype.name
    raise GraphError(f"an array of {held} does not hold numbers. Convert it with `astype`.")


def admit(value: object, dtype: DType | None = None, warn: Warn | None = None) -> Array:
    """`value` as an array of a buffer type, in native byte order and C order.

    `warn` is called if the type does not keep some values.
    """
    value = unwrapped(value)
    if not isinstance(value, np.ndarray | np.generic):
        if isinstance(value, list | tuple) and dtype is None:
            value = from_list(value, warn)
        elif isinstance(value, list | tuple | int | float | dict):
            return from_json(value, dtype)
    array = unmasked(as_array(value), dtype, warn)
    natural = admitted(array.dtype)
    if dtype is not None and dtype.kind != "c" and array.dtype.kind == "c":
        raise GraphError(f"complex numbers cannot become {dtype.name}.")
    target = natural if dtype is None else dtype
    with np.errstate(all="ignore"):
        if target.kind in "iu" and not np.can_cast(array.dtype, target):
            result, loss = as_integers(array, target)
        elif warn and array.dtype.kind in "fc" and target.kind in "fc":
            result, loss = as_floats(array, target, asked=dtype is not None)
        else:
            result, loss = np.asarray(array, target, order="C"), None
    if warn and loss:
        warn(loss)
    return result


def to_array(value: object, dtype: DType | str | None = None, warn: Warn | None = None) -> Array:
    """A parameter's number, nested list or "nan" as an array of a buffer type.

    `warn` is called if the type does not keep some values.
    """
    numbers = {"value": value} if isinstance(value, str) else value
    return admit(numbers, None if dtype is None else named(dtype), warn)


def unwrapped(value: object) -> object:
    """A list that is written {"value": […]}, with no type, as the list."""
    if isinstance(value, dict) and len(value) == 1 and isinstance(value.get("value"), list):
        return value["value"]
    return value


def as_array(value: object) -> Array:
    """What NumPy makes of an object, with its mask if it has one."""
    if isinstance(value, Mapping):
        names = ", ".join(map(repr, value))
        raise GraphError(f"{type(value).__name__} is not an array. Choose one of its own: {names}.")
    try:
        array = np.asanyarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise GraphError(f"NumPy makes no array of this {type(value).__name__}: {error}") from None
    if array.dtype.kind in "OSU" and not isinstance(value, np.ndarray) and not array.ndim:
        raise GraphError(f"{type(value).__name__} is not an array, a list or a number.")
    return array


def has_mask(array: Array) -> bool:
    # A plain array is known without importing np.ma.
    return type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray)


def unmasked(array: Array, dtype: DType | None = None, warn: Warn | None = None) -> Array:
    """A plain array, with NaN for what is masked. Integers with such gaps become floats.

    `dtype` is the type that it is bound for, which must then have a NaN.
    """
    if not has_mask(array):
        return np.asarray(array)
    if array.dtype.names:
        fields = {name: unmasked(array[name], None, warn) for name in array.dtype.names}
        return table_of(fields, array.shape)
    gaps = np.ma.getmask(array)
    if array.dtype.kind not in "biufc" or not gaps.any():
        return np.asarray(array)
    report_gaps(int(np.count_nonzero(gaps)), dtype, warn)
    return np.where(gaps, np.nan, np.asarray(array, np.result_type(array.dtype, FLOAT32)))


def report_gaps(count: int, dtype: DType | None, warn: Warn | None) -> None:
    """Warns that masked values become NaN, or refuses them if `dtype` has none."""
    if dtype is not None and dtype.kind not in "fc":
        raise GraphError(
            f"{count:,} of its values are masked or missing, and {dtype.name} "
            "has no NaN for them. Fill them first."
        )
    if warn:
        warn("its masked or missing values became NaN. For another value, fill them first.")


def table_of(columns: Mapping[str, Array], shape: Shape) -> Array:
    """A structured array. A column's axes beyond `shape` are those of its field."""
    layout = [(name, values.dtype, values.shape[len(shape) :]) for name, values in columns.items()]
    table = np.empty(shape, layout)
    for name, values in columns.items():
        table[name] = values
    return table


def from_json(value: object, dtype: DType | None = None) -> Array:
    """The array that a number, a nested list or {"value": …, "dtype": …} stands for."""
    if isinstance(value, dict):
        if "value" not in value or value.keys() - {"value", "dtype"}:
            raise GraphError(
                'a typed value is written {"value": …, "dtype": …}. For a table, give a DataFrame.'
            )
        if value.get("dtype") in SMALL:
            small = from_json(value["value"], np.dtype(value["dtype"]))
            return small.astype(dtype or admitted(small.dtype))
        own = named(value["dtype"]) if value.get("dtype") else None
        return from_json(value["value"], dtype or own)
    with _as_numbers(dtype):
        numbers = _numbers(value)
        array = _natural(numbers)
        with np.errstate(over="ignore"):
            return np.array(numbers, admitted(array.dtype) if dtype is None else dtype)


def from_list(items: Sequence[object], warn: Warn | None = None) -> Array:
    """A nested list of numbers or arrays in their own type, except that int32 is preferred."""
    with _as_numbers(None):
        return _natural(_numbers(items, warn))


@contextmanager
def _as_numbers(dtype: DType | None) -> Iterator[None]:
    try:
        yield
    except OverflowError:
        raise GraphError(f"a number does not fit in {dtype or 'any integer type'}.") from None
    except (ValueError, TypeError, RecursionError):
        raise GraphError(
            f"a list must have rows of one length, and numbers that {dtype or 'a buffer'} can hold."
        ) from None


def _numbers(value: object, warn: Warn | None = None) -> Any:
    if isinstance(value, list | tuple):
        return [item if type(item) in (int, float) else _numbers(item, warn) for item in value]
    if isinstance(value, str) and value.strip().lower() in _SPELLED:
        return _SPELLED[value.strip().lower()]
    if isinstance(value, int | float | complex | np.generic):
        return value
    if hasattr(value, "__array__"):
        return unmasked(as_array(value), None, warn)
    raise GraphError(f'{value!r} is not a number. NaN and infinities are "nan", "inf" and "-inf".')


def _natural(numbers: Any) -> Array:
    array = np.array(numbers)
    if array.dtype.kind == "O":
        raise OverflowError
    if array.dtype.kind not in "biufc":
        raise TypeError
    if array.dtype == INT64 and ((array >= -(2**31)) & (array < 2**31)).all():
        return array.astype(INT32)
    return array


def to_json(value: object) -> Any:
    """`value` with arrays, tuples, NaN and infinities spelled as graph files spell them."""
    if isinstance(value, np.ndarray):
        plain = unmasked(value)
        dtype = admitted(plain.dtype, False)
        # A file has no spelling for a table. JSON refuses the type, and so nothing is saved.
        return {"value": to_json(plain.tolist()), "dtype": dtype if dtype.names else dtype.name}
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
