"""Plans as commands: plain data that `gpu` runs and that an export writes out."""

from .data import (
    Barrier,
    BindBuffer,
    BindTexelBuffer,
    BindTexture,
    BindUniforms,
    ClearSlot,
    Command,
    CommandList,
    CopySlot,
    Flush,
    MoveTexels,
    RunLoop,
    RunShader,
    SetUniform,
    Task,
    TextureObject,
)
from .lower import lower

__all__ = [
    "Barrier",
    "BindBuffer",
    "BindTexelBuffer",
    "BindTexture",
    "BindUniforms",
    "ClearSlot",
    "Command",
    "CommandList",
    "CopySlot",
    "Flush",
    "MoveTexels",
    "RunLoop",
    "RunShader",
    "SetUniform",
    "Task",
    "TextureObject",
    "lower",
]
