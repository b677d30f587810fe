"""Which extensions a shader needs that a driver lacks. Its compiler seldom says."""

import re
from collections.abc import Collection, Sequence

from .spirv import uses_int64

INT64 = "GL_ARB_gpu_shader_int64"
SPIRV = "GL_ARB_gl_spirv"

_DIRECTIVE = re.compile(r"^#\s*extension\s+(\w+)\s*:\s*(?:require|enable|warn)", re.MULTILINE)
# The driver lists one extension for all of GL_KHR_shader_subgroup_basic and its kin.
_SUBGROUP_PART = re.compile(r"(?<=GL_KHR_shader_subgroup)_\w+")


def lacking(shader: str | bytes, offered: Collection[str]) -> list[str]:
    """The extensions that GLSL text asks for, or a SPIR-V binary needs, and are not offered."""
    if isinstance(shader, bytes):
        needed = [SPIRV, INT64] if uses_int64(shader) else [SPIRV]
    else:
        needed = _DIRECTIVE.findall(_SUBGROUP_PART.sub("", shader))
    return [name for name in dict.fromkeys(needed) if name not in offered]


def needs(names: Sequence[str]) -> str:
    """The reason to give when a shader fails for want of these."""
    noun = "extension" if len(names) == 1 else "extensions"
    advice = " Give it as GLSL instead." if SPIRV in names else ""
    return f"the shader needs the {noun} {' and '.join(names)}, which this driver lacks.{advice}"
