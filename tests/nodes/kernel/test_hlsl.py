"""HLSL and Slang. Each compilation starts a process, so each shader here checks several things."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kernelwire as kw
from kernelwire.testing import check_node
from kernelwire.user.languages.slang import compiler

RNG = np.random.default_rng(0)
MAIN = "[numthreads(4, 1, 1)]\nvoid Main(uint3 id : SV_DispatchThreadID)"


def run(source, inputs=None, dispatch=None, **params):
    params = {"source": source, **params} if source else params
    return kw.run_node("kernel", inputs, params, dispatch=dispatch, check=True)


@pytest.fixture
def slang():
    pytest.importorskip("slangpy")


def test_names_are_the_users(slang):
    source = f"""
    struct Body {{ float3 position; float input; uint a_0; }};
    StructuredBuffer<Body> buffer : register(t0);
    RWStructuredBuffer<float> output, in_;
    cbuffer Settings : register(b0) {{
        float step;  // range 0 4
        float2 _Shift;
    }};
    float gain = 2.0f;
    {MAIN} {{
        Body body = buffer[id.x];
        float position = body.position.y;
        for (int i = 0; i < 2; i++) position += _Shift[i];
        for (int i = 0; i < 2; i++) position += body.a_0;
        output[id.x] = gain * (position + body.input * step);
        in_[id.x] = 1;
    }}"""
    bodies = np.zeros(4, [("position", "f4", 3), ("input", "f4"), ("a_0", "u4")])
    bodies["position"][:, 1], bodies["input"], bodies["a_0"] = [1, 2, 3, 4], 10, 100
    result = run(source, {"buffer": bodies}, uniforms={"step": 3, "_Shift": [0.5, 0.25]})
    assert result["output"].tolist() == [463.5, 465.5, 467.5, 469.5] and not result.warnings
    launcher = kw.Launcher(source=source)
    names = ["buffer", "output", "in_", "step", "_Shift", "gain"]
    assert [argument.name for argument in launcher.arguments] == names
    assert [own.control.range for own in launcher._program().interface.uniforms] == [
        (0, 4),
        None,
        None,
    ]


def test_a_member_that_two_cbuffers_have(slang):
    source = f"""struct Lamp {{ float power; }}; ConstantBuffer<Lamp> key, fill; float power;
    RWStructuredBuffer<float> y;
    {MAIN} {{ y[id.x] = 100 * fill.power + 10 * key.power + power; }}"""
    uniforms = {"power": 1, "key_power": 2, "fill_power": 3}
    assert run(source, {"y": [0] * 4}, uniforms=uniforms)["y"][0] == 321


def test_a_matrix_means_what_mul_means(slang):
    source = f"""
    struct Part {{ column_major float2x3 m; }};
    cbuffer C {{ float2x3 A; row_major float3x3 B[2]; Part part; }}
    StructuredBuffer<Part> parts;
    StructuredBuffer<float3> v;
    RWStructuredBuffer<float2> y;
    RWStructuredBuffer<float2x3> products;
    {MAIN} {{
        y[id.x] = mul(A, v[id.x]) + mul(part.m, mul(v[id.x], B[1])) + A._m01 + A[1][2];
        products[id.x] = mul(parts[id.x].m, B[0]);
    }}"""
    a, m, b, v = (RNG.random(shape, "f4") for shape in [(2, 3), (2, 3), (2, 3, 3), (4, 3)])
    parts = np.zeros(4, [("m", "f4", (2, 3))])
    parts["m"] = RNG.random((4, 2, 3))
    uniforms = {"A": a.tolist(), "B": b.tolist(), "part": {"m": m.tolist()}}
    result = run(source, {"parts": parts, "v": v}, uniforms=uniforms)
    assert_allclose(result["y"], v @ a.T + v @ b[1] @ m.T + a[0, 1] + a[1, 2], 1e-5)
    assert_allclose(result["products"], parts["m"] @ b[0], 1e-5)


def test_byte_typed_and_append_buffers(slang):
    source = f"""
    ByteAddressBuffer words; RWByteAddressBuffer copied;
    Buffer<float2> pairs; RWBuffer<uint> sizes;
    AppendStructuredBuffer<float> kept;
    {MAIN} {{
        copied.Store2(8 * id.x, words.Load2(4 * id.x));
        if (id.x == 0) {{
            copied.Store4(32, words.Load4(16).wzyx);
            copied.Store<float>(48, 2 * words.Load<float>(4 * words.Load2(0).y + 28));
            words.GetDimensions(sizes[0]);
            pairs.GetDimensions(sizes[1]);
        }}
        copied.InterlockedAdd(52, mad(id.x, 16777217u, 1u));
        if (pairs[id.x].x > 0) kept.Append(pairs[id.x].y);
    }}"""
    words = np.uint32([*range(8), np.float32(1.5).view("u4")])
    inputs = {"words": words, "pairs": np.float32([[1, 5], [0, 6], [1, 7], [0, 8]])}
    outputs = {"copied": {"shape": [14]}, "sizes": {"shape": [2]}, "kept": {"shape": [2]}}
    result = run(source, inputs, {"mode": "manual", "groups": [1]}, outputs=outputs)
    three, total = np.float32(3).view("u4"), 6 * 16777217 + 4
    assert result["copied"].tolist() == [0, 1, 1, 2, 2, 3, 3, 4, 7, 6, 5, 4, three, total]
    assert result["sizes"].tolist() == [36, 4]
    assert sorted(result["kept"]) == [5, 7] and result["kept_counter"] == 2


def test_groupshared_and_interlocked(slang):
    source = """
    StructuredBuffer<uint> x; RWStructuredBuffer<uint> total;
    groupshared uint tile[8]; groupshared uint most;
    [numthreads(8, 1, 1)]
    void main(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
        tile[lane] = x[id.x];
        if (lane == 0) most = 0;
        GroupMemoryBarrierWithGroupSync();
        InterlockedMax(most, tile[lane]);
        [unroll] for (uint reach = 4; reach > 0; reach /= 2) {
            if (lane < reach) tile[lane] += tile[lane + reach];
            AllMemoryBarrierWithGroupSync();
        }
        if (lane == 0) { InterlockedAdd(total[0], tile[0]); InterlockedAdd(total[1], most); }
    }"""
    result = run(source, {"x": np.arange(24)}, outputs={"total": {"shape": [2]}})
    assert result["total"].tolist() == [276, 7 + 15 + 23]


def test_textures_and_samplers(slang):
    source = """
    Texture2D<float4> photo; Texture2D<float> mask; SamplerState smooth;
    RWTexture2D<half4> Result;
    float4 look(Texture2D<float4> t, SamplerState s, float2 uv) { return t.SampleLevel(s, uv, 0); }
    [numthreads(8, 8, 1)]
    void Blend(uint2 id : SV_DispatchThreadID) {
        uint width, height;
        photo.GetDimensions(width, height);
        if (id.x >= width || id.y >= height) return;
        Result[id] = look(photo, smooth, (id + float2(1, 0.5)) / float2(width, height)) * mask[id];
    }"""
    photo, mask = RNG.random((5, 9, 4), "f4"), RNG.random((5, 9), "f4")
    right = np.concatenate([photo[:, 1:], photo[:, -1:]], 1)
    result = run(source, {"photo": photo, "mask": mask})
    assert_allclose(result["Result"], (photo + right) / 2 * mask[..., None], atol=5e-3)


def test_a_samplers_name_says_how_it_samples(slang):
    source = f"""Texture2D<float> t; SamplerState my_Point_Repeat; RWStructuredBuffer<float> y;
    {MAIN} {{ y[id.x] = t.SampleLevel(my_Point_Repeat, float2(0.4 * id.x + 0.05, 0.5), 0); }}"""
    inputs = {"t": np.float32([[1, 2]]), "y": np.zeros(4)}
    assert run(source, inputs)["y"].tolist() == [1, 1, 2, 1]
    assert run(source, inputs, samplers={"t": {"wrap": "clamp"}})["y"].tolist() == [1, 1, 2, 2]


def test_mipmaps_a_cube_and_a_comparison(slang):
    source = f"""Texture2D<float> t; TextureCube<float> sky; SamplerState soft;
    Texture2D<float> depth; SamplerComparisonState below; RWStructuredBuffer<float> y;
    {MAIN} {{
        y[0] = t.Load(int3(0, 0, 1)); y[1] = t.SampleLevel(soft, 0.25, 0.5);
        y[2] = sky.SampleLevel(soft, float3(0, 1, 0), 0);
        y[3] = depth.SampleCmpLevelZero(below, 0.5, 0.25);
    }}"""
    sky = np.arange(6, dtype="f4").repeat(4).reshape(6, 2, 2)
    inputs = {"t": np.float32([[0, 8]]), "sky": sky, "depth": [[0.5]], "y": np.zeros(4)}
    assert_allclose(run(source, inputs)["y"], [4, 2, 2, 1], atol=0.05)


def test_unitys_kernels(slang, tmp_path):
    (tmp_path / "two.compute").write_text(
        """#pragma kernel Second AMOUNT=5
        #pragma kernel First
        #define SCALE 1
        RWStructuredBuffer<float> y;
        [numthreads(4,1,1)] void First(uint3 id : SV_DispatchThreadID) { y[id.x] = SCALE; }
        #ifdef AMOUNT
        [numthreads(4,1,1)] void Second(uint3 id : SV_DispatchThreadID) { y[id.x] = AMOUNT; }
        #endif"""
    )
    file, inputs = str(tmp_path / "two.compute"), {"y": np.zeros(4)}
    assert run(None, inputs, file=file)["y"][0] == 5
    assert run(None, inputs, file=file, entry="First", defines={"SCALE": 3})["y"][0] == 3
    with pytest.raises(kw.KernelwireError, match=r"no function Frist .*First"):
        run(None, inputs, file=file, entry="Frist")


