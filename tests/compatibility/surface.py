"""The public surface, a fact a line. `python -m tests.compatibility.surface` adds what is new."""

import dataclasses
import inspect
import re
from pathlib import Path

from typer.main import get_command

import kernelwire as kw
import kernelwire.dask
import kernelwire.kernel
import kernelwire.testing
from kernelwire.cli import application
from kernelwire.kernel.node import node_types
from kernelwire.kernel.signature import REQUIRED

FROZEN = Path(__file__).with_name("surface.txt")
# Users get these from the engine, and never make one.
RECEIVED = {"Buffer", "Result", "NodeReport", "LaunchReport"}


def arguments(name, function):
    yield name
    for place, it in enumerate(inspect.signature(function).parameters.values()):
        where = place if it.kind is it.POSITIONAL_OR_KEYWORD else it.kind.name.lower()
        default = "" if it.default is it.empty else re.sub(r" at 0x\w+", "", f" = {it.default!r}")
        if it.name != "self":
            yield f"{name}({where}: {it.name}{default})"


def python():
    for module in (kw, kernelwire.testing, kernelwire.dask):
        for name in module.__all__:
            it, full = getattr(module, name), f"{module.__name__}.{name}"
            if name in RECEIVED or (inspect.isclass(it) and issubclass(it, Exception)):
                yield full
            else:
                yield from arguments(full, it)
            if dataclasses.is_dataclass(it):
                yield from (
                    f"{full}.{f.name}"
                    for f in dataclasses.fields(it)
                    if f.repr and f.name[0] != "_"
                )
            for member, value in vars(it).items() if inspect.isclass(it) else ():
                if inspect.isroutine(value) and member[0] != "_":
                    yield from arguments(f"{full}.{member}", getattr(it, member))
                elif isinstance(value, property) and member[0] != "_":
                    yield f"{full}.{member}"
    yield from (f"kernelwire.kernel.{name}" for name in kernelwire.kernel.__all__)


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
    return {*python(), *commands(), *nodes()}


def frozen():
    return set(FROZEN.read_text("utf-8").splitlines())


if __name__ == "__main__":
    FROZEN.write_text("\n".join(sorted(frozen() | surface())) + "\n", "utf-8")
