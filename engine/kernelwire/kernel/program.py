"""The old home of a name that the editor still imports."""

from ..user.program import SHADER_SUFFIXES

__all__ = ["SHADER_SUFFIXES"]
