"""`KernelSpec`, and the node and the shader that it becomes.

A spec has no generator of its own. Its node records the terms and algorithms that the built-in
nodes use, and `glsl` traces that node with no device, against the least limits of OpenGL 4.3.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from hashlib import blake2b
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from ..dtypes import FLOAT32, INT32, Number, Shape
from ..errors import NodeError
from ..glsl import spirv
from ..ir.buffer import Buffer, Form, promised
from ..ir.dispatch import Dispatch, Local
from ..ir.limits import Limits
from ..ir.ops import Launch
from ..ir.terms import Edge, Operand
from ..kernel.coverage import has_setting
from ..kernel.expression import reach_of
from ..kernel.node import node
from ..kernel.signature import Param, Port
from ..kernel.trace import Trace, current
from . import rules, templates
from .binding import Binding, check_fields

Template = Literal[
    "elementwise", "stencil", "geometry_emit", "reduction", "scan", "bitonic_sort", "convolve2d"
]
# What every OpenGL 4.3 device can run.
PORTABLE = Limits(buffer_bytes=2**31)


@dataclass(frozen=True, eq=False)
class KernelSpec:
    """A kernel made from a template, by the generator and algorithms of the built-in nodes.

    Args:
        template: What kind of kernel it is.
        operation: The name of an operation, or for elementwise and stencil also an expression.
        bindings: The buffers and images, in order. By default, buffers that suit the operation.
        body: GLSL statements, in place of an operation.
        constants: Numbers by name. They are uniforms, and parameters of the node.
        local: The workgroup size of the main launch. By default the engine chooses.
        per_thread: Elements that each thread of that launch takes.
        mode: What a stencil or a convolution finds beyond the edges.
        cval: The value there, for the mode constant.
        identity: The value that changes nothing, for the body of a reduction or a scan.
        exclusive: Whether a scan leaves each element out of its own result.
    """

    template: Template
    operation: str | None = None
    _: KW_ONLY
    bindings: Sequence[Binding] = ()
    body: str | None = None
    constants: Mapping[str, Number] = field(default_factory=dict)
    local: int | Sequence[int] | None = None
    per_thread: Annotated[int, Field(ge=1, le=2**20)] | None = None
    mode: Edge | None = None
    cval: float | None = None
    identity: Number | None = None
    exclusive: bool = False

    def __post_init__(self) -> None:
        check_fields(self)
        Param("local", Local | None).validate(self.local)
        if not self.bindings:
            object.__setattr__(self, "bindings", rules.plain_bindings(self))
        rules.check(self)

    @property
    def inputs(self) -> list[Binding]:
        return [binding for binding in self.bindings if binding.reads]

    @property
    def outputs(self) -> list[Binding]:
        return [binding for binding in self.bindings if binding.writes]

    def node(self, name: str | None = None) -> Callable[..., Any]:
        """Make it a node type, named like "pack.name". The result goes to `run_node` or `add`.

        The bindings are its ports and the constants its parameters.
        """

        def function(**arguments: Operand) -> dict[str, Buffer]:
            return self._record(arguments)

        parameter, kind = inspect.Parameter, inspect.Parameter.KEYWORD_ONLY
        ports = [parameter(binding.name, kind, annotation=Operand) for binding in self.inputs]
        params = [
            parameter(label, kind, default=value, annotation=type(value) | Buffer)
            for label, value in self.constants.items()
        ]
        function.__signature__ = inspect.Signature(ports + params)  # type: ignore[attr-defined]
        function.__annotations__ = {one.name: one.annotation for one in ports + params}
        function.__doc__ = f"A kernel from the template {self.template}."
        name = name or f"{self.template}_{blake2b(repr(self).encode(), digest_size=4).hexdigest()}"
        name = name if "." in name else f"spec.{name}"
        outputs = [Port(binding.name) for binding in self.outputs]
        is_formula = self.template in ("elementwise", "stencil") and self.body is None
        reach = self._reach if is_formula else None
        return node(name, outputs=outputs, family=name.partition(".")[0], reach=reach)(function)

    def glsl(self, shape: Shape | None = None) -> str:
        """The shader of the main launch, for inputs of this shape. It needs no device.

        An input with no `dtype` counts as float32.
        """
        planar = self.template == "convolve2d" or any(binding.image for binding in self.bindings)
        axes = 2 if planar else 3 if self.template == "stencil" else 1
        shape = {1: (1023,), 2: (63, 63), 3: (15, 15, 15)}[axes] if shape is None else shape
        shape = Param("shape", tuple[NonNegativeInt, ...]).validate(shape)
        arguments: dict[str, Operand] = dict(self.constants)
        for number, binding in enumerate(self.inputs):
            own = (3, 3) if self.template == "convolve2d" and number else shape
            counts = self.template == "geometry_emit" and binding.name == templates.COUNTS
            dtype = binding.type_for(INT32 if counts else FLOAT32)
            arguments[binding.name] = promised(
                Form(own + binding.vector, dtype, bool(binding.vector))
            )
        # Only an emit reads anything back: the number of its records.
        trace = Trace(PORTABLE, lambda _: np.array(shape[0] if shape else 1), lambda _: None)
        with trace.entered(trace.frame):
            self._record(arguments)
        launches = [op for op in trace.ops if isinstance(op, Launch)]
        main = next(launch for launch in launches if launch.geometry.main)
        return main.kernel.build(main, PORTABLE).text

    def spirv(self, shape: Shape | None = None) -> bytes:
        """`glsl` as a SPIR-V binary for OpenGL."""
        return spirv.compile(self.glsl(shape))

    def spirv_asm(self, shape: Shape | None = None) -> str:
        """`spirv` as assembly text."""
        return spirv.disassemble(self.spirv(shape))

    @property
    def dispatch(self) -> Dispatch:
        return Dispatch.model_validate({"local": self.local, "per_thread": self.per_thread})

    def _reach(self, params: object, inputs: Mapping[str, object], tiled: object) -> dict[int, int]:
        if self.mode == "wrap":
            raise NodeError("a spec with the mode wrap reads the far side of the array")
        return reach_of(templates.expression_of(self), {**inputs, **self.constants})

    def _record(self, arguments: Mapping[str, Operand]) -> dict[str, Buffer]:
        trace = current()
        # A setting on the node comes before the spec's own.
        frame = trace.frame if has_setting() else replace(trace.frame, dispatch=self.dispatch)
        with trace.entered(frame):
            inputs = {one.name: one.fitted(arguments[one.name]) for one in self.inputs}
            constants = {name: arguments[name] for name in self.constants}
            return templates.RECORDERS[self.template](self, inputs, constants)
