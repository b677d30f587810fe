"""A kernel's `outputs`, `samplers` and `defines` as parameters of their own, one for each entry."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, TypeAlias

from pydantic import Field

from kernelwire.errors import GraphError

from ..engine import Param, Range, wired_from
from .ports import NodeInfo

Scale: TypeAlias = Annotated[float, Field(gt=0)]
Lengths: TypeAlias = list[Annotated[int, Field(ge=0)]]

MAPPINGS = ("outputs", "samplers", "defines")
FIRST_SHAPE = [256, 256]


def settings_of(info: NodeInfo) -> Iterator[Param]:
    """Those that the shader has or lacks, and whatever else is written."""
    if info.node.type != "kernel":
        return
    found = {param.name: param for param in info.ports.settings}
    for name in (*info.undefined, *_written(info, "defines")):
        found.setdefault(f"defines.{name}", Param(f"defines.{name}", str, None, "A macro."))
    for name in _written(info, "outputs"):
        found.setdefault(f"outputs.{name}", Param(f"outputs.{name}", Annotated[Any, "size"], None))
    for name in _written(info, "samplers"):
        if f"samplers.{name}.wrap" not in found:
            found[f"samplers.{name}"] = Param(f"samplers.{name}", help="There is no such sampler.")
    for name, param in sorted(found.items(), key=lambda it: MAPPINGS.index(it[0].split(".")[0])):
        yield param
        size = _written(info, "outputs").get(name.removeprefix("outputs."))
        if param.control == "size" and isinstance(size, dict) and "like" in size:
            scale = Annotated[Scale | list[Scale], Range(0.05, 4)]
            yield Param(f"{name}.scale", scale, 1.0, "Its size, as a multiple of the other's.")
        elif param.control == "size" and isinstance(size, dict) and "shape" in size:
            yield Param(f"{name}.shape", Lengths, None, "The size of each axis: height, width.")


def _written(info: NodeInfo, name: str) -> dict[str, Any]:
    entries = info.node.params.get(name)
    return entries if isinstance(entries, dict) and not wired_from(entries) else {}


def size_options(info: NodeInfo, name: str) -> tuple[tuple[str, Any], ...]:
    """The ways to size an output. The one in use keeps its numbers, and its scale goes along."""
    size = _written(info, "outputs").get(name)
    size = size if isinstance(size, dict) else {}
    scale = {"scale": size["scale"]} if "scale" in size else {}
    ports = dict.fromkeys(port.name for port in (*info.ports.inputs, *info.ports.outputs))
    likes = [(f"like {port}", {"like": port, **scale}) for port in ports if port != name]
    return ("auto", None), *likes, ("fixed", {"shape": size.get("shape", FIRST_SHAPE)})


def setting_label(name: str) -> str:
    """What a row calls an entry: "outputs.y" is "y size", and "samplers.x.wrap" is "x wrap"."""
    mapping, *keys = name.split(".")
    return " ".join([*keys, "size"] if mapping == "outputs" and len(keys) == 1 else keys)


def macro_value(text: str) -> int | float | str:
    """A number, so that it can be dragged, if that changes nothing about how it is spelled."""
    text = text.strip()
    if re.fullmatch(r"-?\d{1,9}(\.\d{1,9})?", text, re.ASCII):
        number = float(text) if "." in text else int(text)
        return number if str(number) == text else text
    return text


def parsed_define(text: str) -> tuple[str, int | float | str]:
    """The name and the value in `NAME`, `NAME=4` or `#define NAME 4`."""
    match = re.fullmatch(r"(?:#\s*define\s+|-D\s*)?\$?([A-Za-z_]\w*)(?:[\s=:]+(.*))?", text.strip())
    if not match:
        raise GraphError("give a name and its value, such as RADIUS = 4.")
    return match[1], macro_value(match[2] or "1")