def test_includes_are_watched_and_errors_name_their_lines(slang, tmp_path):
    (tmp_path / "lib é").mkdir()
    shader, include = tmp_path / "k.hlsl", tmp_path / "lib é" / "get.hlsli"
    shader.write_text(f'\ufeff#include "get.hlsli"\r\n{MAIN} {{ y[id.x] = get(id.x); }}', "utf-8")

    def again(body):
        head = "StructuredBuffer<float> x; RWStructuredBuffer<float> y;\nfloat get(uint i) {\n"
        if body:
            include.write_text(f"{head}return {body};\n}}")
        return run(None, {"x": [1, 2, 3, 4]}, file=str(shader), include_dirs=[str(include.parent)])

    with pytest.raises(kw.KernelwireError, match=r"k\.hlsl:1: .*get\.hlsli"):
        again(None)
    with pytest.raises(kw.KernelwireError, match=r"get\.hlsli:3: undefined identifier 'nothing'"):
        again("nothing")
    with pytest.raises(kw.KernelwireError, match=r"get\.hlsli:3: .*\bx\[4\]"):
        again("x[i + 1]")
    assert again("2 * x[i]")["y"].tolist() == [2, 4, 6, 8]


def test_an_include_that_a_macro_names_is_watched(slang, tmp_path):
    source = f"""#define FILE "level.hlsli"
    #include FILE
    RWStructuredBuffer<float> y; {MAIN} {{ y[id.x] = LEVEL; }}"""
    for level in (1, 20):
        (tmp_path / "level.hlsli").write_text(f"#define LEVEL {level}")
        assert run(source, {"y": [0] * 4}, include_dirs=[str(tmp_path)])["y"][0] == level


