"""The node itself, and the ports and sliders that a shader gives it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeInt

from ...arguments import listed
from ...dtypes import FLOAT64
from ...errors import GraphError, suggest
from ...glsl.source import ShaderError
from ...kernel import Buffer, Code, File, Inputs, Port, Ports, limits, node, wanted
from ...kernel.trace import current, depends_on
from ..languages.detection import Language
from ..languages.shadertoy import CHANNELS
from ..program import Program, Recipe, load
from ..text import interface
from ..text.checks import Ignored
from .fields import settings_of, uniform_fields
from .launch import launch
from .options import Output, Sampler
from .shadertoy import site_arguments

Names = Annotated[tuple[str, ...], BeforeValidator(listed)]
Thread = Annotated[
    tuple[Annotated[int, Field(ge=0, lt=2**32)], ...], Field(max_length=3), BeforeValidator(listed)
]


def _ports(params: Mapping[str, Any], folder: Path) -> Ports:
    optional = params["optional"]
    program = load(Recipe.of(params, folder), params["uniforms"])
    own = program.interface
    for what, names, ports in (
        ("optional", optional, own.ports),
        ("outputs", params["outputs"], own.outputs),
    ):
        known = [port.name for port in ports]
        if unknown := set(names or ()) - set(known):
            name = min(unknown)
            raise GraphError(f"`{what}` names no such port as {name!r}. {suggest(name, known)}")
    if program.language == "shadertoy":
        optional = (*optional, *CHANNELS)
    inputs = [_port(port, port.name in optional or not port.is_required) for port in own.inputs]
    fields, settings = tuple(uniform_fields(program)), tuple(settings_of(program))
    outputs = tuple(_port(port) for port in own.outputs)
    return Ports(
        tuple(inputs), outputs, fields=fields, files=tuple(program.files), settings=settings
    )


def _port(port: interface.ShaderPort, optional: bool = False) -> Port:
    plain = Port(port.name, str(port.type), optional, bare=True, double=port.type.dtype == FLOAT64)
    if port.is_queue:
        return replace(plain, help="A queue.", kind="queue")
    if port.resource.texels:
        return replace(plain, help=f"{port.type} ({port.resource.texels.format})", kind="image")
    return replace(plain, kind="table") if port.type.members else plain


def _watched(recipe: Recipe, uniforms: Mapping[str, Any]) -> Program:
    """The program. The node runs again when one of its files changes, even after a failure."""
    try:
        program = load(recipe, uniforms)
    except ShaderError as error:
        for path in error.files:
            depends_on(path)
        raise
    current().files.extend(program.files.items())
    return program


def _reach(params: Mapping[str, Any], inputs: object, tiled: object) -> int | dict[int, int]:
    reach: int | list[int] | None = params["reach"]
    if reach is None:
        raise GraphError("set its `reach`, which says how far from each element the shader reads")
    return reach if isinstance(reach, int) else dict(enumerate(reach))


@node(family="kernel", outputs=(), ports=_ports, reach=_reach)
def kernel(
    inputs: Inputs,
    file: File | None = None,
    source: Code | None = None,
    uniforms: dict[str, Any] | Buffer | None = None,
    defines: dict[str, bool | int | float | str | None] | None = None,
    outputs: dict[str, Output] | None = None,
    optional: Names = (),
    entry: str = "main",
    include_dirs: Annotated[Names, "paths"] = (),
    samplers: dict[str, Sampler] | None = None,
    print_thread: Thread = (0, 0, 0),
    reach: NonNegativeInt | list[NonNegativeInt] | None = None,
    language: Language = "auto",
    ignore: Annotated[tuple[Ignored, ...], BeforeValidator(listed)] = (),
) -> dict[str, Buffer]:
    """Run your own compute shader, in GLSL, HLSL, Slang or SPIR-V, or one from Shadertoy.

    Each storage block, image, sampler and atomic counter is a port: an input if it is `readonly`,
    an output if it is `writeonly`, and otherwise both.

    Args:
        file: A shader's file, or a SPIR-V module that ends in .spv.
        source: A shader's text, in place of a file.
        uniforms: Values for loose uniforms and the members of uniform blocks, by name.
        defines: Macros, $placeholders and specialization constants, by name.
        outputs: For an output, {"like": PORT}, with a "scale" if it is smaller or larger, or
            {"shape": [...]}.
        optional: Ports that may stay unwired. The shader sees HAS_<port> as 0 or 1.
        entry: The function to use as main.
        include_dirs: Folders to search for included files.
        samplers: For a sampler, its filter (linear, nearest) and wrap (clamp, repeat, mirror).
        print_thread: The thread whose KW_PRINT values come back in checked mode.
        reach: How many elements away from its own a thread reads: one number, or one for each
            axis. It lets Dask run the kernel on tiles, so the result must not depend on position.
        language: What the shader is written in. Auto goes by the file's suffix and by the text.
        ignore: Findings of checked mode to leave out: races, edge_reads, unwritten.
    """
    if isinstance(uniforms, Buffer):
        raise GraphError("wire each entry of `uniforms` by itself.")
    shader = {"file": file, "source": source, "entry": entry, "include_dirs": include_dirs}
    macros = {"defines": defines, "optional": optional, "language": language}
    folder, present = current().frame.folder, list(inputs)
    if optional:
        # An optional port that is only an output is wired if something reads it.
        ports = _watched(Recipe.of(shader | macros, folder), {}).interface.outputs
        present += [port.name for port in ports if wanted(port.name) and not port.is_input]
    recipe = Recipe.of(shader | macros, folder, present)
    probe = current().probe
    marked = current().checked or bool(probe and probe.node == current().frame.id)
    program = _watched(
        replace(recipe, extensions=limits().extensions, marked=marked), uniforms or {}
    )
    name = Path(file).stem if file else entry
    uniforms, outputs = uniforms or {}, outputs or {}
    if program.language == "shadertoy":
        inputs, uniforms, outputs = site_arguments(program.interface, inputs, uniforms, outputs)
    samplers = samplers or {}
    return launch(name, program, inputs, uniforms, outputs, samplers, print_thread, ignore)
