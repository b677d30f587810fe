"""Kernelwire: GPU compute as a graph of nodes.

Each name is imported on first use, so importing the package costs nothing and opens no device.
"""

from importlib import import_module

# Type checkers know this name. Importing `typing` for it would take longer than all else here.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .api.debugging import debug, watch
    from .api.direct import run_node, synchronize, upload
    from .api.graph import Graph, load
    from .api.launcher import Launcher
    from .errors import (
        DeviceError,
        DispatchError,
        ExpectationError,
        FileError,
        GraphError,
        KernelwireError,
        NodeError,
    )
    from .files.take import Take
    from .frontend import call, jit, repeat
    from .kernel import Buffer, Dispatch, node
    from .live import Live
    from .result import LaunchReport, NodeReport, Result
    from .runtime.session import Session
    from .spec import Binding, KernelSpec

__all__ = [
    "Binding",
    "Buffer",
    "DeviceError",
    "Dispatch",
    "DispatchError",
    "ExpectationError",
    "FileError",
    "Graph",
    "GraphError",
    "KernelSpec",
    "KernelwireError",
    "LaunchReport",
    "Launcher",
    "Live",
    "NodeError",
    "NodeReport",
    "Result",
    "Session",
    "Take",
    "call",
    "debug",
    "jit",
    "load",
    "node",
    "repeat",
    "run_node",
    "synchronize",
    "upload",
    "watch",
]

_HOMES = {
    "api.debugging": "debug watch",
    "api.direct": "run_node synchronize upload",
    "api.graph": "Graph load",
    "api.launcher": "Launcher",
    "errors": "DeviceError DispatchError ExpectationError FileError GraphError KernelwireError "
    "NodeError",
    "files.take": "Take",
    "frontend": "call jit repeat",
    "kernel": "Buffer Dispatch node",
    "spec": "Binding KernelSpec",
    "live": "Live",
    "result": "LaunchReport NodeReport Result",
    "runtime.session": "Session",
}


def __getattr__(name: str) -> "Any":
    for module, names in _HOMES.items():
        if name in names.split():
            from .collector import importing

            with importing():
                globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
            return globals()[name]
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
