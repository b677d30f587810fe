"""Every failure that Kernelwire reports, and the exit status that goes with it."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class KernelwireError(Exception):
    """A failure whose message says what was wrong, where, and what to do."""

    exit_status = 1

    def __init__(self, reason: str, node: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.node = node

    def __str__(self) -> str:
        return f"{self.node}: {self.reason}" if self.node else self.reason


class NodeError(KernelwireError):
    """A node cannot do its work with what it was given."""


class DispatchError(NodeError):
    """A dispatch setting does not suit the node or the device."""


class ExpectationError(NodeError):
    """An `expect` node saw other values."""


class GraphError(KernelwireError):
    """The graph, or the call that runs it, is not valid."""

    exit_status = 2


class FileError(KernelwireError):
    """A file cannot be read or written."""

    exit_status = 2


class DeviceError(KernelwireError):
    """There is no usable GPU."""

    exit_status = 2


class DeviceLostError(DeviceError):
    """The GPU was reset, or runs nothing. Only a new process can use it again."""


@contextmanager
def naming(node: str) -> Iterator[None]:
    """An error that is raised meanwhile, and names no node, is this node's."""
    try:
        yield
    except KernelwireError as error:
        error.node = error.node or node
        raise


def warn_caller(message: str) -> None:
    """Raise a RuntimeWarning at the nearest line outside Kernelwire."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("kernelwire."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RuntimeWarning, stacklevel=level)


def suggest(name: str, known: Iterable[str]) -> str:
    """The sentence that follows "there is no such name": the nearest one, or the choices."""
    names = list(known)
    if close := get_close_matches(str(name).strip().lower(), names, n=1):
        return f"Did you mean {close[0]!r}?"
    if not names:
        return "There are none."
    return f"Choose from: {', '.join(names[:24])}{', …' if len(names) > 24 else '.'}"
