"""`TracedArray`: what a traced function has in place of an array or a number.

A number argument is a slider until Python or NumPy asks what it is. It is then fixed.
"""

import operator
from collections.abc import Callable
from dis import opname
from functools import cache
from inspect import Signature, signature
from typing import Any, NoReturn, TypeVar

import numpy as np

from ..dtypes import admitted, describe
from ..errors import suggest
from ..ir.buffer import Buffer
from .integers import is_int32
from .memory import ArrayState
from .steps import cast, constant_value, node, operation, size_of
from .values import TracingError, Value, holds, leaves, mapped, refusal, tracing

F = TypeVar("F", bound=Callable[..., Any])

TRANSLATIONS: dict[Any, Callable[..., Any]] = {}
# The functions through which a number argument stays a slider.
ARITHMETIC: set[Any] = set()
# Methods that are NumPy's function of the same name.
METHODS = """all any argmax argmin argsort clip conj conjugate cumprod cumsum diagonal dot max mean
min nonzero prod ravel repeat round squeeze std sum swapaxes take trace var""".split()  # noqa: SIM905
OPERATORS = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide,
    "floordiv": np.floor_divide, "mod": np.mod, "pow": np.power, "matmul": np.matmul,
    "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
    "lshift": np.left_shift, "rshift": np.right_shift,
}  # fmt: skip
COMPARISONS = {
    "lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal,
    "eq": np.equal, "ne": np.not_equal,
}  # fmt: skip
UNARY = {"neg": np.negative, "pos": np.positive, "abs": np.absolute, "invert": np.invert}


class NotOffered(TracingError, AttributeError):
    """A traced array lacks an attribute. For `hasattr`, that is an AttributeError."""


def translates(*functions: Any) -> Callable[[F], F]:
    """Register a function of traced arrays, with NumPy's arguments, that gives values or arrays."""

    def register(translation: F) -> F:
        TRANSLATIONS.update(dict.fromkeys(functions, translation))
        return translation

    return register


