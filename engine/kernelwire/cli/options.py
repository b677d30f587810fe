"""Arguments that several commands share."""

import json
import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..errors import GraphError
from ..packs import add_file


def _seconds(value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise typer.BadParameter("nan is not a number of seconds.")
    return value


def _load_packs(files: list[Path] | None) -> None:
    for file in files or []:
        add_file(file)


Packs = Annotated[
    list[Path] | None,
    typer.Option(
        "--pack", callback=_load_packs, metavar="FILE.py", help="Load the nodes of a Python file."
    ),
]
GraphName = Annotated[
    str, typer.Argument(metavar="GRAPH", help="A graph file, or the name of an example.")
]
Inputs = Annotated[
    list[str] | None,
    typer.Option("--input", metavar="NAME=FILE", help="Read an input from this file."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NODE.PARAM=VALUE", help="Set a parameter for this run."),
]
DeviceIndex = Annotated[
    int | None, typer.Option("--device", min=0, help="An index from `kernelwire devices`.")
]
Check = Annotated[bool, typer.Option("--check", help="Catch faults in your kernels.")]
NoFuse = Annotated[bool, typer.Option("--no-fuse", help="Give each node its launch.")]
Strict = Annotated[bool, typer.Option("--strict", help="Fail on any warning.")]
Timeout = Annotated[
    float | None,
    typer.Option(min=0, callback=_seconds, metavar="SECONDS", help="Stop a run that takes longer."),
]


def passes(text: str) -> int | Literal["all"]:
    """The value of --steps."""
    if text.strip().lower() == "all":
        return "all"
    with suppress(ValueError):
        if int(text) > 0:
            return int(text)
    raise typer.BadParameter(f"{text!r} is not a number from 1, or all.", param_hint="'--steps'")


def pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    """Options written NAME=VALUE."""
    found = {}
    for text in texts or []:
        name, sign, value = text.partition("=")
        if not sign or not name.strip():
            raise GraphError(f"{option} takes NAME=VALUE, not {text!r}.")
        found[name.strip()] = value
    return found


def named_files(texts: list[str] | None, option: str) -> dict[str, Path]:
    """Options written NAME=FILE. Most shells leave a ~ after the = as it is."""
    found = pairs(texts, option)
    for name, file in found.items():
        if not file.strip():
            raise GraphError(f"{option} {name}= names no file. Put no space after the =.")
    return {name: Path(os.path.expanduser(file)) for name, file in found.items()}  # noqa: PTH111


def parsed(text: str) -> Any:
    """A value as typed: JSON, a list without its brackets, or else text."""
    spelled = {"True": "true", "False": "false", "None": "null", "nan": "NaN", "inf": "Infinity"}
    for attempt in (spelled.get(text, text), f"[{text}]" if "," in text else ""):
        try:
            return json.loads(attempt)
        except (ValueError, RecursionError):
            continue
    try:
        # JSON has no ".5".
        return float(text)
    except ValueError:
        return text


def settings(texts: list[str] | None) -> dict[str, Any]:
    return {name: parsed(value) for name, value in pairs(texts, "--set").items()}
