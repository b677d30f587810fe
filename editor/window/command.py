"""`Command`: something that the user can ask for, from a menu or with a key."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    """A menu item and its shortcuts, of which the first is shown.

    A toggle has `is_on`. With `separator`, the menu has a line above it.
    """

    menu: str
    label: str
    run: Callable[[], object]
    keys: tuple[str, ...] = ()
    enabled: Callable[[], object] = lambda: True
    is_on: Callable[[], bool] | None = None
    help: str = ""
    separator: bool = False
    repeats: bool = False
