"""A graph's own ports: `input` and `output`, and `step`, which counts its passes."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field

from ... import files
from ...dtypes import FLOAT32, FLOAT64, DTypeName, describe, named
from ...errors import GraphError, NodeError
from ...graph import Bound
from ...grid import Unit
from ...ir.buffer import labelled, labels
from ...ir.parameters import written
from ...ir.terms import is_bare
from ...ir.variables import as_traced
from ...kernel import Buffer, File, Operand, Port, Term, constant, evaluate, node, term, wanted
from ...kernel.channels import inherited
from ...kernel.queue import check_wire, is_queue
from ...kernel.trace import current, depends_on, warn
from ..sources import Given
from ..tracer import current_tracer
from .spacing import output_grid, spacing_of

# The name of an output's sample rate, which is hidden among the results.
RATE = "{}.rate"
SPACING = Port("spacing", on_request=True)

Step = Annotated[float, Field(gt=0, allow_inf_nan=False)]
FileType = Literal[
    "uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64",
    "float16", "float32", "float64", "bool", "complex64",
]  # fmt: skip


def _separator(text: str) -> str:
    """Also by name, where it is hard to type."""
    character = {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)
    if len(character) > 1 or character in ('"', "\r", "\n"):
        raise ValueError('Give one character other than a quote, or "tab" or "space"')
    return character


def _header(row: bool | int) -> bool | int:
    if row is not False and not 1 <= row < 2**31:
        raise ValueError("Give true, false, or a row's number, counting from 1")
    return row


def running_node() -> Bound:
    scope = current_tracer().scopes[-1]
    return scope.resolved.nodes[current().frame.id.removeprefix(scope.prefix)]


def given_or_file(path: str | None) -> Given | None:
    """What was passed or fed to the running node, else its file."""
    tracer, frame, own = current_tracer(), current().frame, running_node()
    if given := tracer.scopes[-1].given.get(own.id):
        return given
    if not path:
        return None
    file = files.located(frame.folder, path)
    depends_on(file)
    given = tracer.sources.file(frame.id, replace(own, params=dict(frame.params)), file)
    for message in given.warnings:
        warn(message)
    return given


def missing(what: str) -> GraphError:
    name = current().frame.id
    return GraphError(f"it has no value. Give it {what}, or pass one with --input {name}=FILE.")


@node("input", outputs=("out", "rate", SPACING), family="graph", reach=0)
def input_(
    default: Operand | None = None,
    path: File | None = None,
    column: str | list[str] | None = None,
    key: str | None = None,
    dtype: DTypeName | None = None,
    channels: bool | None = None,
    range: tuple[float, float] | None = None,
    channels_last: bool = False,
    palette: Literal["colors", "indices"] | None = None,
    separator: Annotated[str, AfterValidator(_separator)] | None = None,
    decimal: Literal[".", ","] | None = None,
    header: Annotated[bool | int, AfterValidator(_header)] | None = None,
    control: Literal["color", "curve", "gradient"] | None = None,
    choices: tuple[str, ...] | None = None,
    unit: Unit | None = None,
    shape: tuple[int, ...] | None = None,
) -> dict[str, Buffer | Term]:
    """Numbers as they are stored: an array passed or fed in, else a file, else a default.

    Args:
        default: The value when nothing is passed and there is no file.
        path: An array, table, sound, mesh, picture or scan, relative to the graph. A DICOM series
            or a Zarr store is a folder.
        column: The column of a table to read, or a list of them for a table.
        key: The array of an npz, HDF5 or Zarr file, the number of a DICOM series, the layer,
            channel or part of an EXR, or "frames" for all of an animation.
        dtype: The type to convert to. Without it, float64 narrows to float32, unless a kernel's
            `double` port reads it.
        channels: Whether the last axis holds a picture's channels.
        range: The ends of a slider for the default.
        channels_last: Move the channel axis that the file names to the end, and mark it.
        palette: What a picture with a palette gives. Unset, a TIFF gives indices and others colors.
        separator: The character between a table's cells, or tab or space. Unset, it is inferred.
        decimal: A table's decimal mark. Unset, it is inferred.
        header: Whether a table has a row of names, or that row's number from 1. Unset, it is
            inferred.
        control: What the editor shows for the default, in place of its numbers.
        choices: Names for the editor to offer. The default is the index of one.
        unit: The unit to give the spacing in. Unset, it is the file's own.
        shape: The only shape that it takes, if the graph is made for one.

    Returns:
        out: The values.
        rate: A sound's samples a second.
        spacing: The size of an element along each axis but the channels. Ones if the file has none.
    """
    given, kind = given_or_file(path), named(dtype) if dtype else None
    value = given.buffer if given else default
    if value is None:
        raise missing("a path or a default")
    if is_bare(value):
        number = as_traced(written(value))
        # A slider that stands on a whole number is still a slider over floats.
        sliding = bool(range) and kind is None and not isinstance(number, bool)
        exact = (sliding or isinstance(number, float)) and running_node().exact
        value = term(value, FLOAT64 if exact else FLOAT32 if sliding else kind)
    value = evaluate(value)
    if shape is not None and value.shape != shape:
        raise NodeError(
            f"this graph is made for the shape {describe(shape)}, and it is {value.describe()}."
        )
    mark = value.channels if channels is None else channels
    seen = labelled(value.view(channels=mark), labels(value))
    converts = kind is not None and kind != seen.dtype and not seen.dtype.names
    out = evaluate(term(seen, kind), main=True) if converts else seen
    outputs: dict[str, Buffer | Term] = {"out": inherited(out, [value])}
    if given and given.rate is not None:
        outputs["rate"] = constant(np.array(given.rate, np.float32))
    if wanted("spacing"):
        outputs["spacing"] = spacing_of(given, out.space, unit)
    return outputs


@node(outputs=(), family="graph", reach=0)
def output(
    x: Buffer,
    path: str | None = None,
    dtype: FileType | None = None,
    feeds: str | None = None,
    rate: float | Buffer | None = None,
    spacing: Step | tuple[Step, ...] | None = None,
    unit: Unit | None = None,
    channel_axis: int | None = None,
) -> None:
    """A result of the graph, which may be written to a file or fed to the next pass.

    Args:
        x: The result.
        path: A file to write, relative to the output folder. {step} is the number of the pass.
        dtype: The type in the file. PNG and JPEG are uint8 by default, from floats in 0…1.
        feeds: The input that takes this value on the next pass.
        rate: Samples a second for a sound file, or frames a second for a video.
        spacing: For a TIFF or NIfTI, the size of an element: one number, or one for each axis.
        unit: The unit in the file. Unset, that of the input whose spacing is wired here; else
            um in a TIFF and mm in a NIfTI.
        channel_axis: The axis that a TIFF or NIfTI is to have as its channels.
    """
    scope = current_tracer().scopes[-1]
    name = current().frame.id.removeprefix(scope.prefix)
    if path and is_queue(x):
        check_wire(Port("x"), x)
    scope.outputs[name] = x
    if rate is not None and not scope.prefix:
        if isinstance(rate, Buffer) and rate.size != 1:
            raise NodeError(f"rate is one number, not {rate.describe()}.")
        scope.outputs[RATE.format(name)] = evaluate(rate)
    if (spacing, channel_axis) != (None, None) and not scope.prefix:
        grid = output_grid(running_node(), x, spacing, unit, channel_axis)
        current_tracer().notes.grids[name] = grid


@node(family="graph")
def step() -> Buffer:
    """The number of the pass in the innermost loop, or of the whole graph, from 0."""
    return current_tracer().pass_number()
