"""The public surface, a fact a line. `python -m tests.compatibility.surface` adds what is new."""

import dataclasses
import inspect
import re
from functools import cached_property
from pathlib import Path

from typer.main import get_command

import kernelwire as kw
import kernelwire.dask
import kernelwire.kernel
import kernelwire.ndimage
import kernelwire.testing
from kernelwire.api.event import Event
from kernelwire.cli import application
from kernelwire.frontend.function import Jitted
from kernelwire.glsl.templates import SHADERS
from kernelwire.ir.findings import Access, Finding
from kernelwire.kernel.node import node_types
from kernelwire.kernel.signature import REQUIRED
from kernelwire.user.instrument.tracing import MemoryAccess, Step, ThreadTrace

FROZEN = Path(__file__).with_name("surface.txt")
MODULES = (kw, kernelwire.testing, kernelwire.dask, kernelwire.kernel, kernelwire.ndimage)
# Users get these from the engine, and never make one.
RECEIVED = {
    "Buffer",
    "Result",
    "NodeReport",
    "LaunchReport",
    "Term",
    "Geometry",
    "Limits",
    "QueueLayout",
    "Shaped",
}
# Of these classes, which the package does not name, users get instances.
UNNAMED = (Event, Jitted, ThreadTrace, Step, MemoryAccess, Finding, Access)
# A field that `repr` leaves out is the engine's own, but for these, which are only long.
UNPRINTED = {"steps", "findings"}
# What public classes have for the engine's own use.
PRIVATE = re.compile(
    r"""
    kernelwire\.kernel\.(
        Buffer\. | Dispatch[.(]  # These are listed under `kernelwire`.
        | Kernel\.build | Form\.seen_in | Term\.parts | QueueLayout\.form
        | Param\.(?!(name|annotation|default|help|uniform)$)
        | Geometry\.(idle|span|uncovered|work)$
        | Limits\.(buffer_texels|driver|emulate_64_bits)$
    )
    | kernelwire\.Buffer\.(channel_axis|downloaded)$
    | Finding\.(place|warning)$ | Access\.at\b
    """,
    re.VERBOSE,
)
# The steps of other functions in shaders/lib, which may change with them.
HELPERS = re.compile(
    r"""
    kw_(
        binary_exponent | color_matrix | color_power | head | logarithm | normal_pair | other_leg
        | pair(_exp2|_log2|_product)? | placed_(bits|key) | power_of_two | quadrant_sine
        | reduce_(large_)?angle | residual | scaled_exp | significand | split_(mantissa|power)
        | turns
    )
    | port\#\#_(exists|has)
    """,
    re.VERBOSE,
)


def arguments(name, function):
    yield name
    for place, it in enumerate(inspect.signature(function).parameters.values()):
        where = place if it.kind is it.POSITIONAL_OR_KEYWORD else it.kind.name.lower()
        default = "" if it.default is it.empty else re.sub(r" at 0x\w+", "", f" = {it.default!r}")
        # A default that is a dataclass may gain fields.
        default = re.sub(r"\bPort\(name=('\w+')[^()]*\)", r"Port(\1)", default)
        if it.name != "self":
            yield f"{name}({where}: {it.name}{default})"


def described(full, it):
    """A function's or a class's arguments, and a class's members."""
    is_class = inspect.isclass(it) and it.__module__.startswith("kernelwire")
    if not (is_class or inspect.isfunction(it)):
        yield full
        return
    if it.__name__ in RECEIVED or it in UNNAMED or (is_class and issubclass(it, Exception)):
        yield full
    elif it is kernelwire.kernel.Param:
        # One of its defaults is the very marker by which `inspect` says that there is none.
        yield from (full, f"{full}({', '.join(it.__match_args__)})")
    else:
        yield from arguments(full, it)
    if dataclasses.is_dataclass(it):
        fields = (f for f in dataclasses.fields(it) if f.repr or f.name in UNPRINTED)
        yield from (f"{full}.{f.name}" for f in fields if f.name[0] != "_")
    for member, value in vars(it).items() if is_class else ():
        if member[0] == "_":
            continue
        if isinstance(value, property | cached_property):
            yield f"{full}.{member}"
        elif inspect.isroutine(value):
            yield from arguments(f"{full}.{member}", getattr(it, member))
    if it in (kw.Result, Event):
        assigned = re.findall(r"self\.([a-z]\w*)", inspect.getsource(it.__init__))
        yield from (f"{full}.{member}" for member in assigned)


def python():
    for module in MODULES:
        for name in module.__all__:
            yield from described(f"{module.__name__}.{name}", getattr(module, name))
    for it in UNNAMED:
        yield from described(it.__name__, it)


def shader_library():
    """Each function of shaders/lib, with the types of its arguments."""
    for path in (SHADERS / "lib").rglob("*.glsl"):
        text = re.sub(r"//.*|\\\n", "", path.read_text("utf-8"))
        for result, name, given in re.findall(
            r"(\w+) +((?:kw_|\w+##)[\w#]+)\(([^()]*)\) *\{", text
        ):
            types = ", ".join(" ".join(one.split()[:-1]) for one in given.split(","))
            if not HELPERS.fullmatch(name):
                yield f"glsl {result} {name}({types})"
        yield from (f"glsl {name}" for name in re.findall(r"#define (kw_\w+|KW_EACH)\b", text))


def commands():
    for name, command in get_command(application()).commands.items():
        yield f"$ kernelwire {name}"
        flags = [flag for option in command.params for flag in option.opts if flag[0] == "-"]
        yield from (f"$ kernelwire {name} {flag}" for flag in flags)


def nodes():
    for name, kind in node_types().items():
        if "." in name:
            continue
        ports = kind.fixed_ports
        yield from (f"node {name}: input {port.name}" for port in ports.inputs)
        yield from (
            f"node {name}: output {at} {port.name}" for at, port in enumerate(ports.outputs)
        )
        for param in kind.params.values():
            default = "" if param.default is REQUIRED else f" = {param.default!r}"
            yield f"node {name}: parameter {param.name}{default}"
            yield from (f"node {name}: {param.name} may be {choice}" for choice in param.choices)


def surface():
    public = (line for line in python() if not PRIVATE.match(line))
    return {*public, *commands(), *nodes(), *shader_library()}


def frozen():
    return set(FROZEN.read_text("utf-8").splitlines())


if __name__ == "__main__":
    FROZEN.write_text("\n".join(sorted(frozen() | surface())) + "\n", "utf-8")
