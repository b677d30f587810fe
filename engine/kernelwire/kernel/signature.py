"""Ports and parameters, as a node function's signature and docstring give them.

An argument that is annotated `Buffer` or `Operand` is an input, and any other is a parameter that
pydantic validates. The same annotations choose the editor's widgets, and the docstring's `Args` are
the help, so a node says each thing once.
"""

import inspect
import operator
import re
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, Union, get_args, get_origin, get_type_hints

import numpy as np
from pydantic import PydanticSchemaGenerationError, TypeAdapter, ValidationError

from ..dtypes import SMALL, admitted
from ..errors import GraphError, suggest
from ..ir.buffer import Buffer
from ..ir.terms import Operand, Term

# The annotation of the argument that takes a node's computed inputs, by name.
Inputs: TypeAlias = Annotated[dict[str, Operand], "inputs"]
# Parameters that are text, which the editor shows as source code or with a file dialog.
Code: TypeAlias = Annotated[str, "code"]
File: TypeAlias = Annotated[str, "file"]

Widget = Literal["float", "int", "bool", "choice", "text", "code", "file", "json"]
# Marks for `Annotated`, which give a list a control of its own. "size" is for an entry of a
# kernel's `outputs`, and "flag" for a macro that counts only by being defined.
CONTROLS = ("color", "curve", "gradient", "size", "flag")
REQUIRED: Any = inspect.Parameter.empty
# A parameter's type by that of its default. `sigma=2` may be given 2.5, and `size=3` stays whole.
_PLAIN: dict[type, Any] = {bool: bool, str: str, float: float, int: int | float}


@dataclass(frozen=True)
class Range:
    """Where a slider runs. It limits nothing; pydantic's `Field(ge=…)` does that."""

    low: float
    high: float


