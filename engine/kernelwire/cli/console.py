"""Printing. Node ids and file names are users' text, so nothing is read as markup."""

import io
import os
import sys
from collections.abc import Iterable, Sequence
from functools import partial

from rich import box
from rich.console import Console
from rich.table import Table

_literal = partial(Console, markup=False, highlight=False, emoji=False)
console, errors = _literal(soft_wrap=True), _literal(soft_wrap=True, stderr=True)

ONE_FRAME = "One pass reads one frame. --steps all plays the whole video."
STRICT = "with --strict, a warning is a failure."


def print_any_text() -> None:
    """Windows gives a pipe or a file its old code page, which lacks most letters, so ask for UTF-8.

    What an encoding that the user chose cannot hold is escaped.
    """
    is_ours = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if is_ours else None, errors="backslashreplace")


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A column whose name starts with ">" is aligned to the right."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in columns:
        is_right = name.startswith(">")
        table.add_column(name.lstrip(">"), justify="right" if is_right else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    # In a pipe or a log, a row stays on one line.
    (console if console.is_terminal else _literal(width=500)).print(table)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        errors.print(f"warning: {warning}", style="yellow")


def print_error(message: object) -> None:
    errors.print(f"error: {message}", style="red")
