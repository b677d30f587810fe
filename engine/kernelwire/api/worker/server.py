"""The worker's side: it answers calls until the pipe is closed."""

import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module

from ...errors import KernelwireError, NodeError
from .channel import Channel
from .process import attach


def serve() -> None:
    channel = attach()
    # Imports make no garbage, and looking for it takes a fifth of their time.
    gc.disable()
    from ...gpu.progress import listening
    from ...kernel.node import node_type

    node_type("math")
    gc.freeze()
    gc.enable()
    # By an exception, so that a write removes its draft.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with listening(channel.announce), suppress(EOFError, ConnectionError):
        if (device := channel.receive()) is not None:
            os.environ["KERNELWIRE_DEVICE"] = str(device)
        while True:
            _answer(channel)


def _answer(channel: Channel) -> None:
    """Each answer is a pair: whether the call failed, and its error or its result."""
    function, arguments, named = channel.receive()
    try:
        if isinstance(function, str):
            module, _, name = function.partition(":")
            function = getattr(import_module(module), name)
        answer = False, function(*arguments, **named)
    except Exception as error:
        answer = True, _explained(error, channel.node)
    channel.send(answer)


def _explained(error: Exception, node: str | None) -> KernelwireError:
    if isinstance(error, KernelwireError):
        return error
    if os.environ.get("KERNELWIRE_DEBUG"):
        sys.excepthook(*sys.exc_info())
    if isinstance(error, MemoryError):
        return NodeError("there is not enough memory.", node)
    return NodeError(
        f"Kernelwire failed with {error!r}. Set KERNELWIRE_DEBUG=1 to see where.", node
    )
