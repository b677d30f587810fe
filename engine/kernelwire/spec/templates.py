"""What each template of a spec records: the same terms and algorithms as the built-in nodes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from ..algorithms.emit import expand_rows
from ..algorithms.gather import gather_rows, take_rows
from ..algorithms.reduce import reduce
from ..algorithms.scan import scan
from ..algorithms.sort import sort
from ..algorithms.statistics import statistic
from ..dtypes import BOOL, FLOAT32, GLSL_TYPES, INT32, describe, from_json
from ..errors import NodeError
from ..glsl import templates
from ..glsl.expression import Call, Name, Tree, parse
from ..ir.buffer import Buffer
from ..ir.elementwise import take
from ..ir.reduction import Combiner
from ..ir.terms import Operand, Term, formula, reshaped, term
from ..kernel.evaluate import evaluate
from ..kernel.expression import evaluate_tree
from ..kernel.node import node_type
from .binding import Binding
from .body import Constants, WeightedSum, launch_body, written_out

if TYPE_CHECKING:
    from .spec import KernelSpec

Terms: TypeAlias = dict[str, Term]
Values: TypeAlias = Mapping[str, Operand]
Buffers: TypeAlias = dict[str, Buffer]

COUNTS = "counts"


def expression_of(spec: "KernelSpec") -> Tree:
    """The operation as a tree. A bare name takes the inputs, and then the constants, in order."""
    text = (spec.operation or "").strip()
    names = [*(binding.name for binding in spec.inputs), *spec.constants]
    if text.isidentifier() and text not in names:
        return Call(text, tuple(map(Name, names)))
    return parse(text)


def _given(spec: "KernelSpec", results: list[Operand]) -> Buffers:
    """The results, as far as there are outputs for them."""
    pairs = zip(spec.outputs, results, strict=False)
    return {binding.name: evaluate(binding.converted(result)) for binding, result in pairs}


def _pointwise(spec: "KernelSpec", inputs: Terms, constants: Values) -> Buffers:
    """Elementwise and stencil."""
    declared = Constants(spec.constants, constants)
    if spec.body is not None:
        return launch_body(spec, spec.bindings, inputs, declared, spec.body)
    if any(one.image or one.vector or one.direction == "both" for one in spec.bindings):
        bindings, body = written_out(spec, expression_of(spec), inputs, constants, declared)
        return launch_body(spec, bindings, inputs, declared, body)
    (output,) = spec.outputs
    values, mode = {**inputs, **constants}, spec.mode or "reflect"
    result = output.converted(
        evaluate_tree(expression_of(spec), spec.operation or "", values, mode, spec.cval or 0)
    )
    return {output.name: _launched(result)}


def _launched(value: Term) -> Buffer:
    """The value by a main launch, even if that only copies."""
    return evaluate(formula("{0}", value.dtype, value), main=True)


def _operation(spec: "KernelSpec", x: Term, constants: Values) -> Combiner:
    if spec.body is None or spec.identity is None:
        name: Any = spec.operation or "sum"
        return Combiner(name)
    declared = Constants(spec.constants, constants)
    body = templates.render(
        "spec/combine.glsl", kind=GLSL_TYPES[x.dtype], constants=declared.variables, body=spec.body
    )
    neutral = from_json(spec.identity, x.dtype).item()
    return Combiner("custom", body=body, neutral=neutral, uniforms=declared.arguments)


def _reduction(spec: "KernelSpec", inputs: Terms, constants: Values) -> Buffers:
    (x,) = inputs.values()
    if spec.body is not None:
        return _given(spec, [*reduce(x, _operation(spec, x, constants), main=True)])
    op: Any = {None: "sum", "max_index": "argmax"}.get(spec.operation, spec.operation)
    return _given(spec, [*statistic(x, op, main=True)])


def _scan(spec: "KernelSpec", inputs: Terms, constants: Values) -> Buffers:
    (x,) = inputs.values()
    x = term(x, INT32) if x.dtype == BOOL else x
    return _given(spec, [scan(x, _operation(spec, x, constants), None, spec.exclusive, main=True)])


def _rows(inputs: Terms) -> int:
    """The length that all inputs have."""
    first = next(iter(inputs.items()))
    for name, value in inputs.items():
        if not value.shape or value.shape[:1] != first[1].shape[:1]:
            raise NodeError(
                f"each input holds one row for each record, and {name} is {describe(value.shape)}"
                + (f" where {first[0]} is {describe(first[1].shape)}." if name != first[0] else ".")
            )
    return first[1].shape[0]


def _bitonic_sort(spec: "KernelSpec", inputs: Terms, constants: Values) -> Buffers:
    rows, first = _rows(inputs), next(iter(inputs.values()))
    key: Buffer | Term = first
    if spec.body is not None:
        # Longer rows only go with the keys.
        seen = [one for one in spec.inputs if inputs[one.name].shape == (rows, *one.vector)]
        readers = [replace(binding, direction="input") for binding in seen or spec.inputs[:1]]
        given = {binding.name: inputs[binding.name] for binding in readers}
        bindings = [*readers, Binding("key", "output")]
        declared = Constants(spec.constants, constants)
        key = launch_body(spec, bindings, given, declared, spec.body, main=False)["key"]
    if key.shape != (rows,):
        raise NodeError(f"the keys are one row of numbers, not {key.describe()}.")
    _, order = sort(key, spec.operation == "descending", "bitonic", main=True)
    assert order
    return _given(spec, [*(gather_rows(value, order) for value in inputs.values()), order])


def _geometry_emit(spec: "KernelSpec", inputs: Terms, constants: Values) -> Buffers:
    records = {name: value for name, value in inputs.items() if name != COUNTS}
    source, copy = expand_rows({**constants, **inputs}[COUNTS], _rows(records or inputs))
    if spec.body is None:
        return {
            output.name: gather_rows(
                output.converted(value), source, main=output is spec.outputs[0]
            )
            for output, value in zip(spec.outputs, records.values(), strict=False)
        }
    copies = {name: take_rows(value, source) for name, value in records.items()}
    if COUNTS in inputs:
        copies[COUNTS] = take(inputs[COUNTS], source)
    bindings = [*spec.bindings, Binding("source"), Binding("copy")]
    copies |= {"source": term(source), "copy": copy}
    # Rows broadcast from their first axis: `copy` is one number for a whole row.
    axes = {one.name: copies[one.name].ndim - len(one.vector) for one in bindings if one.reads}
    for name, own in axes.items():
        shape, ones = copies[name].shape, (1,) * (max(axes.values()) - own)
        copies[name] = reshaped(copies[name], shape[:1] + ones + shape[1:], copies[name].channels)
    return launch_body(spec, bindings, copies, Constants(spec.constants, constants), spec.body)


def _convolve2d(spec: "KernelSpec", inputs: Terms, constants: Values) -> Buffers:
    (picture, weights), (x, taps) = spec.inputs, inputs.values()
    if taps.ndim != 2 or not taps.size or x.ndim < 2 + len(picture.vector):
        raise NodeError(
            f"the picture and the weights need two axes, and are {x.describe()} and "
            f"{taps.describe()}."
        )
    declared, flip = Constants(spec.constants, constants), spec.operation != "correlate"
    bindings = [binding for binding in spec.bindings if binding is not weights]
    (output, *_), body = spec.outputs, spec.body
    if body is None and output.components != picture.components:
        raise NodeError(f"{output.name} needs the components of {picture.name}, or write a body.")
    if picture.image:
        window = WeightedSum(picture.name, term(taps, FLOAT32), flip)
        return launch_body(spec, bindings, {picture.name: x}, declared, body, window=window)
    convolve = node_type("convolve").function
    total = convolve(x, evaluate(taps), spec.mode or "reflect", spec.cval or 0, flip)
    if body is None and not output.image:
        return _given(spec, [total])
    bindings.append(Binding("sum", components=picture.components))
    given = {picture.name: x, "sum": term(total)}
    return launch_body(spec, bindings, given, declared, body, main=False)


RECORDERS: dict[str, Callable[["KernelSpec", Terms, Values], Buffers]] = {
    "elementwise": _pointwise,
    "stencil": _pointwise,
    "geometry_emit": _geometry_emit,
    "reduction": _reduction,
    "scan": _scan,
    "bitonic_sort": _bitonic_sort,
    "convolve2d": _convolve2d,
}
