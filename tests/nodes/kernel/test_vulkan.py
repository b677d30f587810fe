"""Extensions of Vulkan's GLSL, and headers that are shared with other stages and drivers."""

import numpy as np
import pytest

import kernelwire as kw

Y = "writeonly buffer Y { float y[8]; };"
HEAD = """#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_null_initializer : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
"""
RELAXED = "gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelaxed"
HEADER = """struct Ray { rayQueryEXT query; }; const uint64_t BIG = 1ul << 40;
    layout(buffer_reference) buffer Pointer { float at[]; };
    float edge(float x) { if (x < 0.0) discard; return fwidth(x); }
    float edges(float x) { return edge(x) + subgroupAdd(x); }
    float first(Pointer p, bfloat16_t x) { return p.at[0]; }
    float hash(uint64_t x) { return float(x + BIG); } float hash(uint x) { return 3.0; }"""
# Each sets y to 3.
FORMS = {
    "attributes": ("", "float s = 0; [[unroll]] for (int k = 0; k < 3; k++) s++; y[i] = s;"),
    "a shared header": (HEADER, "y[i] = hash(i);"),
    "shared memory sized by length()": (
        "uniform U { float w[8], g; }; shared float tile[w.length()];",
        "tile[i] = 3.0; y[i] = tile[i];",
    ),
    "empty initialisers": (
        "struct S { vec2 a[2]; bool b; }; const int N = 2; S all[N] = {};",
        "float z[N] = {}, one = { }; y[i] = 3.0 + z[1] + one + all[1].a[1].y;",
    ),
    "an empty initialiser of shared memory": (
        "shared uint bins[gl_WorkGroupSize.x * 3][2] = {}, total = {};",
        "atomicAdd(bins[23][1], 1u); barrier(); y[i] = bins[23][1] - 5u + total;",
    ),
    "nested empty initialisers": (
        "struct S { float a[2]; float b; };",
        "S s[2] = {{}, {{}, 3.0}}; y[i] = s[0].b + s[1].a[1] + s[1].b;",
    ),
    "offsets of tightly packed members": (
        """buffer B { layout(offset = 0) uint16_t a; layout(offset = 2) uint16_t b; } q;
        layout(scalar) buffer C { float c; layout(offset = 4) vec3 d; } r;""",
        "y[i] = 3.0 + q.b + r.d.z;",
    ),
    "float16 matrices and uniforms": (
        "uniform U { float16_t w[1]; layout(offset = 2) float16_t g; }; shared f16vec4 s[8];",
        "s[i] = f16vec4(g); s[i].xy += f16mat2(1.5hf) * f16vec2(2.0 + w[0]); y[i] = s[i].y;",
    ),
    "atomics with scopes": (
        "shared uint n; workgroupcoherent buffer Z { int z[8]; };",
        f"""if (i == 0u) atomicStore(n, 3u, {RELAXED});
        controlBarrier(gl_ScopeWorkgroup, {RELAXED});
        atomicAdd(z[i], 1, {RELAXED}); y[i] = atomicLoad(n, {RELAXED});""",
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_runs_and_is_checked(run, form):
    declared, body = FORMS[form]
    uniforms = {"w": [0], "g": 0} if "uniform" in declared else {}
    result = run(Y + declared, body, head=HEAD, check=True, uniforms=uniforms)
    assert result["y"].tolist() == [3] * 8
    assert not result.warnings
    assert "int64" not in result.launches[-1].glsl()


def test_a_slip_in_a_function_that_is_not_called_is_still_reported(run):
    with pytest.raises(kw.KernelwireError, match=r"line 7: .*slip"):
        run(Y + HEADER + "float later() { return slip; }", "y[i] = 0.0;", head=HEAD)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16", "int16"])
def test_narrow_integers_wrap_around_as_in_numpy(run, dtype):
    ends, kind = np.iinfo(dtype), f"{dtype}_t"
    a = np.array([ends.min, ends.max, ends.max - 1, 0, 1, 100, 77, ends.max // 2], dtype)
    b = np.roll(a, 3)
    declared = f"""readonly buffer A {{ {kind} a[]; }}; readonly buffer B {{ {kind} v[]; }} b;
        struct Row {{ {kind} stored, counted, before; int sum, mixed, wide, own; }};
        writeonly buffer Y {{ Row y[]; }};
        int bits({kind} x) {{ return 1; }} int bits(int x) {{ return 2; }}
        int bits(uint x) {{ return 3; }}"""
    body = f"""y[i].stored = {kind}(int(i) * 9999 - 20000);
        {kind} c = a[i]; y[i].before = c++; c *= b.v[i]; --c; y[i].counted = c;
        y[i].sum = int(~(a[i] + b.v[i]) << 1);
        y[i].mixed = (a[i] - 200) / 2 * 2; y[i].wide = a[i];
        y[i].own = bits(c) + 10 * bits(int(c));"""
    result = run(declared, body, {"a": a, "b": b}, head=HEAD, check=True)
    y, wide = result["y"], a.astype(int)
    assert y["stored"].tolist() == (np.arange(8) * 9999 - 20000).astype(dtype).tolist()
    assert y["before"].tolist() == y["wide"].tolist() == a.tolist()
    assert y["counted"].tolist() == ((a + 1) * b - 1).tolist()
    assert y["sum"].tolist() == (~(a + b) << 1).tolist()
    assert y["mixed"].tolist() == (np.fix((wide - 200) / 2) * 2).tolist()
    assert y["own"].tolist() == [21] * 8
    assert not result.warnings


def test_float16_is_rounded_as_in_numpy(run):
    x = np.float32([0.1, -1 / 3, 2049, 2051, 65519, 1e-7, 3e-8, np.inf])
    declared = """readonly buffer X { float x[]; }; readonly buffer H { float16_t h[]; };
        writeonly buffer Y { f16vec4 y[]; }; writeonly buffer Z { uint16_t z[]; };"""
    body = """y[i] = f16vec4(x[i], 0.1hf, x[i] * 2.0, 0); y[i].w = h[i] * 0.75HF;
        z[i] = float16BitsToUint16(h[i]);"""
    result, half = run(declared, body, {"x": x, "h": x}, head=HEAD), x.astype("f2")
    with np.errstate(over="ignore"):
        expected = [half, np.full(8, 0.1, "f2"), (x * 2).astype("f2"), half * np.float16(0.75)]
    assert result["y"].T.tolist() == np.array(expected).tolist()
    assert result["z"].tolist() == half.view("u2").tolist()


def test_quantized_weights_are_read_from_a_table(run):
    declared = """struct Block { float16_t scale; uint8_t codes[4]; };
        readonly buffer W { Block w[]; }; const struct { uint8_t x; } LOW = {uint8_t(15)};"""
    body = """const uint8_t code = w[0].codes[i / 2u];
        int nibble = i % 2u == 0u ? int(code & 0xFu & LOW.x) : code >> 4;
        y[i] = float(w[0].scale) * (nibble - 8) + (gl_GlobalInvocationID.x << 9);"""
    w = np.array([(0.5, [0x10, 0x32, 0x54, 0x76])], [("scale", "f2"), ("codes", "u1", 4)])
    result, i = run(Y + declared, body, {"w": w}, head=HEAD, check=True), np.arange(8)
    assert result["y"].tolist() == (0.5 * (i - 8) + 512 * i).tolist()


def test_narrow_numbers_are_packed_and_unpacked(run):
    body = """u8vec4 parts = unpack8(0x80402010u + i); i8vec2 pair = unpack8(-2s);
        y[i] = float(pack32(parts.wzyx) >> 24) + pair.x + pair.y;
        y[i] += unpackFloat2x16(0x40000000u).y;"""
    assert run(Y, body, head=HEAD)["y"].tolist() == list(range(15, 23))


@pytest.mark.parametrize(
    ("kind", "value"), [("uint8_t", 256), ("int16_t", 0.5), ("float16_t", 1e5)]
)
def test_a_number_that_narrow_storage_cannot_hold_is_refused(run, kind, value):
    with pytest.raises(kw.KernelwireError, match=rf"x \({kind}\[\]\) cannot hold 1 of"):
        run(Y + f"readonly buffer X {{ {kind} x[]; }};", "y[i] = x[0];", {"x": [1, value]})
