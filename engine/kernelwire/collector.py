"""Keeping Python's cycle collector out of work that makes many objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    """The collector would go over a growing trace again and again: a quarter of a long trace."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@contextmanager
def importing() -> Iterator[None]:
    """What an import makes lives on, and looking for garbage in it takes a fifth of its time."""
    with uncollected():
        yield
        if not gc.get_freeze_count():
            # This moves every object to the oldest generation without looking at any.
            gc.freeze()
            gc.unfreeze()
