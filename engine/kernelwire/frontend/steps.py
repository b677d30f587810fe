"""Recording a step. The node's own function says what shapes and types it gives."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..dtypes import FLOAT64, Array, DType, Shape, admit, promote
from ..errors import DeviceError, KernelwireError
from ..graph import VERSION, Document, from_dict
from ..graph.document import INPUTS
from ..ir.buffer import Buffer, Form, Storage, constant, promised
from ..ir.terms import apply
from ..runtime.session import node_session
from ..trace.bodies import NESTING, resolve_deeply
from ..trace.forms import promised_outputs
from .building import Builder
from .values import (
    NEW_NODE_STEPS,
    OPERATION,
    PendingNode,
    TracingError,
    Value,
    ancestry,
    mapped,
    refusal,
    tracing,
)

# A constant of more values stays an array in the document, until that is saved.
LONGEST_LIST = 256
# The nodes that change no value.
MOVING = {"slice", "reshape", "transpose", "roll", "gather", "compact", "stack", "concatenate"}
_ARRAYS = (Value, Buffer, np.ndarray)
_FORM_FIELDS = [field.name for field in fields(Buffer) if field.name != "storage"]


@contextmanager
def at_line(line: str) -> Iterator[None]:
    try:
        yield
    except (DeviceError, TracingError):
        raise
    except KernelwireError as error:
        error.node = line
        raise error from None


def new_step(type: str, inputs: Mapping[str, Any], params: Mapping[str, Any]) -> PendingNode:
    state = tracing()
    state.spend(1)
    step = PendingNode(type, dict(inputs), dict(params), state.line(), state.loops[-1])
    if any(source.step.loop not in state.loops for source in step.sources):
        raise refusal("this array was made inside a `repeat`. Return it as a part of the state.")
    return step


def document_of(data: Mapping[str, Any]) -> Document:
    return from_dict(data, Path.cwd())


def stand_in(buffer: Buffer) -> Buffer:
    """The same but for its values, which it has not."""
    return replace(buffer, storage=Storage(buffer.storage.nbytes))


def outputs(
    type: str, inputs: Mapping[str, Any], params: Mapping[str, Any], dispatch: Any = None
) -> dict[str, Value]:
    """Record a node, and give its outputs by port."""
    step = new_step(type, inputs, params)
    step.dispatch = dispatch
    state = tracing()
    # A loop of Python's records the same nodes again and again.
    kind = repr(mapped([type, step.inputs, step.params, dispatch], _ARRAYS, _as_seen))
    with at_line(step.line):
        if kind not in state.forms:
            state.spend(NEW_NODE_STEPS - 1)
            state.forms[kind] = _promised(step)
        ports, forms = state.forms[kind]
        varies = forms is None or any(source.varies for source in step.sources)
        if forms is None:
            forms = run_to(step, ports)
    if not ports:
        state.effects.append(step)
    # A body's outputs are in no order of their own, so their wires name them.
    first = ports[0] if ports and type not in NESTING else None
    return {
        port: Value(step, form, None if port == first else port, varies and form.ndim > 0)
        for port, form in forms.items()
    }


def _as_seen(x: Value | Buffer | Array) -> object:
    """All that a node can see of an argument while it is traced."""
    if isinstance(x, np.ndarray):
        return x.dtype, x.shape, hash(x.tobytes())
    form = x.form if isinstance(x, Value) else x
    has_values = form is x or form.storage.data is not None
    return [getattr(form, name) for name in _FORM_FIELDS], has_values and form.storage.serial


def _promised(step: PendingNode) -> tuple[list[str], dict[str, Buffer] | None]:
    """A step's ports, and their forms unless the data decide them."""
    ids = {source: f"source {number}" for number, source in enumerate(step.sources)}
    nodes: dict[str, Any] = {id: {"type": "input"} for id in ids.values()}
    nodes["node"] = {
        "type": step.type,
        "inputs": mapped(step.inputs, Value, ids.__getitem__),
        "params": mapped(step.params, Value, lambda source: {"from": ids[source]}),
        "dispatch": mapped(step.dispatch, Value, ids.__getitem__),
    }
    graph = resolve_deeply(document_of({"kernelwire": VERSION, "nodes": nodes})).resolved
    graph.check()
    forms = promised_outputs(graph, "node", {id: source.form for source, id in ids.items()})
    return list(graph.nodes["node"].output_names), forms


