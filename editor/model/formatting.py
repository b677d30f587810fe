"""Formatting messages, numbers, times and sizes for display."""

import re
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from .advice import for_editor

# The first input of `math` is named a.
_OPENING = re.compile(
    r"(a(?! (is|has|takes|must|needs|cannot) )|an|the|there|this|its?|no|cannot|give|each|select"
    r"|local size) "
)


def sentence(reason: str) -> str:
    """An error's reason in the editor's terms, with a capital unless it starts with a name."""
    reason = for_editor(reason)
    return reason[0].upper() + reason[1:] if _OPENING.match(reason) else reason


def plain(prose: str) -> str:
    """Help or a message without the backticks around its names."""
    return re.sub(r"`([^`'\n]+)`", r"\1", prose)


def showable(text: str) -> str:
    """The text without NULs and lone surrogates, which JSON can hold and Dear PyGui cannot."""
    return text.replace("\0", "?").encode(errors="replace").decode()


def format_percent(share: float) -> str:
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.99 < share < 1:
        return ">99%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def format_time(ms: float | None) -> str:
    if ms is None:
        return ""
    if ms < 0.0995:
        return f"{ms * 1000:.2g} µs" if ms >= 0.001 else "<1 µs"
    return f"{ms:.3g} ms" if 1 <= ms < 999.5 else f"{ms:.2f} ms" if ms < 1 else f"{ms / 1000:.1f} s"


def format_bytes(count: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if count < 1024:
            return f"{count:.{3 if count < 999.5 else 4}g} {unit}"
        count /= 1024
    return f"{count:.3g} GiB"


def format_date(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def counted(count: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith(("ch", "ss")) else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def format_number(value: Any, digits: int | None = None) -> str:
    """A NumPy number in so many digits, or in the fewest that identify it."""
    if isinstance(value, np.bool_):
        return "true" if value else "false"
    if isinstance(value, np.complexfloating):
        sign = "-" if value.imag < 0 else "+"
        return f"{format_number(value.real, digits)}{sign}{format_number(abs(value.imag), digits)}j"
    if isinstance(value, float | np.floating):
        return "NaN" if np.isnan(value) else f"{value:.{digits}g}" if digits else str(value)
    return str(value)


def listed(texts: Sequence[str], most: int) -> str:
    """The first few with commas between, and an ellipsis if there are more."""
    return ", ".join([*texts[:most], "…"] if len(texts) > most else texts)
