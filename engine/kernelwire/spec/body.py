"""A spec's body, run once for each element: shaders/spec/body.comp and its arguments.

The template wraps the body in a function whose arguments are the bindings' values. An expression
over images, vectors or a binding that is both read and written cannot be a plain term, so it is
evaluated one component at a time and written out as such a body.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..codegen.terms import Body, Position, Surroundings
from ..codegen.uniforms import Uniforms
from ..dtypes import (
    BOOL,
    FLOAT32,
    GLSL_QUADS,
    GLSL_TYPES,
    INT32,
    Array,
    DType,
    Number,
    describe,
    from_json,
)
from ..errors import NodeError
from ..glsl.expression import Name, Tree, fold, walk
from ..ir.buffer import Buffer, Form
from ..ir.elementwise import single
from ..ir.terms import Apply, Operand, Term, apply, broadcast, common_shape, is_bare, strides, term
from ..ir.variables import Variable
from ..kernel.coverage import cover, govern
from ..kernel.evaluate import evaluate
from ..kernel.expression import beyond_edge, known_values, operate
from ..kernel.kernel import Fused, Image, Kernel, New, Update
from ..kernel.trace import limits
from .binding import Binding

if TYPE_CHECKING:
    from .spec import KernelSpec

BODY = Kernel("spec/body.comp")

# A guess at how many neighbours a stencil's body reads, so that costly work is not fused into it.
NEIGHBOURS = 9


def body_type(dtype: DType, components: int = 1) -> str:
    """The type that a body sees. There, a bool is a bool."""
    if components == 1:
        return "bool" if dtype == BOOL else GLSL_TYPES[dtype]
    return f"{'bvec' if dtype == BOOL else GLSL_QUADS[dtype][:-1]}{components}"


@dataclass(frozen=True)
class BodyVariable:
    """A binding as the template needs it. `stored` is the type of a component in memory."""

    binding: Binding
    type: str
    stored: str
    in_place: bool


@dataclass(frozen=True)
class WeightedSum:
    """The weights with which the body's `sum` is made from the input of this name."""

    name: str
    weights: Term
    flip: bool


class Constants(Uniforms):
    """The body's constants as (type, name, GLSL), and the launch's arguments for them.

    It also stands in for the uniforms of an operation that is being written out.
    """

    def __init__(self, defaults: Mapping[str, Number], values: Mapping[str, Operand]) -> None:
        super().__init__()
        self.variables: list[tuple[str, str, str]] = []
        self.arguments: dict[str, Any] = {}
        self.types = {name: from_json(default).dtype for name, default in defaults.items()}
        self.code: dict[str, str] = {}
        for name, dtype in self.types.items():
            value, uniform = single(name, values[name], dtype), f"{name}_constant"
            wired = isinstance(values[name], Buffer)
            self.arguments[uniform] = Fused(value) if wired else np.array(values[name], dtype)
            self.code[name] = f"load_{uniform}(0)" if wired else uniform
            self.variables.append((body_type(dtype), name, self.code[name]))

    def constant(self, value: Array | Variable) -> str:
        name = f"kw_number{len(self.arguments)}"
        self.arguments[name] = value
        return name

    def size(self, value: int) -> str:
        return self.constant(np.array(value, INT32))


def written_out(
    spec: "KernelSpec",
    tree: Tree,
    inputs: Mapping[str, Term],
    values: Mapping[str, Operand],
    constants: Constants,
) -> tuple[list[Binding], str]:
    """The statements for an operation, one component after another, and the bindings for them."""
    (output,) = spec.outputs
    vectors = {binding.name for binding in spec.inputs if binding.vector}
    body = Body(Surroundings(constants, lambda *_: None, {}, False), {})
    form, _ = _broadcast(spec.bindings, inputs)
    for part in walk(tree):
        if isinstance(part, Name) and len(part.offsets or ()) > form.ndim:
            raise NodeError(f"{part.name}{list(part.offsets or ())} has more axes than the inputs.")

    def leaf(code: str, dtype: DType) -> Term:
        return Apply((), dtype, False, "glsl", (), f"{GLSL_TYPES[dtype]}({code})")

    numbers = known_values(leaf("index", INT32), form) | {
        name: value if is_bare(value) else leaf(constants.code[name], constants.types[name])
        for name, value in values.items()
    }

    def name(part: Name, lane: str) -> Any:
        if part.name not in inputs:
            return numbers[part.name]
        offsets = ", ".join(map(str, part.offsets or ()))
        code = f"{part.name}_at({offsets})" if offsets else f"{part.name}_value"
        value = leaf(code + lane if part.name in vectors else code, inputs[part.name].dtype)
        if not offsets or not spec.cval:
            return value
        outside = leaf(f"kw_is_outside(ivec3{(*(part.offsets or ()), 0, 0)[:3]})", BOOL)
        return apply("where", outside, beyond_edge(spec.cval, value.dtype), value)

    call = partial(operate, spec.operation or "", checked=False)
    lanes = [f".{lane}" for lane in "xyzw"[: output.components]] if output.vector else [""]
    results = [term(fold(tree, partial(name, lane=lane), call)) for lane in lanes]
    dtype = output.type_for(inputs.get(output.name, results[0]).dtype)
    names = ", ".join(body.value(term(result, dtype), Position("index")) for result in results)
    last = f"{output.name}_value = {body_type(dtype, output.components)}({names});"
    typed = replace(output, dtype=dtype.name)  # type: ignore[arg-type]
    return [typed if one is output else one for one in spec.bindings], "\n    ".join(
        [*body.lines, last]
    )


