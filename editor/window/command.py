"""`Command`: something that the user can ask for, from a menu or with a key."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    """The first of `keys` is the one shown. A switch has `is_on`, and one that `parts` has a line
    above it in its menu.
    """

    menu: str
    label: str
    run: Callable[[], object]
    keys: tuple[str, ...] = ()
    enabled: Callable[[], object] = lambda: True
    is_on: Callable[[], bool] | None = None
    help: str = ""
    parts: bool = False
    repeats: bool = False
