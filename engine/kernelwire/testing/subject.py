"""What `check_node` tests, a node type or a shader: its inputs, and how to call its reference."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ..dtypes import FLOAT32, Array, DType, Shape
from ..errors import GraphError
from ..graph import Node, ports_of
from ..kernel.node import node_type
from ..kernel.signature import REQUIRED
from ..user.program import SHADER_SUFFIXES, Recipe, load
from ..user.text.interface import ShaderPort

Checkable: TypeAlias = str | PathLike[str] | Callable[..., Any]


@dataclass(frozen=True)
class Feed:
    """How to make an input: the dtype and shape of one element, and the axes of their grid."""

    dtype: DType = FLOAT32
    cell: Shape = ()
    axes: int = 1
    required: bool = True
    # The whole shape, where the shader fixes it.
    fixed: Shape | None = None
    within: tuple[int, int] | None = None
    is_cube: bool = False

    def shape(self, size: int, axes: int | None) -> Shape:
        if self.fixed is not None:
            return self.fixed
        return (*((6, size, size) if self.is_cube else grid(size, axes or self.axes)), *self.cell)


@dataclass
class Subject:
    """`named` are the values, besides the inputs, that a reference may ask for by name."""

    type: str
    params: dict[str, Any]
    feeds: dict[str, Feed]
    named: dict[str, Any] = field(default_factory=dict)


def is_shader(node: Checkable) -> bool:
    if isinstance(node, str):
        return "{" in node or node.lower().endswith(SHADER_SUFFIXES) or "/" in node
    return isinstance(node, PathLike)


def subject_of(node: Checkable, params: Mapping[str, Any]) -> Subject:
    if is_shader(node):
        text = str(node)
        return _shader(
            {"source" if isinstance(node, str) and "{" in text else "file": text, **params}
        )
    assert not isinstance(node, PathLike)
    kind = node_type(node)
    if kind.name == "kernel":
        return _shader(dict(params))
    ports = ports_of(Node(type=kind.name, params=dict(params)), Path.cwd())
    feeds = {port.name: Feed(required=not port.optional) for port in ports.inputs}
    defaults = {name: p.default for name, p in kind.params.items() if p.default is not REQUIRED}
    return Subject(kind.name, dict(params), feeds, defaults | dict(params))


def _shader(params: dict[str, Any]) -> Subject:
    interface = load(Recipe.of(params, Path.cwd())).interface
    optional = params.get("optional", ())
    feeds = {port.name: _feed(port, port.name in optional) for port in interface.inputs}
    named = {uniform.name: uniform.start[()] for uniform in interface.uniforms}
    return Subject("kernel", params, feeds, named | (params.get("uniforms") or {}))


def _feed(port: ShaderPort, optional: bool) -> Feed:
    kind, required = port.type, port.is_required and not optional
    if texels := port.resource.texels:
        cell = (texels.channels,) if texels.channels > 1 else ()
        return Feed(
            kind.dtype,
            cell,
            texels.axes,
            required,
            within=texels.range,
            is_cube=texels.form == "Cube",
        )
    if kind.is_unsized:
        return Feed(kind.dtype, kind.element.shape, 1, required)
    return Feed(kind.dtype, (), 0, required, kind.shape)


def grid(size: int, axes: int) -> Shape:
    """A shape whose last axis is `size`, and whose others are small, uneven and unlike it."""
    return (*[min(size, 2 + (size + 5 * axis) % 17) for axis in range(1, axes)], size)


def random(feed: Feed, shape: Shape, rng: np.random.Generator) -> Array:
    """Values that are not negative, so that most functions take them."""
    dtype = feed.dtype
    if dtype.names:
        table = np.zeros(shape, dtype)
        for name in dtype.names:
            table[name] = random(Feed(dtype[name].base), table[name].shape, rng)
        return table
    if dtype.kind in "iub":
        most = 1 if dtype.kind == "b" else min(99, feed.within[1]) if feed.within else 99
        return rng.integers(0, most, shape, endpoint=True).astype(dtype)
    if feed.within:
        # What a normalized format of 8 bits holds exactly.
        steps = 127 if feed.within[0] else 255
        return (rng.integers(0, steps, shape, endpoint=True) / steps).astype(dtype)
    values = rng.uniform(0.25, 1.0, (2, *shape))
    return np.asarray(values[0] + 1j * values[1] if dtype.kind == "c" else values[0], dtype)


def follows(reference: Callable[..., Any], params: Mapping[str, Any]) -> bool:
    """Whether the reference has an argument for each of these parameters."""
    try:
        parameters = inspect.signature(reference).parameters
    except (TypeError, ValueError):
        return not params
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return params.keys() <= parameters.keys() or (takes_any and inspect.isfunction(reference))


def binder(
    reference: Callable[..., Any], subject: Subject, given: Mapping[str, Any]
) -> tuple[list[str], Callable[[Mapping[str, Any], Mapping[str, Any]], Any]]:
    """The inputs to wire, and a function that calls the reference with them and other values.

    An argument gets the input or the value of its name. Any other gets the next input in order.
    """
    try:
        parameters = list(inspect.signature(reference).parameters.values())
    except (TypeError, ValueError):
        # A NumPy ufunc may have no signature.
        count = getattr(reference, "nin", 1)
        kind = inspect.Parameter.POSITIONAL_ONLY
        parameters = [inspect.Parameter(f"_{number}", kind) for number in range(count)]
    ports = list(dict.fromkeys([*subject.feeds, *given]))
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    parameters = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    known = {*ports, *subject.named, "local"}
    spare = [port for port in ports if all(p.name != port for p in parameters)]
    sources: dict[inspect.Parameter, str] = {}
    for parameter in parameters:
        if parameter.name in known:
            sources[parameter] = parameter.name
        elif parameter.default is parameter.empty:
            if not spare:
                raise GraphError(
                    f"the reference asks for {parameter.name!r}, which is none of "
                    f"{', '.join(sorted(known))}."
                )
            sources[parameter] = spare.pop(0)
    asked = {name for parameter, name in sources.items() if parameter.default is parameter.empty}
    wired = [p for p in ports if p in given or p in asked or subject.feeds[p].required]

    def call(inputs: Mapping[str, Any], more: Mapping[str, Any]) -> Any:
        values = {**subject.named, **more, **inputs}
        found = {p: values[name] for p, name in sources.items() if name in values}
        leading = [value for p, value in found.items() if p.kind is p.POSITIONAL_ONLY]
        keywords = {p.name: value for p, value in found.items() if p.kind is not p.POSITIONAL_ONLY}
        rest = {**subject.named, **{name: inputs[name] for name in spare if name in inputs}}
        return reference(*leading, **(rest if takes_any else {}) | keywords)

    return wired, call
