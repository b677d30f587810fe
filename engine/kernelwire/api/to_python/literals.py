"""Values as Python writes them, broken into lines where they are too long for one."""

import json
from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np

from ...dtypes import to_json

WIDTH, INDENT = 100, "    "


@dataclass(frozen=True)
class Verbatim:
    """Python that is written as it is."""

    text: str


@dataclass(frozen=True)
class PythonCall:
    function: str
    arguments: list[Any]
    keywords: dict[str, Any]


def quoted(text: str) -> str:
    return (
        json.dumps(text, ensure_ascii=False) if text.replace("\n", "").isprintable() else repr(text)
    )


def one_line(value: Any) -> str:
    if parts := _parts(value):
        opening, items, closing = parts
        return opening + ", ".join(label + one_line(item) for label, item in items) + closing
    if isinstance(value, Verbatim):
        return value.text
    if isinstance(value, np.generic):
        return one_line(value.item())
    if isinstance(value, float) and not isfinite(value):
        return str(value).replace("inf", "np.inf").replace("nan", "np.nan")
    return quoted(value) if isinstance(value, str) else repr(value)


def lines(value: Any, before: str, after: str = "", indent: str = INDENT) -> list[str]:
    """The value between two texts, at this indentation."""
    whole, inner = f"{indent}{before}{one_line(value)}{after}", indent + INDENT
    if len(whole) <= WIDTH:
        return [whole]
    if isinstance(value, str) and "\n" in value.strip():
        body = [inner + quoted(line) for line in value.splitlines(keepends=True)]
        return [f"{indent}{before}(", *body, f"{indent}){after}"]
    if (parts := _parts(value)) is None:
        return [whole]
    opening, items, closing = parts
    body = []
    for label, item in items:
        is_number = not label and isinstance(item, int | float)
        if is_number and body and len(filled := f"{body[-1]} {one_line(item)},") <= WIDTH:
            body[-1] = filled
        else:
            body += lines(item, label, ",", inner)
    return [f"{indent}{before}{opening}", *body, f"{indent}{closing}{after}"]


def _parts(value: Any) -> tuple[str, list[tuple[str, Any]], str] | None:
    """What opens it, its items with the text before each, and what closes it."""
    if isinstance(value, np.ndarray):
        value = to_json(value)
    if isinstance(value, PythonCall):
        named = [(f"{name}=", item) for name, item in value.keywords.items()]
        return f"{value.function}(", [*(("", item) for item in value.arguments), *named], ")"
    if isinstance(value, dict):
        return "{", [(f"{one_line(key)}: ", item) for key, item in value.items()], "}"
    if isinstance(value, list | tuple):
        return "[", [("", item) for item in value], "]"
    return None
