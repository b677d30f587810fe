"""The one meaning of an expression, for nodes and specs alike.

`glsl.expression` parses the text to a tree, which is folded here into a term. Parts that hold only
bare numbers are computed on the host as Python would, so `10**20` does not wrap around; they go
through `from_parameter`, so a replay computes them again from new values.
"""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from math import inf, nan, pi
from typing import Any

import numpy as np

from ..dtypes import INT32, Array, DType, Number, admit
from ..errors import NodeError
from ..glsl.expression import Name, Tree, fold, free_names, parse, walk
from ..glsl.operations import operation_name
from ..ir.buffer import Buffer, Form
from ..ir.elementwise import folded, shifted, single
from ..ir.parameters import from_parameter, is_wired
from ..ir.terms import Edge, Operand, Term, apply, broadcast, common_shape, is_bare, position, term
from . import twin
from .channels import warn_across_channels
from .overflow import apply_checked, without_padding
from .signature import Port

KNOWN = {
    "index": "Unless wired, each element's flat position.",
    "n": "Unless wired, the number of elements.",
    "width": "Unless wired, the number of columns.",
    "height": "Unless wired, the number of rows.",
    "depth": "Unless wired, the number of slices.",
    "pi": "Unless wired, 3.14159….",
    "nan": "Unless wired, NaN.",
    "inf": "Unless wired, infinity.",
}
_POSITIONAL = ("index", "n", "width", "height", "depth")
_GROWING: dict[str, Callable[[int, int], Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "pow": operator.pow,
    "shift_left": operator.lshift,
}
_BITWISE = {
    "and": ("&", "Write `and`, or put each comparison in brackets."),
    "or": ("|", "Write `or`, or put each comparison in brackets."),
    "xor": ("^", "A power is written **."),
    "not": ("~", "Write `not`, or put the comparison in brackets."),
}


class Expression:
    """A formula in Python's syntax, as the `expression` and `stencil` nodes take it."""

    def __init__(self, text: str) -> None:
        self._text, self._tree = text, parse(text)

    @property
    def ports(self) -> tuple[Port, ...]:
        """An input for each free name. Those that have a value of their own are optional."""
        names = free_names(self._tree)
        return tuple(Port(name, KNOWN.get(name, ""), name in KNOWN, bare=True) for name in names)

    def reach(self, inputs: Mapping[str, object]) -> dict[int, int]:
        """How far it reads along each axis, for a node's `reach` rule."""
        return reach_of(self._tree, inputs)

    def evaluate(
        self, inputs: Mapping[str, Operand], mode: Edge | None = None, cval: Number | Buffer = 0
    ) -> Term:
        """Its value over inputs that broadcast. With a `mode`, it may read their neighbours."""
        return evaluate_tree(self._tree, self._text, inputs, mode, cval)

    def reference(
        self, inputs: Mapping[str, Any], mode: Edge = "reflect", cval: float = 0
    ) -> Array:
        """What `evaluate` gives, computed by NumPy and SciPy."""
        from scipy import ndimage

        form = Form(np.broadcast_shapes(*map(np.shape, inputs.values())), INT32)
        index = np.arange(form.size, dtype=INT32).reshape(form.shape)
        values = known_values(index, form) | dict(inputs)

        def name(part: Name) -> Any:
            if part.offsets is None:
                return values[part.name]
            whole = np.broadcast_to(
                admit(values[part.name], getattr(values[part.name], "dtype", None)), form.shape
            )
            picked = index
            for axis, offset in enumerate(part.offsets):
                picker = np.arange(-abs(offset), abs(offset) + 1) == offset
                picked = ndimage.correlate1d(picked, picker, axis, mode=mode, cval=-1)
            outside = whole.dtype.type(cval) if _holds(whole.dtype, cval) else cval
            inside = whole.ravel()[picked]
            return (
                twin.apply_numpy("where", picked < 0, outside, inside)
                if mode == "constant"
                else inside
            )

        out = fold(self._tree, name, twin.folded)
        return out if isinstance(out, np.ndarray) else admit(out)


def evaluate_tree(
    tree: Tree, text: str, inputs: Mapping[str, Operand], mode: Edge | None, cval: Number | Buffer
) -> Term:
    arrays = [value for value in inputs.values() if not isinstance(value, Number)]
    shape = common_shape(*(array.shape for array in arrays))
    form = Form(shape, INT32, any(array.channels for array in arrays))
    values = known_values(position(shape), form) | {
        n: without_padding(v) for n, v in inputs.items()
    }

    def name(part: Name) -> Any:
        if part.offsets is None:
            return values[part.name]
        if mode is None:
            raise NodeError(f"only a `stencil` reads neighbours, as {part.name}[…] does.")
        if len(part.offsets) > len(shape):
            raise NodeError(
                f"{part.name}{list(part.offsets)} moves along {len(part.offsets)} axes, and the "
                f"inputs have {len(shape)}."
            )
        whole = broadcast(values[part.name], shape)
        moves = enumerate(part.offsets)
        warn_across_channels(values[part.name], [axis for axis, offset in moves if offset])
        return shifted(whole, part.offsets, mode, beyond_edge(cval, whole.dtype))

    return term(fold(tree, name, partial(operate, text)))


def reach_of(tree: Tree, inputs: Mapping[str, object]) -> dict[int, int]:
    reach: dict[int, int] = {}
    for part in walk(tree):
        if isinstance(part, Name):
            if part.name in _POSITIONAL and part.name not in inputs:
                raise NodeError(f"its {part.name} would be that of the tile")
            for axis, offset in enumerate(part.offsets or ()):
                reach[axis] = max(reach.get(axis, 0), abs(offset))
    return reach


def known_values(index: Any, form: Form) -> dict[str, Any]:
    """The values of the names in KNOWN."""
    return dict(zip(KNOWN, (index, form.size, *form.grid, pi, nan, inf), strict=True))


def beyond_edge(cval: Number | Buffer, dtype: DType) -> Operand:
    """`cval` in the type of the array that it surrounds, or in its own if that cannot hold it."""
    outside: Operand = (
        single("cval", cval) if is_wired(cval) else from_parameter(_outside, cval, dtype)
    )
    return outside


def operate(text: str, op: str, operands: list[Any], checked: bool = True) -> Operand:
    """One operation of the expression `text`. If `checked`, it may record a launch."""
    op = operation_name(op, len(operands))
    # `a > 0 & b < 1` and `a ^ 2` would run, on the floats' truth, and not mean what they seem to.
    sign, advice = _BITWISE.get(op, (None, ""))
    if sign and sign in text and any(term(operand).dtype.kind in "fc" for operand in operands):
        raise NodeError(f"{sign} takes integers or booleans, not floats. {advice}")
    # There are no bare complex numbers.
    if op != "complex" and all(map(is_bare, operands)):
        number: Operand = from_parameter(partial(_on_numbers, op), *operands)
        return number
    return apply_checked(op, *operands) if checked else apply(op, *operands)


def _on_numbers(op: str, *numbers: Any) -> Operand:
    # In NumPy's int64, 10 ** 20 would wrap around.
    if op in _GROWING and [type(number) for number in numbers] == [int, int]:
        return _exactly(op, *numbers)
    return folded(op, numbers)


def _outside(cval: Number, dtype: DType) -> Array | Number:
    return admit(cval, dtype) if _holds(dtype, cval) else cval


def _holds(dtype: DType, number: Number) -> bool:
    """Whether `cval` can take the type of the array that it surrounds."""
    with np.errstate(all="ignore"):
        return dtype.kind in "fc" or bool(np.array(number).astype(dtype).item() == number)


def _exactly(op: str, a: int, b: int) -> Number:
    """Python's answer for two bare integers, as a float if no integer type holds it."""
    try:
        if op in ("pow", "shift_left") and b > 1024 and abs(a) > (op == "pow"):
            raise OverflowError
        exact: int | float = _GROWING[op](a, b)
        return exact if -(2**63) <= exact < 2**64 else float(exact)
    except (ArithmeticError, ValueError):
        raise NodeError(f"{op}({a}, {b}) gives no number that a buffer can hold.") from None