@dataclass(frozen=True)
class Labels:
    """The names to choose a number by: the first stands for 0."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Port:
    """An input or an output. With `bare`, a number reaches the function as a Python number.

    Floats that come into the graph for a `double` input are not narrowed to float32. An output
    that is `on_request` comes from `run_node` only when its `ports` name it.
    """

    name: str
    help: str = ""
    optional: bool = False
    kind: Literal["array", "table", "queue", "image"] = "array"
    bare: bool = False
    double: bool = False
    on_request: bool = False


@dataclass(frozen=True)
class Param:
    """A parameter. A `uniform` one gets the buffer when it is wired; any other gets its values."""

    name: str
    annotation: Any = Any
    default: Any = REQUIRED
    help: str = ""
    uniform: bool = False

    @cached_property
    def parts(self) -> list[Any]:
        """The types that it may have, and their marks."""
        return list(_flattened(self.annotation))

    @property
    def choices(self) -> tuple[Any, ...]:
        literals = [part for part in self.parts if get_origin(part) is Literal]
        return tuple(choice for part in literals for choice in get_args(part))

    @property
    def range(self) -> Range | None:
        return next((part for part in self.parts if isinstance(part, Range)), None)

    @property
    def labels(self) -> tuple[str, ...]:
        return next((part.names for part in self.parts if isinstance(part, Labels)), ())

    @property
    def control(self) -> str | None:
        """Its mark among `CONTROLS`, if it has one."""
        return next((mark for mark in CONTROLS if mark in self.parts), None)

    @property
    def nullable(self) -> bool:
        return types.NoneType in self.parts

    @property
    def widget(self) -> Widget:
        """How the editor shows it. A number whose type also allows a list may be typed as one."""
        options: list[tuple[Widget, bool]] = [
            ("choice", bool(self.choices)),
            ("code", "code" in self.parts),
            ("file", "file" in self.parts),
            ("float", float in self.parts),
            ("int", int in self.parts),
            ("bool", bool in self.parts),
            ("text", str in self.parts),
        ]
        return next((widget for widget, fits in options if fits), "json")

    @property
    def names_files(self) -> bool:
        """Whether it is a `File`, or holds names that are marked "paths"."""
        return "file" in self.parts or "paths" in self.parts

    @property
    def wirable(self) -> bool:
        return self.widget in ("float", "int", "bool", "json")

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.annotation)

    def validate(self, value: object) -> Any:
        """The value as the function takes it."""
        try:
            return self.adapter.validate_python(value)
        except PydanticSchemaGenerationError:
            raise GraphError(
                f"the parameter {self.name} has a type that a graph cannot hold. To make it an "
                "input, annotate it as Buffer."
            ) from None
        except ValidationError as error:
            first = error.errors()[0]
            if "uint32" in self.choices and isinstance(value, str) and value in SMALL:
                advice = (
                    f"A buffer holds it as {admitted(np.dtype(value))}; an `output` can write it."
                )
            elif self.choices:
                advice = suggest(str(value), map(str, self.choices))
            else:
                advice = f"{first['msg'].removeprefix('Value error, ').replace('Input', 'It')}."
            shown = repr(value) if len(repr(value)) <= 60 else f"{repr(value)[:59]}…"
            raise GraphError(f"{self.name} cannot be {shown}. {advice}") from None


@dataclass(frozen=True)
class Ports:
    """The ports of one node.

    An `open` node takes inputs of any name. `fields` are entries of a parameter that holds a
    mapping, named like "uniforms.gain", for the editor to show one by one. `settings` are more of
    them, which it shows only when asked. The ports were worked out from `files`.
    """

    inputs: tuple[Port, ...] = ()
    outputs: tuple[Port, ...] = (Port("out"),)
    open: bool = False
    fields: tuple[Param, ...] = ()
    files: tuple[Path, ...] = ()
    settings: tuple[Param, ...] = ()


@dataclass
class Signature:
    summary: str
    description: str
    help: dict[str, str]
    inputs: list[Port] = field(default_factory=list)
    params: dict[str, Param] = field(default_factory=dict)
    # The name of the `Inputs` argument.
    rest: str | None = None


def _flattened(annotation: Any) -> Iterator[Any]:
    """The members of a union and their marks, through `Annotated`."""
    if get_origin(annotation) in (Annotated, Union, types.UnionType):
        for part in get_args(annotation):
            yield from _flattened(part)
    else:
        yield annotation


def _without_buffer(annotation: Any) -> Any:
    parts = get_args(annotation)
    if get_origin(annotation) is Annotated:
        return Annotated[_without_buffer(parts[0]), *parts[1:]]
    if get_origin(annotation) in (Union, types.UnionType):
        return reduce(operator.or_, [_without_buffer(p) for p in parts if p is not Buffer])
    return annotation


def _on_host(annotation: Any, argument: inspect.Parameter) -> Any:
    """A host function's arrays are its inputs. With no annotation, the default tells which."""
    if argument.kind not in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
        raise GraphError(f"a host node's arguments are passed by name, and {argument} cannot be.")
    if annotation is Any:
        is_input = argument.default is REQUIRED or argument.default is None
        return Buffer if is_input else _PLAIN.get(type(argument.default), Any)
    # NDArray is an alias, which newer versions of NumPy keep in `__value__`.
    origins = [get_origin(part) or part for part in _flattened(annotation)]
    kinds = [get_origin(getattr(origin, "__value__", None)) or origin for origin in origins]
    return Buffer if np.ndarray in kinds or Buffer in kinds else annotation


def read_signature(function: Callable[..., Any], host: bool = False) -> Signature:
    """Arguments of type `Buffer` or `Operand` are inputs, and the others parameters."""
    prose, *sections = re.split(r"^(?:Args|Returns):\n", inspect.getdoc(function) or "", flags=re.M)
    summary, _, description = prose.strip().partition("\n\n")
    entries = re.findall(r"^ {4}(\w+): (.*(?:\n {5,}.*)*)", "".join(sections), re.MULTILINE)
    entries = [(name, " ".join(text.split())) for name, text in entries]
    # An argument and an output may share a name. The argument's entry comes first.
    helps = dict(reversed(entries))
    signature = Signature(" ".join(summary.split()), description.strip(), dict(entries))
    try:
        hints = get_type_hints(function, include_extras=True)
    except NameError as error:
        raise GraphError(f"its function's annotations cannot be read: {error}.") from None
    for name, argument in inspect.signature(function).parameters.items():
        annotation, text = hints.get(name, Any), helps.get(name, "")
        if host:
            annotation = _on_host(annotation, argument)
        parts = list(_flattened(annotation))
        kinds = [part for part in parts if not isinstance(part, str) and part is not types.NoneType]
        if "inputs" in parts:
            signature.rest = name
        elif Term in parts or kinds == [Buffer]:
            kind = next((part for part in parts if isinstance(part, str)), "array")
            optional = argument.default is not REQUIRED
            signature.inputs.append(Port(name, text, optional, kind, Term in parts))  # type: ignore[arg-type]
        else:
            plain = _without_buffer(annotation)
            signature.params[name] = Param(name, plain, argument.default, text, Buffer in parts)
    return signature
