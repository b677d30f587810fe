"""`KernelSpec`: a kernel described by a template and a few choices. docs/specs.md shows how."""

from .binding import Binding
from .spec import KernelSpec

__all__ = ["Binding", "KernelSpec"]
