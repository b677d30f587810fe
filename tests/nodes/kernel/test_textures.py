"""Mipmaps, cubes, shadow samplers, separate samplers and arrays of resources."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.commands import textures
from kernelwire.testing import check_node
from kernelwire.user.program import Recipe, load

Y = "writeonly buffer Y { float y[8]; };"
RAMP = np.arange(8, dtype=np.float32)
STRIPES = np.tile(np.float32([0, 6]), (4, 2))
FACES = np.arange(6, dtype=np.float32).repeat(4).reshape(6, 2, 2)
TOWARD_FACE = "vec3 to = vec3(0); to[i % 6u / 2u] = i % 2u == 0u ? 1.0 : -1.0;"


@pytest.fixture(params=["driver", "kernel"])
def copied_by(request, monkeypatch):
    """Software drivers move the texels themselves, and on a GPU a kernel does."""
    monkeypatch.setattr(textures, "copies_by_kernel", lambda limits: request.param == "kernel")


def sampled(run, declared, body, inputs, **params):
    result = run(Y + declared, body, inputs, check=True, **params)
    assert not result.warnings
    return result["y"].tolist()


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        ("textureLod(s, vec2(0.125), float(i) / 2.0).x", [0, 1.5, 3, 3, 3, 3, 3, 3]),
        ("texelFetch(s, ivec2(3 >> (i + 2u) % 3u), int(i + 2u) % 3).x", [3, 6, 3] * 2 + [3, 6]),
        ("textureGrad(s, vec2(0.125), vec2(0.5, 0), vec2(0, 0.5)).x", [3] * 8),
        ("textureSize(s, 1).x", [2] * 8),
        ("textureQueryLevels(s)", [3] * 8),
        (
            "texture(s, vec2(0.125 + float(i), 0.125)).x + textureLod(s, vec2(0), 9.0).x",
            [3] + [9] * 7,
        ),
    ],
)
def test_a_shader_that_asks_for_a_level_gets_mipmaps(run, read, expected):
    found = sampled(run, "uniform sampler2D s;", f"y[i] = {read};", {"s": STRIPES})
    assert found == pytest.approx(expected, abs=0.05)


def test_only_the_samplers_that_are_asked_for_a_level_get_mipmaps():
    source = """uniform sampler2D a, b, c;
        vec4 blurred(sampler2D s) { return textureLod(s, vec2(0), 2.0); }
        void main() { blurred(a); textureLod(b, vec2(0), 0.0); texelFetch(c, ivec2(0), 0); }"""
    interface = load(Recipe.of({"source": source}, None)).interface
    assert [port.name for port in interface.mipmapped] == ["a"]


@pytest.mark.parametrize(
    ("kind", "shape", "at", "layer"),
    [
        ("1D", (7,), "0.5", None),
        ("2D", (5, 11), "vec2(0.5)", None),
        ("3D", (3, 6, 5), "vec3(0.5)", None),
        ("1DArray", (2, 7), "vec2(0.5, 1)", 1),
        ("2DArray", (2, 5, 3), "vec3(0.5, 0.5, 1)", 1),
        ("Cube", (6, 3, 3), "vec3(-1, 0, 0)", 1),
        ("CubeArray", (12, 3, 3), "vec4(-1, 0, 0, 1)", 7),
    ],
)
def test_the_last_level_is_the_mean_whatever_the_sides(run, copied_by, kind, shape, at, layer):
    x = np.random.default_rng(0).random(shape, np.float32)
    body, nearest = f"y[i] = textureLod(s, {at}, 20.0).x;", {"s": {"filter": "nearest"}}
    found = sampled(run, f"uniform sampler{kind} s;", body, {"s": x}, samplers=nearest)
    assert found[0] == pytest.approx(x[layer].mean(), rel=1e-5)


def test_a_level_of_integers_keeps_the_first_of_each_area(run):
    x = np.arange(32, dtype=np.int32).reshape(2, 16)
    body = "y[i] = texelFetch(s, ivec2(i, 0), 1).x;"
    assert sampled(run, "uniform isampler2D s;", body, {"s": x}) == x[0, ::2].tolist()


def test_a_cube_has_six_faces_and_no_seams(run, copied_by):
    body = f"{TOWARD_FACE} y[i] = texture(sky, i < 6u ? to : vec3(1, 1, 0)).x;"
    found = sampled(run, "uniform samplerCube sky;", body, {"sky": FACES})
    assert found == pytest.approx([0, 1, 2, 3, 4, 5, 1, 1], abs=0.02)


@pytest.mark.parametrize(("kind", "faces"), [("Cube", 6), ("CubeArray", 12)])
def test_a_cube_image_is_read_and_written_by_faces(run, copied_by, kind, faces):
    x = np.arange(faces * 4, dtype=np.float32).reshape(faces, 2, 2)
    body = "ivec3 at = ivec3(gl_GlobalInvocationID); imageStore(c, at, imageLoad(c, at) + at.z);"
    head = "layout(local_size_x = 2, local_size_y = 2) in;\n"
    result = run(f"layout(r32f) uniform image{kind} c;", body, {"c": x}, head=head, check=True)
    assert np.array_equal(result["c"], x + np.arange(faces)[:, None, None])
    assert not result.warnings


def test_what_is_no_cube_is_refused(run):
    with pytest.raises(kw.KernelwireError, match=r"six square faces, .* it is 5×2×2"):
        run(Y + "uniform samplerCube sky;", "", {"sky": FACES[:5]})


@pytest.mark.parametrize(
    ("kind", "shape", "at"),
    [
        ("2D", (2, 2), "vec3(0.5, 0.5, depth)"),
        ("2DArray", (3, 2, 2), "vec4(0.5, 0.5, 2, depth)"),
        ("Cube", (6, 2, 2), "vec4(0, 0, -1, depth)"),
    ],
)
def test_a_shadow_sampler_compares(run, kind, shape, at):
    shader = f"uniform sampler{kind}Shadow s;", f"float depth = i / 8.0; y[i] = texture(s, {at});"
    inputs = {"s": np.full(shape, 0.5, np.float32)}
    assert sampled(run, *shader, inputs) == (RAMP <= 4).tolist()
    greater = {"s": {"compare": "greater"}}
    assert sampled(run, *shader, inputs, samplers=greater) == (RAMP > 4).tolist()


def test_rectangles_and_buffer_textures(run, copied_by):
    declared = """uniform sampler2DRect r; uniform usamplerBuffer b;
        layout(r16f) writeonly uniform imageBuffer z;"""
    body = """y[i] = texture(r, vec2(i + 0.5, 0.5)).x + texelFetch(r, ivec2(i, 0)).x;
        imageStore(z, int(i), vec4(texelFetch(b, int(i)).y));"""
    inputs = {"r": RAMP[None], "b": np.arange(16, dtype=np.uint32).reshape(8, 2)}
    result = run(Y + declared, body, inputs, check=True, outputs={"z": {"like": "b"}})
    assert result["y"].tolist() == (2 * RAMP).tolist()
    assert result["z"].tolist() == (2 * RAMP + 1).tolist()
    assert not result.warnings


SEPARATE = """layout(set = 0, binding = 0) uniform texture2D t; uniform sampler near, soft;
    float read(texture2D own, sampler how, vec2 at);"""
READ = (
    "float read(texture2D own, sampler how, vec2 at) { return texture(sampler2D(own, how), at).x; }"
)
NEAREST = {"near": {"filter": "nearest"}}


def test_one_texture_is_read_with_several_samplers(run):
    body = """vec2 at = vec2(0.3125, 0.5);
        float all[4] = {
            texture(sampler2D(t, near), at).x, texture(sampler2D(t, soft), at).x,
            texelFetch(t, ivec2(1, 0), 0).x, texture(sampler2DShadow(t, less), vec3(at, 0.5))};
        y[i] = all[i % 4u];"""
    declared, inputs = SEPARATE + "uniform samplerShadow less;", {"t": STRIPES / 6}
    found = sampled(run, declared, body, inputs, samplers=NEAREST)
    assert found[:4] == pytest.approx([1, 0.75, 1, 0.75], abs=0.01)


def test_a_sampler_is_followed_through_functions(run):
    shader = Y + SEPARATE + READ, "y[i] = read(t, near, vec2(0.3125, 0.5))"
    assert run(shader[0], shader[1] + ";", {"t": STRIPES}, samplers=NEAREST)["y"][0] == 6
    with pytest.raises(kw.KernelwireError, match="near or soft, whose settings differ"):
        run(shader[0], shader[1] + " + read(t, soft, vec2(0));", {"t": STRIPES}, samplers=NEAREST)


def test_each_element_of_an_array_of_resources_is_a_port(run):
    declared = """readonly buffer X { float v[]; } x[2]; uniform texture2D t[2]; uniform sampler s;
        layout(r32f) writeonly uniform image2D p[]; buffer Z { float v[]; } z[2];"""
    body = """y[i] = 0.0;
        for (int k = 0; k < x.length(); k++) {
            y[i] += x[k].v[i % x[k].v.length()];
            y[i] += texture(sampler2D(t[nonuniformEXT(k)], s), vec2(0)).x;
            if (i < z[k].v.length()) z[k].v[i] = k + 1;
        }
        if (i == 0u) imageStore(p[0], ivec2(0), vec4(4));
        if (i == 0u) imageStore(p[1], ivec2(0), vec4(5));"""
    inputs = {"x_0": RAMP, "x_1": RAMP[:3], "t_0": [[10.0]], "t_1": [[100.0]]}
    outputs = {"p_0": {"shape": [1, 1]}, "p_1": {"shape": [1, 1]}, "z_1": {"like": "x_1"}}
    result = run(Y + declared, body, inputs, outputs=outputs, check=True)
    assert result["y"].tolist() == (RAMP + RAMP % 3 + 110).tolist()
    assert (result["p_0"].item(), result["p_1"].item()) == (4, 5)
    assert (result["z_0"].tolist(), result["z_1"].tolist()) == ([1] * 8, [2] * 3)
    assert not result.warnings


def test_each_block_of_an_array_is_checked_by_its_own_length(run):
    shader = (
        Y + "readonly buffer X { float v[]; } x[2];",
        "for (int k = 0; k < 2; k++) y[i] = x[k].v[i];",
    )
    with pytest.raises(kw.KernelwireError, match="its length is 7"):
        run(*shader, {"x_0": RAMP, "x_1": RAMP[:7]}, check=True)


def test_an_array_of_uniform_blocks_takes_a_list(run):
    declared = "layout(std140) uniform Lamp { layout(row_major) mat2 m; float power; } lamps[2];"
    lamps = [{"power": 2}, {"power": 3, "m": [[0, 10], [0, 0]]}]
    body = "y[i] = lamps[i % 2u].power + lamps[i % 2u].m[1][0];"
    assert sampled(run, declared, body, {}, uniforms={"lamps": lamps}) == [2, 13] * 4


def test_check_node_makes_cubes():
    source = """layout(r32f) readonly uniform imageCube x;
        layout(r32f) writeonly uniform imageCube y;
        void main() {
            ivec3 at = ivec3(gl_GlobalInvocationID), size = ivec3(imageSize(x), 6);
            if (all(lessThan(at, size))) imageStore(y, at, 2.0 * imageLoad(x, at));
        }"""
    check_node(source, lambda x: 2 * x, sizes=[3], locals=[None])
