"""Any text, in any language, gives a result or a KernelwireError."""

import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelwire.api.examples import examples as example_graphs
from kernelwire.errors import KernelwireError
from kernelwire.user.languages.detection import language_of
from kernelwire.user.languages.given import ShaderText
from kernelwire.user.languages.slang.files import Files
from kernelwire.user.languages.slang.marking import Marker
from kernelwire.user.program import Recipe, load
from tests.fuzzing import damaged, examples

FOLDER = Path(__file__).parent
TOY = """#line 7 "common.glsl"
struct S { vec2 a; int b[2]; } s; const int N = 2; float g = iTime, buffer[N];
float noise2(out S o, vec2 p) { if (p.x > g) return dFdx(p.y); }
void mainImage(out vec4 o, in vec2 p) {
    for (float i, z[N]; i < 3.; i++) o += texture(iChannel0, fwidth(p), -1.) + noise2(s, p);
    if (gl_FragCoord.x < iMouse.x) discard;
    KW_PRINT(o);
}"""
HLSL = """#pragma kernel K A=1
#include "none/../missing.h"
#define N 4
struct P { float2x3 m; float v[N]; }; cbuffer C : register(b0) { float2 gain = float2(1, 2); P p; }
RWByteAddressBuffer raw; AppendStructuredBuffer<P> more; Texture2D t; SamplerState s;
groupshared uint tile[N];
[numthreads(N, 1, 1)] void K(uint3 id : SV_DispatchThreadID) {
    raw.Store2(8, raw.Load2(0)); more.Append(p); InterlockedAdd(tile[id.x], gain.x);
    KW_PRINT(t.SampleLevel(s, gain, 0));
}"""


def fuzz(count):
    return settings(max_examples=examples(count))


def read(text, language, marked=False):
    with suppress(KernelwireError):
        shader = load(Recipe(FOLDER, source=text, language=language, marked=marked)).code
        assert len(shader.source.places) == shader.source.text.count("\n") + 1
        assert shader.rewrite(True, True).text.startswith("#version 4")


@fuzz(200)
@given(
    damaged(TOY, (example_graphs()["ray_marching"].with_suffix("") / "scene.glsl").read_text())
    | st.text()
)
def test_shadertoy(text):
    read(text, "shadertoy")


@fuzz(200)
@given(damaged(TOY, HLSL, most=20) | st.text())
def test_what_is_read_before_slangs_compiler(text):
    assert language_of(text.replace("@", ""), None, "main") in ("glsl", "shadertoy", "hlsl")
    with suppress(KernelwireError):
        files = Files(ShaderText(text, None, [FOLDER], {}, lambda path: None))
        assert all(
            own.name in text
            for own in files.declarations().values()
            if text.isascii() and "\\" not in text
        )


@fuzz(100)
@given(damaged(HLSL))
def test_marks_for_the_debugger_only_add_to_the_text(text):
    # `load` takes these to mean that the shader cannot be marked.
    with suppress(KernelwireError, LookupError, ValueError):
        code = Files(ShaderText(text, None, [FOLDER], {}, lambda path: None)).code
        letters = iter(Marker(code, [FOLDER]).marked(code[None], None, "own"))
        assert all(letter in letters for letter in code[None])


@fuzz(8)
@given(damaged(re.sub("#include.*", "", HLSL), most=1), st.booleans())
def test_hlsl(text, marked):
    pytest.importorskip("slangpy")
    read(text, "hlsl", marked)
