"""`expression` and `stencil`: a formula in Python's syntax over named inputs."""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from math import inf, nan, pi
from pathlib import Path
from typing import Any

import numpy as np

from kernelwire.dtypes import INT32, Array, Number, admit
from kernelwire.errors import NodeError
from kernelwire.glsl.expression import Name, fold, free_names, parse
from kernelwire.ir.elementwise import folded, is_bare, single
from kernelwire.kernel import (
    Buffer,
    Code,
    Edge,
    Form,
    Inputs,
    Operand,
    Port,
    Ports,
    Term,
    apply,
    broadcast,
    common_shape,
    from_parameter,
    is_wired,
    node,
    position,
    rowwise,
    shifted,
    term,
)
from kernelwire.kernel.channels import check_across

from . import twin
from .overflow import watch_overflow, watchable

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


def _ports(params: Mapping[str, Any], folder: Path) -> Ports:
    names = free_names(parse(params["expression"]))
    return Ports(tuple(Port(name, KNOWN.get(name, ""), name in KNOWN, bare=True) for name in names))


def _known(index: Any, form: Form) -> dict[str, Any]:
    return dict(zip(KNOWN, (index, form.size, *form.grid, pi, nan, inf), strict=True))


def _holds(dtype: np.dtype[Any], number: Number) -> bool:
    """Whether `cval` can take the type of the array that it surrounds."""
    with np.errstate(all="ignore"):
        return dtype.kind in "fc" or bool(np.array(number).astype(dtype).item() == number)


def reference(expression: str, mode: Edge = "reflect", cval: float = 0, **inputs: Any) -> Array:
    from scipy import ndimage

    form = Form(np.broadcast_shapes(*map(np.shape, inputs.values())), INT32)
    index = np.arange(form.size, dtype=INT32).reshape(form.shape)
    values = _known(index, form) | inputs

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
            twin.computed("where", [picked < 0, outside, inside]) if mode == "constant" else inside
        )

    out = fold(parse(expression), name, twin.folded)
    return out if isinstance(out, np.ndarray) else admit(out)


def _exactly(op: str, a: int, b: int) -> Number:
    """Python's answer for two bare integers, as a float if no integer type holds it."""
    try:
        if op in ("pow", "shift_left") and b > 1024 and abs(a) > (op == "pow"):
            raise OverflowError
        exact: int | float = _GROWING[op](a, b)
        return exact if -(2**63) <= exact < 2**64 else float(exact)
    except (ArithmeticError, ValueError):
        raise NodeError(f"{op}({a}, {b}) gives no number that a buffer can hold.") from None


def _call(text: str, op: str, operands: list[Any]) -> Operand:
    # `a > 0 & b < 1` and `a ^ 2` would run, on the floats' truth, and not mean what they seem to.
    sign, advice = _BITWISE.get(op, (None, ""))
    if sign and sign in text and any(term(operand).dtype.kind in "fc" for operand in operands):
        raise NodeError(f"{sign} takes integers or booleans, not floats. {advice}")
    # There are no bare complex numbers.
    if op != "complex" and all(map(is_bare, operands)):
        number: Operand = from_parameter(partial(_on_numbers, op), *operands)
        return number
    return watch_overflow(op, operands, apply(op, *operands))


def _on_numbers(op: str, *numbers: Any) -> Operand:
    # In NumPy's int64, 10 ** 20 would wrap around.
    if op in _GROWING and [type(number) for number in numbers] == [int, int]:
        return _exactly(op, *numbers)
    return folded(op, numbers)


def _outside(cval: Number, dtype: np.dtype[Any]) -> Array | Number:
    return admit(cval, dtype) if _holds(dtype, cval) else cval


def _evaluated(text: str, inputs: Inputs, mode: Edge | None, cval: Number | Buffer) -> Term:
    arrays = [value for value in inputs.values() if not isinstance(value, Number)]
    shape = common_shape(*(array.shape for array in arrays))
    form = Form(shape, INT32, any(array.channels for array in arrays))
    values = _known(position(shape), form) | {n: watchable(v) for n, v in inputs.items()}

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
        check_across(values[part.name], [axis for axis, offset in moves if offset])
        outside = (
            single("cval", cval) if is_wired(cval) else from_parameter(_outside, cval, whole.dtype)
        )
        return shifted(whole, part.offsets, mode, outside)

    return term(fold(parse(text), name, partial(_call, text)))


def _padding(params: Mapping[str, Any], inputs: Mapping[str, Operand], padded: Any) -> Any:
    sizes = {"n", "width", "height", "depth"} - inputs.keys()
    return (
        rowwise(params, inputs, padded)
        if sizes.isdisjoint(free_names(parse(params["expression"])))
        else None
    )


@node(
    ports=_ports,
    reference=reference,
    examples=[{"expression": "where(a > 0, sqrt(a), a % 3)"}],
    padding=_padding,
)
def expression(inputs: Inputs, expression: Code = "a + b") -> Term:
    """A formula over each element, with one input for each free name.

    Args:
        expression: Python's syntax over the operations of `math`, such as
            `where(a > t, sqrt(a), b % 3)`. `and`, `or`, `not`, `if` and chained comparisons work
            on each element. `index`, `n`, `width`, `height`, `depth`, `pi`, `nan` and `inf` are
            known unless wired.
    """
    return _evaluated(expression, inputs, None, 0)


@node(ports=_ports, reference=reference, examples=[{"expression": "u[1] - u[-2]", "mode": "wrap"}])
def stencil(
    inputs: Inputs,
    expression: Code = "(u[-1, 0] + u[1, 0] + u[0, -1] + u[0, 1]) / 4",
    mode: Edge = "reflect",
    cval: int | float | Buffer = 0,
) -> Term:
    """A formula that also reads each element's neighbours.

    Args:
        expression: As for `expression`, and `u[-1, 0]` is `u` one row up. Neighbours lie along
            1 to 3 leading axes, once the inputs are broadcast to one shape.
        mode: What lies beyond the edges, as in `scipy.ndimage`.
        cval: The value there, for the mode constant.
    """
    return _evaluated(expression, inputs, mode, cval)