def run_to(step: PendingNode, ports: list[str]) -> dict[str, Buffer]:
    """Run all that leads to a step on the example's data, for the shapes that it gives."""
    state = tracing()
    builder = Builder(state.fixed, unrolled=True, given=state.computed)
    steps = ancestry([step], lambda part: part not in state.computed)
    state.spend(len(steps))
    builder.write([part for part in steps if part.type in INPUTS], {}, [step])
    given = {name: example for name, example in state.examples.items() if name in builder.nodes}
    given = {name: x for name, x in given.items() if builder.nodes[name]["type"] in INPUTS}
    given |= {id: state.computed[x.step][x.port] for id, x in builder.captured.items()}
    session = node_session(document_of(builder.data), builder.ids[step], ports)
    result = session.run(given, download=False, write=False)
    made = {port: result[port] for port in ports if port in result}
    if step.type not in INPUTS:
        # A wire from the first port need not name it.
        first = [(None, made[port]) for port in ports[:1] if port in made]
        state.computed = {step: dict([*first, *made.items()])}
    return {port: stand_in(buffer) for port, buffer in made.items()}


def node(type: str, inputs: Mapping[str, Any], **params: Any) -> Value:
    """Record a node, and give its first output. Inputs and parameters of None are left out."""
    inputs, params = ({k: v for k, v in part.items() if v is not None} for part in (inputs, params))
    value = next(iter(outputs(type, inputs, params).values()))
    if type in MOVING:
        moved = [inputs["x"]] if "x" in inputs else inputs.values()
        types = {type_of(x) if isinstance(x, Value) else value.dtype for x in moved}
        value.narrow = types.pop() if len(types) == 1 and value.dtype not in types else None
    return value


def shared(type: str, x: Value, others: Mapping[str, Value] | None = None, **params: Any) -> Value:
    """As `node`, but once for each input and parameters."""
    state = tracing()
    key = (
        state.loops[-1],
        type,
        x,
        repr(mapped([others, params], Value, lambda v: (v.step.serial, v.port))),
    )
    if key not in state.shared:
        state.shared[key] = node(type, {"x": x, **(others or {})}, **params)
    value: Value = state.shared[key]
    return value


def operation(op: str, *operands: Any) -> Value:
    """One operation of the `math` node, on values and bare numbers."""
    tests = int(op == "where")
    operands = (*operands[:tests], *_adapted(op, operands[tests:]))
    step = new_step(OPERATION, dict(zip("abc", operands, strict=False)), {"op": op})
    with at_line(step.line):
        form = promised(apply(op, *mapped(operands, Value, lambda value: value.form)))
    return Value(step, form, varies=any(source.varies for source in step.sources))


def _adapted(op: str, operands: tuple[Any, ...]) -> list[Any]:
    """A slider has a type of its own, but must meet the others as a Python number would."""

    def is_slider(operand: Any) -> bool:
        return isinstance(operand, Value) and operand.known is not None and not operand.ndim

    types = [x.dtype for x in operands if isinstance(x, Value) and not is_slider(x)]
    if not types or not any(map(is_slider, operands)):
        return list(operands)
    dtype, adapted = promote(*types), []
    for x in operands:
        if is_slider(x) and dtype == FLOAT64 and x.dtype.kind == "f":
            tracing().fixed |= x.sliders
            x = float(x.known)
        elif is_slider(x) and dtype.kind == "u" and x.dtype.kind == "i":
            is_exact = apply(op, *[0] * (len(operands) + (op == "where"))).dtype.kind == "b"
            x = x if is_exact or op == "divide" else cast(x, dtype)
        adapted.append(x)
    return adapted


def type_of(x: Value) -> DType:
    """Its type, or the narrow one that it was widened from."""
    if x.narrow is not None:
        return x.narrow
    return x.form.tag if isinstance(x.form.tag, np.dtype) else x.dtype


def narrowed(x: Value) -> Value:
    return x if x.narrow is None else shared("cast", x, dtype=x.narrow.name)


def cast(x: Any, dtype: Any) -> Value:
    dtype = np.dtype(np.complex64 if np.dtype(dtype).kind == "c" else dtype)
    if not isinstance(x, Value):
        return node("cast", {"x": x}, dtype=dtype.name)
    return x if type_of(x) == dtype else shared("cast", x, dtype=dtype.name)


def size_of(x: Value, axis: int | None = None) -> Value:
    """The length of an axis, or the whole shape, of whatever array the graph is given."""
    size = shared("shape", x, axis=None if axis is None else axis % x.ndim)
    size.varies = False
    return size


def constant_value(array: Any) -> Value:
    """An array of the host's, written in the graph."""
    with at_line(tracing().line()):
        values = np.array(admit(array))
    if values.dtype.kind == "c":
        return operation("complex", constant_value(values.real), constant_value(values.imag))
    name = values.dtype.name
    if values.size > 1 and values.tobytes() == values.flat[0].tobytes() * values.size:
        return node("fill", {}, shape=list(values.shape), value=values.flat[0].item(), dtype=name)
    if not values.size:
        return node("fill", {}, shape=list(values.shape), dtype=name)
    written = values.tolist() if values.size <= LONGEST_LIST else values
    return Value(new_step("constant", {}, {"value": written, "dtype": name}), constant(values))


def formless(shape: Shape, dtype: DType) -> Buffer:
    return promised(Form(shape, dtype))
