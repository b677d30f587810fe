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
from kernelwire.glsl.templates import SHADERS
from kernelwire.kernel.node import node_types
from kernelwire.kernel.signature import REQUIRED

FROZEN = Path(__file__).with_name("surface.txt")
# Users get these from the engine, and never make one.
RECEIVED = {
    "Buffer",
    "Result",
    "NodeReport",
    "LaunchReport",
    "Event",
    "Term",
    "Geometry",
    "Limits",
    "QueueLayout",
    "Shaped",
}
# What public classes have for the engine's own use.
PRIVATE = re.compile(
    r"kernelwire\.kernel\.(Buffer\.|Dispatch[.(]|Kernel\.build|Form\.seen_in|Term\.parts|Param\.(?!(name|annotation|default|help|uniform)$)|QueueLayout\.form)"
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
    if it.__name__ in RECEIVED or (is_class and issubclass(it, Exception)):
        yield full
    elif it is kernelwire.kernel.Param:
        # One of its defaults is the very marker by which `inspect` says that there is none.
        yield from (full, f"{full}({', '.join(it.__match_args__)})")
    else:
        yield from arguments(full, it)
    if dataclasses.is_dataclass(it):
        fields = dataclasses.fields(it)
        yield from (f"{full}.{f.name}" for f in fields if f.repr and f.name[0] != "_")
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
    for module in (kw, kernelwire.testing, kernelwire.dask, kernelwire.kernel, kernelwire.ndimage):
        for name in module.__all__:
            full, it = f"{module.__name__}.{name}", getattr(module, name)
            yield from (line for line in described(full, it) if not PRIVATE.match(line))
    yield from described("Event", Event)


def shader_library():
    """Each function of shaders/lib, with the types of its arguments."""
    for path in (SHADERS / "lib").rglob("*.glsl"):
        text = re.sub(r"//.*|\\\n", "", path.read_text("utf-8"))
        for result, name, given in re.findall(
            r"(\w+) +((?:kw_|\w+##)[\w#]+)\(([^()]*)\) *\{", text
        ):
            types = ", ".join(" ".join(one.split()[:-1]) for one in given.split(","))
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
    return {*python(), *commands(), *nodes(), *shader_library()}


def frozen():
    return set(FROZEN.read_text("utf-8").splitlines())


if __name__ == "__main__":
    FROZEN.write_text("\n".join(sorted(frozen() | surface())) + "\n", "utf-8")