class TracedArray(ArrayState):
    """An array whose values are not there yet. NumPy's functions on it add nodes to a graph."""

    def store(self, result: Any) -> "TracedArray":
        """Take the result of `+=` or of `out=`."""
        new = value_of(result)
        if new.shape != self.value.shape:
            raise refusal(f"{describe(new.shape)} values do not fit in {self.describe()}.")
        if not np.can_cast(new.dtype, self.dtype, "same_kind"):
            raise refusal(f"{new.dtype} values cannot be stored in {self.dtype}. Use `astype`.")
        self.write(cast(new, self.dtype))
        return self

    def __len__(self) -> int:
        if not self.ndim:
            raise refusal("a single number has no length.")
        return self.shape[0]

    def __iter__(self) -> Any:
        return iter([self[row] for row in range(len(self))])

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str) and self.ports:
            if index not in self.ports:
                raise refusal(f"there is no output {index!r}. {suggest(index, self.ports)}")
            return TracedArray(self.ports[index])
        return translated(operator.getitem, (self, index), {})

    def __setitem__(self, index: Any, value: Any) -> None:
        name_variables()
        TRANSLATIONS[operator.setitem](self, index, value)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return translated(function, args, kwargs)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **kwargs: Any) -> Any:
        if method == "__call__":
            return translated(ufunc, args, kwargs)
        return translated(getattr(np.ufunc, method), (ufunc, *args), kwargs)

    def __getattr__(self, name: str) -> Any:
        if name in METHODS:
            return lambda *args, **kwargs: getattr(np, name)(self, *args, **kwargs)
        if name in ("T", "real", "imag"):
            return getattr(np, "transpose" if name == "T" else name)(self)
        if name.startswith("_"):
            raise AttributeError(name)
        if self._value.known is not None:
            return getattr(fixed(self), name)
        raise NotOffered(refusal(f"`.{name}` is not offered on a traced array.").reason)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("real", "imag", "flat", "shape", "dtype"):
            raise refusal(f"`.{name}` cannot be set. Make a new array.")
        super().__setattr__(name, value)

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        return translated(np.astype, (self, dtype), {"copy": copy})

    def copy(self, order: str = "C") -> Any:
        return np.copy(self)

    def __copy__(self, memo: object = None) -> Any:
        return self.copy()

    __deepcopy__ = __copy__

    def flatten(self) -> Any:
        return np.ravel(self).copy()

    def reshape(self, *shape: Any) -> Any:
        return np.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> Any:
        return np.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def fill(self, value: Any) -> None:
        self.store(np.full_like(self, value))

    def sort(self, axis: int = -1, kind: str | None = None) -> None:
        self.store(np.sort(self, axis))

    def _on_host(self, reason: str) -> Any:
        if self._value.known is None:
            raise refusal(reason)
        return fixed(self)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` and `np.isscalar` say what they would of the real argument."""
        return np.ndarray if self._value.known is None else type(self._value.known)

    def __hash__(self) -> int:
        return hash(self.item())

    def __bool__(self) -> bool:
        return bool(
            self._on_host(
                "`if`, `while`, `and`, `or`, `min` and `max` cannot depend on the data. Choose "
                "with `np.where`, and loop with `kw.repeat`."
            )
        )

    def item(self) -> Any:
        reason = "Python cannot have a number that depends on the data. Use NumPy's functions on "
        advice = "it, and give those that make an array `like=x`."
        return np.asarray(self._on_host(reason + advice)).item()

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        return operator.index(self.item())

    def __round__(self, digits: int | None = None) -> Any:
        return (
            np.round(self, digits or 0) if self.value.known is None else round(self.item(), digits)
        )

    def __format__(self, spec: str) -> str:
        return repr(self) if self._value.known is None else format(fixed(self), spec)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        known = self._on_host(
            "this needs a traced array's values on the host. Give `like=x` to `np.array` and "
            "`np.asarray`, and to `np.zeros` or whatever made an array that this line indexes. "
            "For SciPy's filters, use `kernelwire.ndimage`."
        )
        return np.asarray(known, dtype)


def _add_operators() -> None:
    def method(name: str, ufunc: Any, order: int = 1) -> Callable[..., Any]:
        python = getattr(operator, f"__{name}__")
        return lambda *operands: translated(ufunc, operands[::order], {}, python)

    def in_place(plain: Callable[..., Any]) -> Callable[..., Any]:
        # NumPy's and Python's numbers are replaced, and never changed.
        return lambda x, other: x.store(plain(x, other)) if x.ndim else plain(x, other)

    for name, ufunc in (OPERATORS | COMPARISONS | UNARY).items():
        setattr(TracedArray, f"__{name}__", method(name, ufunc))
    for name, ufunc in OPERATORS.items():
        setattr(TracedArray, f"__r{name}__", method(name, ufunc, -1))
        setattr(TracedArray, f"__i{name}__", in_place(method(name, ufunc)))
    setattr(TracedArray, "__divmod__", lambda x, y: (x // y, x % y))  # noqa: B010


_add_operators()
_signature: Callable[[Any], Signature] = cache(signature)


def translated(function: Any, args: Any, kwargs: Any, on_host: Any = None) -> Any:
    """The result of NumPy's function. `on_host` computes it where all of its operands are known."""
    name_variables()
    state, on_host = tracing(), on_host or function
    if (target := kwargs.get("out")) is not None:
        rest = {name: value for name, value in kwargs.items() if name != "out"}
        return _stored(target, translated(function, args, rest))
    values = [array.value for array in leaves([args, kwargs], TracedArray)]
    is_known = values and all(value.known is not None for value in values)
    sliders = frozenset[str]().union(*(value.sliders for value in values))
    if is_known and (function not in ARITHMETIC or sliders <= state.fixed):
        return on_host(*fixed(args), **fixed(kwargs))
    if (translation := TRANSLATIONS.get(function)) is None:
        _refuse(function, "is not offered in a traced function")
    kwargs = {name: value for name, value in kwargs.items() if name != "out"}
    try:
        _signature(translation).bind(*args, **kwargs)
    except TypeError as error:
        _refuse(function, f"is not offered with these arguments ({error})")
    result = mapped(translation(*args, **kwargs), Value, TracedArray)
    if is_known and isinstance(result, TracedArray) and result.value.known is None:
        known, options = mapped([args, kwargs], TracedArray, lambda array: array.value.known)
        result.value.known, result.value.sliders = on_host(*known, **options), sliders
        if result.dtype.kind in "iu" and not result.ndim:
            if not is_int32(result.value.known):
                return fixed(result)
            if not kwargs:
                operands = mapped(list(args), TracedArray, lambda array: array.value)
                state.integers.add(result.value, on_host, operands)
    return result


def _refuse(function: Any, reason: str) -> NoReturn:
    module = getattr(function, "__module__", None) or "numpy"
    raise refusal(f"{module.replace('numpy', 'np')}.{function.__name__} {reason}.") from None


def _stored(target: Any, result: Any) -> Any:
    target = target[0] if isinstance(target, tuple) else target
    if isinstance(target, TracedArray):
        return target.store(result)
    if not isinstance(result, TracedArray) or result.value.known is not None:
        target[...] = fixed(result)
        return target
    # `total += x` gives its variable this result, but any other name for the array is out of date.
    frame = tracing().user_frames()[-1]
    is_operator = opname[frame.f_code.co_code[frame.f_lasti]] == "BINARY_OP"
    if not is_operator or target.base is not None:
        raise refusal("a NumPy array cannot hold traced values. Make it with `np.zeros_like(x)`.")
    tracing().replaced[id(target)] = target, tracing().line()
    return TracedArray(cast(value_of(result), admitted(target.dtype)))


def name_variables() -> None:
    """Give each step that has no name that of a variable which now holds it."""
    state = tracing()
    before, state.frames = state.frames, state.user_frames() or state.frames
    for frame in dict.fromkeys([*state.frames, *before]):
        for name, held in frame.f_locals.items():
            if type(held) is TracedArray and name.isidentifier() and name != "_":
                held._value.step.name = held._value.step.name or name


def fixed(whole: Any) -> Any:
    """With plain numbers for its sliders, which are fixed from now on, and values for its data."""

    def plain(array: TracedArray) -> Any:
        if array.value.known is None:
            return array.value
        tracing().fixed |= array.value.sliders
        return array.value.known

    return mapped(whole, TracedArray, plain)


def static(whole: Any, what: str) -> Any:
    """As `fixed`, for an argument that cannot depend on the data."""
    plain = fixed(whole)
    if holds(plain, Value):
        raise refusal(f"{what} cannot depend on the data.")
    return mapped(plain, np.generic, np.generic.item)


def operand(x: Any) -> Any:
    """A value, or a bare number."""
    if isinstance(x, TracedArray):
        is_fixed = x.value.known is not None and x.value.sliders <= tracing().fixed
        return operand(x.value.known) if is_fixed else x.value
    x = x.item() if isinstance(x, np.generic) else x
    if isinstance(x, Value | int | float):
        return x
    if isinstance(x, complex):
        return operation("complex", x.real, x.imag)
    if isinstance(x, list | tuple) and holds(x, TracedArray):
        return node("stack", by_letter([operand(part) for part in x]))
    if replaced := tracing().replaced.get(id(x)):
        reason = "this changes a NumPy array that has another name. Make it with `np.zeros_like`."
        raise refusal(reason, replaced[1])
    value = constant_value(x.numpy() if isinstance(x, Buffer) else x)
    for frame in tracing().frames:
        for name, held in (*frame.f_locals.items(), *frame.f_globals.items()):
            if held is x and name.isidentifier():
                value.step.name = value.step.name or name
    return value


def value_of(x: Any) -> Value:
    found = operand(x)
    return found if isinstance(found, Value) else constant_value(found)


def array_of(x: Any) -> Any:
    """A traced array, for a translation that is written in NumPy itself."""
    return x if isinstance(x, TracedArray) and x.value.known is None else TracedArray(value_of(x))


def traced_size(x: Any, axis: int | None = None) -> Any:
    """`size_of`, to do arithmetic with."""
    return TracedArray(size_of(value_of(x), axis))


def by_letter(parts: list[Any]) -> dict[str, Any]:
    """The inputs of `stack` or `concatenate`."""
    if len(parts) <= 26:
        return dict(zip("abcdefghijklmnopqrstuvwxyz", parts, strict=False))
    return {f"part{number}": part for number, part in enumerate(parts)}
