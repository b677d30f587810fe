"""Which language a shader is written in."""

import re
from pathlib import Path
from typing import Literal, TypeAlias

from ...glsl.source import fault

Language: TypeAlias = Literal["auto", "glsl", "shadertoy", "hlsl", "slang"]

SUFFIXES: dict[str, Language] = {
    ".hlsl": "hlsl", ".slang": "slang", ".shadertoy": "shadertoy", ".toy": "shadertoy",
}  # fmt: skip

_HLSL = re.compile(
    r"\[\s*numthreads\s*\(|#\s*pragma\s+kernel\b|:\s*SV_(Dispatch|Group)|\b(RW|Structured)\w+\s*<",
    re.IGNORECASE,
)
_WGSL = re.compile(r"@(compute|workgroup_size|fragment|group)\b")
_ENTRY = re.compile(r"\b(void\s+main|mainImage|(?i:numthreads))\s*\(")
_ONLY_GLSL = re.compile(r"#\s*version\b|\blocal_size_x\b")


def is_shader(text: str) -> bool:
    """Whether a text, such as the clipboard's, has an entry point in any language."""
    return bool(_ENTRY.search(text) or _WGSL.search(text))


def is_hlsl(code: str) -> bool:
    """Whether it has words that only HLSL and Slang have."""
    return bool(_HLSL.search(code)) and not _ONLY_GLSL.search(code)


def language_of(code: str, file: Path | None, entry: str) -> Language:
    """`code` has no comments, and is expanded if GLSL's preprocessor could expand it.

    A shader with GLSL's entry point is GLSL, whatever its file is called.
    """
    suffix = file.suffix.lower() if file else ""
    has_entry = re.search(rf"\bvoid\s+{re.escape(entry)}\s*\(\s*(void\s*)?\)", code)
    # Other hosts call mainImage from the main of a fragment shader.
    is_toy = re.search(r"\bmainImage\b", code)
    if has_entry and not is_hlsl(code) and not (is_toy and re.search(r"\bgl_Frag", code)):
        return "glsl"
    if suffix == ".wgsl" or _WGSL.search(code):
        raise fault(None, "this is WGSL, and a kernel takes GLSL, Shadertoy, HLSL or Slang.")
    if suffix in SUFFIXES:
        return SUFFIXES[suffix]
    if is_hlsl(code):
        return "hlsl"
    return "shadertoy" if is_toy else "glsl"