def launch_body(
    spec: "KernelSpec",
    bindings: Sequence[Binding],
    inputs: Mapping[str, Term],
    constants: Constants,
    body: str | None,
    *,
    window: WeightedSum | None = None,
    main: bool = True,
) -> dict[str, Buffer]:
    """Run the body over the inputs, which broadcast. Without one, the output is the `sum`."""
    form, inputs = _broadcast(bindings, inputs)
    neighbours = spec.template == "stencil" or window is not None
    natural = FLOAT32 if spec.template == "convolve2d" else next(iter(inputs.values())).dtype
    variables, arguments = [], dict(constants.arguments)
    for binding in bindings:
        name = binding.name
        dtype = inputs[name].dtype if binding.reads else binding.type_for(natural)
        # Neighbours must be read as they were before the launch.
        in_place = binding.direction == "both" and not neighbours
        variables.append(
            BodyVariable(binding, body_type(dtype, binding.components), GLSL_TYPES[dtype], in_place)
        )
        own: dict[str, Any] = {}
        if in_place:
            own["both"] = Update(evaluate(inputs[name]))
        elif binding.reads:
            reuse = NEIGHBOURS if neighbours else 1
            own["in"] = evaluate(inputs[name]) if binding.image else Fused(inputs[name], reuse)
        if binding.writes and not in_place:
            channels = bool(binding.vector) or form.channels
            own["out"] = New(Form(form.shape + binding.vector, dtype, channels), not binding.image)
        for role, value in own.items():
            arguments[f"{name}_{role}"] = Image(value, binding.image) if binding.image else value
    work = window.weights.size if window else 1
    if work > (limits().loop_budget or 2**31) // 4:
        raise NodeError(f"{work:,} weights are too many for an image here. Bind it as a buffer.")
    if window:
        arguments |= {
            "kw_weights": Fused(window.weights, form.size),
            "kw_window": window.weights.shape,
        }
    planar = any(binding.image for binding in bindings)
    geometry = cover(form.grid, (16, 16)) if planar else cover(form.size)
    outputs = BODY.using(
        variables=tuple(variables),
        constants=tuple(constants.variables) if spec.body is not None else (),
        body=body,
        suffix="" if spec.body is not None else "_value",
        mode=(spec.mode or "reflect") if neighbours else None,
        summed=window and (window.name, window.flip),
    )(
        govern(form, geometry, work=work) if main else geometry,
        kw_sizes=(*form.shape, 1, 1, 1)[:3],
        kw_steps=(*(max(step, 1) for step in strides(form.shape)), 1, 1, 1)[:3],
        kw_outside=float(spec.cval or 0),
        **arguments,
    )
    return dict(zip((one.name for one in bindings if one.writes), outputs, strict=True))


def _broadcast(
    bindings: Sequence[Binding], inputs: Mapping[str, Term]
) -> tuple[Form, dict[str, Term]]:
    """The elements that the body visits, and each input with a value or a vector for each."""
    vectors = {binding.name: binding.vector for binding in bindings if binding.reads}
    shape = common_shape(*(x.shape[: x.ndim - len(vectors[name])] for name, x in inputs.items()))
    if len(shape) != 2 and any(binding.image for binding in bindings):
        raise NodeError(f"an image has two axes, and the inputs are {describe(shape)}.")
    channels = any(x.channels and not vectors[name] for name, x in inputs.items())
    whole = {name: broadcast(x, shape + vectors[name]) for name, x in inputs.items()}
    return Form(shape, INT32, channels and len(shape) > 2), whole
