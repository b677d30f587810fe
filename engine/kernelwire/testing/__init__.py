"""Testing nodes and kernels: `check_node`, and a pytest plugin that runs *.test.json graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .sweep import CheckFailure, check_node

__all__ = ["CheckFailure", "check_node"]


def __getattr__(name: str) -> Any:
    # pytest loads the plugin in every project, and most of them should not wait for the engine.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.sweep"), name)


def __dir__() -> list[str]:
    return __all__
