"""A Shadertoy shader as a compute shader: shaders/user/shadertoy.glsl around the user's text.

Thread (x, y) is the pixel in column x of row y, counted from the top as in every picture here. The
site counts from the bottom, so `fragCoord` is turned over, and the node turns the channels over.
"""

import re
from dataclasses import replace

from tree_sitter import Node

from ...glsl.names import escaped
from ...glsl.preprocess import Preprocessor
from ...glsl.source import Place, Source, fault
from ...glsl.syntax import Edits, Syntax, arguments, child, children, declarators, functions, walk
from ...glsl.templates import SHADERS, render
from ..text.zeroing import zeroed
from .derivatives import rewrite_derivatives
from .given import ShaderText

OUTPUT = "out"
CHANNELS = ("iChannel0", "iChannel1", "iChannel2", "iChannel3")
UNIFORMS = {
    "iResolution": "vec3", "iTime": "float", "iTimeDelta": "float", "iFrameRate": "float",
    "iFrame": "int", "iMouse": "vec4", "iDate": "vec4", "iSampleRate": "float",
    "iChannelTime": "float[4]", "iChannelResolution": "vec3[4]",
}  # fmt: skip

_MACROS: dict[str, object] = {"HW_PERFORMANCE": 1}
_FRAME = "user/shadertoy.glsl"
# Keywords and functions that desktop GLSL has and WebGL 2 has not, so shaders use them as names.
_DESKTOP_ONLY = re.compile(
    r"\b(buffer|shared|precise|packed|noise[1-4]|fma|frexp|ldexp|barrier|findLSB|findMSB|bitCount"
    r"|bitfield(Extract|Insert|Reverse)|(un)?pack[SU]norm4x8|uaddCarry|usubBorrow|[iu]mulExtended"
    r"|textureGather|imageSize|imageLoad|imageStore)\b"
)


def translate(given: ShaderText) -> Source:
    source = replace(given, defines=_MACROS | dict(given.defines)).expanded()
    syntax = Syntax(zeroed(_renamed(source)))
    text, edits = syntax.source.text, Edits(syntax.source.text)
    entry = _entry(syntax, functions(syntax).get("mainImage", []))
    _drop_other_host(syntax, edits)
    _rewrite_fragment_code(syntax, edits)
    is_called = len(re.findall(r"\bmainImage\b", text)) > 1
    runs_once = [] if is_called else [range(entry.start_byte, entry.end_byte)]
    used = set(re.findall(r"\w+", text)) - _globals(syntax)
    frame = render(
        _FRAME,
        uniforms={name: kind for name, kind in UNIFORMS.items() if name in used},
        channels=[name for name in CHANNELS if name in used],
        output=escaped(OUTPUT),
        derivatives=rewrite_derivatives(syntax, edits, runs_once),
    )
    return _framed(replace(source, text=edits.apply()), frame, source.place(entry.end_point[0]))


def _renamed(source: Source) -> Source:
    """With other names for what the shader declares, and desktop GLSL has already."""
    after_a_type = re.findall(r"\b(?!return\b|else\b)\w+\s+(?=(\w+))", source.text)
    declared = {"buffer", "shared", "precise", *after_a_type}
    text = _DESKTOP_ONLY.sub(lambda m: escaped(m[0]) if m[0] in declared else m[0], source.text)
    return replace(source, text=re.sub(r"\bgl_FragCoord\b", "kw_FragCoord", text))


def _entry(syntax: Syntax, candidates: list[Node]) -> Node:
    pattern = r"void\s+mainImage\s*\([^,]*\bvec4\b[^,]*,[^,]*\bvec2\b[^,]*\)"
    for function in candidates:
        if re.fullmatch(pattern, syntax.text(child(function, "function_declarator"))):
            return function
    if syntax.root.has_error and not candidates:
        raise syntax.syntax_error(syntax.root)
    place = syntax.place(candidates[0]) if candidates else None
    raise fault(place, "a Shadertoy shader needs `void mainImage(out vec4 color, in vec2 coord)`.")


def _drop_other_host(syntax: Syntax, edits: Edits) -> None:
    """Take out a fragment shader's own `main`, inputs and outputs."""
    for node in syntax.root.children:
        if re.match(r"void\s+main\s*\(|(layout\s*\([^)]*\)\s*)?(in|out)\s", syntax.text(node)):
            edits.replace(node, "")


def _globals(syntax: Syntax) -> set[str]:
    """A shader that comes from another host declares the site's uniforms itself."""
    found = children(syntax.root, "declaration")
    return {syntax.field(part, "name") for node in found for part in declarators(node)}


def _rewrite_fragment_code(syntax: Syntax, edits: Edits) -> None:
    for match in re.finditer(r"\bdiscard\b", syntax.source.text):
        edits.replace_span(*match.span(), "kw_discarded = true")
    for node in walk(syntax.root):
        if node.type != "function_call":
            continue
        name, given = syntax.field(node, "function"), arguments(node)
        # Only a fragment shader may give a bias. Here it counts from level 0, so it is the level.
        if name in ("texture", "textureProj") and len(given) == 3:
            edits.replace_span(node.start_byte, node.start_byte + len(name), f"{name}Lod")


def _framed(source: Source, frame: str, last: Place) -> Source:
    """The user's lines in place of the frame's `kw_shader`. The pixel is stored on line `last`."""
    own = Preprocessor().run(frame, SHADERS / _FRAME)
    lines: list[str] = []
    places: list[Place] = []
    for line, place in zip(own.text.split("\n"), own.places, strict=True):
        if line == "kw_shader":
            lines.append(source.text)
            places += source.places
        else:
            lines.append(line)
            places.append(last if "imageStore" in line else place)
    return replace(source, text="\n".join(lines), places=tuple(places))
