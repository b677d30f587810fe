"""`Kernel`: a shader template that a node launches, and the kinds of argument that it takes.

Calling a kernel runs nothing. It adds a `Launch` to the trace, and gives buffers that are promises.
The class of each argument says how the shader may touch it, from which the generator writes its
declaration and the plan its barriers.
"""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..codegen.generator import generate
from ..dtypes import UINT32
from ..errors import NodeError
from ..glsl import templates
from ..ir.alarms import Judge
from ..ir.buffer import Buffer, Form, Shaped, constant, labelled, labels
from ..ir.dispatch import Geometry
from ..ir.limits import Limits
from ..ir.ops import Change, Check, Clear, Launch, ShaderBuilder, Store
from ..ir.shader import Shader
from ..ir.sizes import MOST_NUMBERED
from ..ir.terms import Load, Operand, Patched, term
from ..ir.uses import StorageUse, merged, uses_and_cost
from .trace import allocate, current


@dataclass(frozen=True)
class Fused:
    """An input read through `load_NAME(i)`, or `load4_NAME(i)` where i is a multiple of 4.

    The work that makes it may move into those functions. `reuse` says how many times the kernel
    loads each element, so that costly work is not repeated.
    """

    value: Operand
    reuse: float = 1


@dataclass(frozen=True)
class New:
    """An output, `NAME[]`, whose memory starts undefined.

    With `fused` it is written through `store_NAME(i, value)` or `store4_NAME(i, values)`, once
    for every element, and the elementwise work that follows may move into those functions. Without
    `loads`, only work that reads no other buffer does: NVIDIA never moves a load above a store, so
    a thread that stores many values would wait for each load in turn.
    """

    form: Shaped
    fused: bool = False
    loads: bool = True


@dataclass(frozen=True)
class Update:
    """An output, `NAME[]`, that starts as a copy of `buffer`.

    `coherent` is for values that other workgroups read during the launch.
    """

    buffer: Buffer
    coherent: bool = False


@dataclass(frozen=True)
class Scratch:
    """`words` coherent uints, `NAME[]`, through which the groups of one launch talk.

    They are zeros before the first run, and after that what the run before left. A kernel that puts
    its counters back to zero so needs no launch to clear them.
    """

    words: int


@dataclass(frozen=True)
class Status:
    """`words` zeroed uints, `NAME[]`, that `judge` sees after the run. In a loop they add up.

    The judge is an `Alarm` or several, or a function that raises a NodeError or returns warnings.
    A launch with a status is never dropped.
    """

    words: int
    judge: Judge


@dataclass(frozen=True)
class Image:
    """A buffer, a `New` or an `Update` that the shader sees as the 2-D image `NAME`.

    Its shape is height × width, and then the channels of the GLSL `format` if it has several.
    """

    argument: Buffer | New | Update
    format: str


def record(kernel: ShaderBuilder, geometry: Geometry, /, **arguments: Any) -> tuple[Buffer, ...]:
    """Record a launch, and give its `New` and `Update` outputs in the order of the arguments.

    A bare buffer is read as `NAME[]`, or four at a time as `NAME4[]`; a table is its uints. Any
    other value is a uniform.
    """
    trace = current()
    node = trace.frame.id
    launch = Launch(node, kernel, geometry, pinned=not trace.frame.dispatch.is_default)
    outputs = []
    for name, argument in arguments.items():
        if isinstance(argument, Image):
            launch.images[name], argument = argument.format, argument.argument
        match argument:
            case Buffer():
                launch.reads[name] = argument
            case Fused():
                launch.loads[name] = loaded = term(argument.value)
                # The plan refuses a buffer of that size, unless it can do without this launch.
                if loaded.size > MOST_NUMBERED and not isinstance(loaded, Load):
                    raise NodeError(f"{loaded.describe()} has too many elements to number.")
                uses, cost = uses_and_cost(loaded)
                launch.uses = merged(launch.uses, uses, StorageUse(None, argument.reuse, False))
                launch.cost += cost
            case New():
                outputs.append(allocate(argument.form))
                if argument.fused:
                    launch.stores[name] = Store(argument.form.size, outputs[-1], (), argument.loads)
                else:
                    launch.writes[name] = outputs[-1]
            case Update(buffer=before):
                outputs.append(labelled(allocate(before), labels(before)))
                launch.changes[name] = Change(before, outputs[-1], argument.coherent)
            case Scratch():
                launch.scratch[name] = constant(np.zeros(argument.words, UINT32))
            case Status():
                start, end = (allocate(Form((argument.words,), UINT32)) for _ in range(2))
                launch.changes[name] = Change(start, end)
                trace.ops.append(clear := Clear(node, start.storage))
                trace.checks.append(Check(node, argument.judge, (end,), clear))
            case Patched():
                launch.uniforms[name] = argument.variable
            case _:
                launch.uniforms[name] = argument
    trace.ops.append(launch)
    return tuple(outputs)


@dataclass(frozen=True)
class Kernel:
    """A template: a path under shaders/, or the full path of a node pack's own file.

    It holds `main` and its helpers; the generator declares the rest. Besides what `using` gives,
    it sees `geometry` and `limits`.
    """

    template: str | Path
    variables: tuple[tuple[str, Any], ...] = field(default=(), repr=False)

    @property
    def name(self) -> str:
        return Path(self.template).stem

    def using(self, **variables: Any) -> "Kernel":
        """The kernel with these hashable template variables. Each set is compiled once."""
        return replace(self, variables=tuple({**dict(self.variables), **variables}.items()))

    def __call__(self, geometry: Geometry, /, **arguments: Any) -> tuple[Buffer, ...]:
        """Launch it. See `record` for the arguments."""
        return record(self, geometry, **arguments)

    def build(self, launch: Launch, limits: Limits) -> Shader:
        shape = replace(launch.geometry, groups=(0, 0, 0), extent=(0, 0, 0), indirect=None)
        # 1, 1.0 and True are equal keys that would be written differently.
        return generate(_filled(self, repr(self.variables), shape, limits), launch, limits)


@lru_cache(maxsize=1024)
def _filled(kernel: Kernel, _spelling: str, geometry: Geometry, limits: Limits) -> str:
    variables = {"geometry": geometry, "limits": limits, **dict(kernel.variables)}
    return templates.render(kernel.template, **variables)
