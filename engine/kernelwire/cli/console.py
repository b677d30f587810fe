"""Printing. Node ids and file names are users' text, so nothing is read as markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A column whose name starts with ">" is aligned to the right."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in columns:
        side = name.startswith(">")
        table.add_column(name.lstrip(">"), justify="right" if side else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    # In a pipe or a log, a row stays on one line.
    wide = Console(markup=False, highlight=False, emoji=False, width=500)
    (console if console.is_terminal else wide).print(table)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        errors.print(f"warning: {warning}", style="yellow")
