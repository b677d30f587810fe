"""Any input gives a result or a KernelwireError."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelwire.errors import KernelwireError
from kernelwire.glsl import spirv
from kernelwire.glsl.preprocess import Preprocessor
from kernelwire.user.text.layout import probe
from kernelwire.user.text.module import Module
from kernelwire.user.text.shader import ParsedShader
from tests.fuzzing import damaged, examples

FORMS = Path(__file__).parents[2] / "nodes/kernel/forms"
EXTRA = """#define J(a, b) a ## b
#if defined(A) || 2 / 1 > 0x1
struct S { vec2 a; int b[2]; }; const int N = 2 << 1;
#else
#endif
uniform S s = S(vec2(1).yx, int[](1, -N % 3)); uniform mat2 m = {{1, 2}, {3, 4}}, k = inverse(m);
shared float t[gl_WorkGroupSize.x][N]; uniform uint8_t q[] = {1, 2};
void f(inout float v) { KW_ASSERT(v > 0, t[0][1]); KW_PRINT(); }
void main() { f(t[J(1, u)][0]); }"""
VULKAN = """uniform texture2D t[2]; uniform sampler a, b; uniform L { int p; } l[2];
buffer B { uint8_t n; f16vec2 h[]; } c[]; shared int z[2] = {}; layout(r8) uniform imageCube sky;
double never(uint64_t x); uint8_t g(uint8_t x) { return x++ + ~x; } uint g(uint x) { return x; }
vec4 r(texture2D u, sampler s) { return textureLod(sampler2D(u, s), vec2(1.hf), 1); }
void main() { [[unroll]] for (int k = {}; k < 2; k++) c[1].h[g(c[0].n)] *= r(t[k], a).xy;
texture(sampler2D(t[0], b), vec2(atomicLoad(z[0], gl_ScopeDevice, 0, 0))); }"""
SEEDS = [EXTRA, EXTRA, VULKAN, VULKAN, *(path.read_text() for path in sorted(FORMS.glob("*.*")))]
fuzz = settings(max_examples=examples(400))


def load(text):
    with suppress(KernelwireError):
        defines = {"X": 1, "Y": 1, "NUMBER": "int", "SCALE": 2}
        shader = ParsedShader(Preprocessor(defines).run(text, FORMS / "fuzzed.comp"))
        fresh = tuple(port.name for port in shader.interface.outputs)
        assert shader.rewrite(True, True, fresh).text.startswith("#version 4")
        for block in shader.interface.resources:
            assert not block.type.members or "Probed" in probe(block)


@fuzz
@given(st.text())
def test_any_text(text):
    load(text)


@fuzz
@given(damaged(*SEEDS))
def test_damaged_shaders(text):
    load(text)


@cache
def words(name):
    return np.frombuffer(spirv.compile((FORMS / name).read_text()), "<u4")


@fuzz
@given(
    st.sampled_from(["structs.comp", "samplers.comp", "header.comp"]),
    st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 80) | st.integers(0, 2**32 - 1))),
)
def test_damaged_modules(name, changes):
    changed = words(name).copy()
    for at, word in changes[:4]:
        changed[at % len(changed)] = word
    with suppress(KernelwireError):
        assert Module(changed.tobytes()).interface.local