def test_a_compiler_that_does_not_finish_is_stopped(slang, monkeypatch):
    monkeypatch.setattr(compiler, "MAX_SECONDS", 0.001)
    with pytest.raises(kw.KernelwireError, match="compiler was stopped"):
        run(f"{MAIN} {{ float never; }}")


def test_prints_assertions_and_line_directives(slang):
    source = f"""RWStructuredBuffer<float> y; {MAIN} {{
        #line 50
        float twice = 2 * y[id.x]; KW_PRINT(twice);
        KW_ASSERT(twice < 9, twice);
    }}"""
    assert (
        run(source, {"y": [4, 3, 2, 1]})
        .warnings[0]
        .endswith("line 50: thread (0, 0, 0): twice = 8.0")
    )
    with pytest.raises(kw.KernelwireError, match=r"line 51: .*twice = 10"):
        run(source, {"y": [4, 5, 2, 1]})


def test_slangs_modules_and_gradients(slang, tmp_path):
    (tmp_path / "my-model.slang").write_text(
        "[Differentiable] public float model(float v) { return v * v * v; }"
    )
    (tmp_path / "k.slang").write_text(
        f"""import my_model;
        RWStructuredBuffer<float> y;
        [shader("compute")] {MAIN} {{
            var v = diffPair(y[id.x]);
            bwd_diff(model)(v, 1.0);
            y[id.x] = v.d;
        }}"""
    )
    assert run(None, {"y": [1, 2, 3, 4]}, file=str(tmp_path / "k.slang"))["y"].tolist() == [
        3,
        12,
        27,
        48,
    ]


def test_check_node_and_an_entry_points_own_parameters(slang):
    source = """const float HALF = 0.5;
    float scaled(
        const float value) { float result = HALF * value; return result; }
    [numthreads(64, 1, 1)]
    void scale(uint i : SV_DispatchThreadID, StructuredBuffer<float> x,
               RWStructuredBuffer<float> y) {
        printf("thread %d\\n", i);
        if (i < y.getCount()) y[i] = scaled(x[i]);
    }"""
    assert run(source, {"x": [4]}).warnings[0].endswith("= 0")
    assert check_node(source.replace("printf", "//"), lambda x: x / 2, sizes=[1, 65]) > 2


def test_a_shader_with_no_entry_point(slang):
    with pytest.raises(kw.KernelwireError, match="numthreads"):
        run("RWStructuredBuffer<float> y; void f(uint3 id : SV_DispatchThreadID) { y[0] = 1; }")


def test_what_cannot_run_gets_one_sentence(monkeypatch):
    wgsl = "@group(0) @binding(0) var<storage> x: array<f32>;\n@compute fn main() {}"
    with pytest.raises(kw.KernelwireError, match=r"this is WGSL, [^.]*\.$"):
        run(wgsl)
    monkeypatch.setattr(compiler, "find_spec", lambda name: None)
    with pytest.raises(kw.KernelwireError, match=r"pip install 'kernelwire\[slang\]'\.$"):
        run(f"{MAIN} {{}}")


def test_a_file_for_both_languages_stays_glsl(tmp_path):
    (tmp_path / "both.hlsl").write_text(
        f"#ifdef HLSL\n{MAIN}\n#else\nbuffer Y {{ float y[]; }}; void main()\n#endif\n"
        "{ y[0] = 3; }"
    )
    assert run(None, {"y": [0]}, file=str(tmp_path / "both.hlsl"))["y"][0] == 3
