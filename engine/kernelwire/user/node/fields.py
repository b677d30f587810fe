"""The entries of `uniforms`, `outputs`, `samplers` and `defines` that a shader gives a meaning."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

from ...dtypes import to_json
from ...kernel.signature import Labels, Param, Range
from ..languages import shadertoy
from ..program import Program
from ..text.interface import Interface, Uniform
from ..text.shader import ParsedShader
from .options import Output, Sampler
from .shadertoy import LIVE

_SCALARS = {"f": float, "i": int, "u": int, "b": bool}


def settings_of(program: Program) -> Iterator[Param]:
    interface = program.interface
    for port in interface.outputs:
        if port.is_array and (port.resource.texels or port.type.is_unsized):
            help = f"How large {port.name} is. Unset, it is like the first wired input."
            yield Param(f"outputs.{port.name}", Annotated[Output | None, "size"], None, help)
    for sampler, is_shadow in _samplers(interface).items():
        for key, info in Sampler.model_fields.items():
            if is_shadow or key != "compare":
                name = f"samplers.{sampler}.{key}"
                yield Param(name, info.annotation, info.default, info.description or "")
    macros = program.code.source.macros if isinstance(program.code, ParsedShader) else {}
    for name, default in macros.items():
        if default is None:
            yield Param(f"defines.{name}", Annotated[bool, "flag"], False, "Whether it is defined.")
        else:
            yield Param(f"defines.{name}", type(default), default, "Changing it compiles again.")


def _samplers(interface: Interface) -> dict[str, bool]:
    """The ports that are sampled, and whether by comparison. One with two samplers has theirs."""
    found = {}
    own = {port.resource: port for port in interface.ports if port.resource.kind == "sampler"}
    for resource, port in (own | interface.aliases).items():
        names = interface.samplers.get(resource, ()) if port in interface.aliases.values() else ()
        for name in sorted(names) or [port.name]:
            found[name] = bool(resource.texels and resource.texels.shadow)
    return found


def uniform_fields(program: Program) -> Iterator[Param]:
    """Of the uniforms that Shadertoy supplies, only the clock and the mouse are worth setting."""
    for uniform in program.interface.uniforms:
        if program.language != "shadertoy" or uniform.name not in shadertoy.UNIFORMS:
            yield _uniform_field(uniform)
        elif uniform.name in LIVE:
            help = f"{uniform.type}. Unset, it follows the {LIVE[uniform.name]}."
            yield replace(_uniform_field(uniform), default=None, help=help)


def _uniform_field(uniform: Uniform) -> Param:
    kind, control = uniform.type, uniform.control
    default = None if uniform.switch or kind.members else to_json(uniform.start.tolist())
    annotation: Any = Any if kind.shape or kind.members else _SCALARS[kind.dtype.kind]
    if control.is_color:
        annotation = Annotated[annotation, "color"]
    elif control.choices:
        annotation = Annotated[annotation, Labels(control.choices)]
    elif control.range:
        annotation = Annotated[annotation, Range(*control.range)]
    elif annotation is float:
        twice = 2 * default if isinstance(default, float) else 0.0
        annotation = Annotated[float, Range(min(twice, 0.0), max(twice, 1.0))]
    return Param(f"uniforms.{uniform.name}", annotation, default, str(kind), uniform=True)
