"""Telling a listener which node is at work, so that it knows whom to name if the process dies."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


@contextmanager
def listening(hear: Callable[[str], None] | None) -> Iterator[None]:
    """Meanwhile any `hear` gets each node's id, and a launch that may crash is waited for."""
    token = listener.set(hear)
    try:
        yield
    finally:
        listener.reset(token)


def announce(node: str) -> None:
    if hear := listener.get():
        hear(node)
