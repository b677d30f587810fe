import numpy as np
import pytest
from numpy.testing import assert_allclose

import kernelwire as kw
from kernelwire.testing import check_node

H, W = 5, 7
# Each pixel's fragCoord, for a picture whose first row is the top.
Y, X = np.mgrid[H - 1 : -1 : -1, :W] + 0.5
PHOTO = np.random.default_rng(0).random((H, W, 3), "f4")


def toy(body, before=""):
    return f"{before}\nvoid mainImage(out vec4 o, in vec2 p) {{\n{body}\n}}"


def shade(body, before="", inputs=None, check=True, **params):
    params = {"source": toy(body, before), "outputs": {"out": {"shape": [H, W]}}, **params}
    result = kw.run_node("kernel", inputs, params, check=check)
    return np.asarray(result["out"] if hasattr(result, "warnings") else result)


def graph_of(body, inputs=None):
    graph = kw.Graph()
    params = {"source": toy(body), "outputs": {"out": {"shape": [H, W]}}}
    graph.add("kernel", inputs, params, id="toy")
    graph.add("output", {"x": "toy"}, id="picture")
    return graph


def test_it_is_upright():
    out = shade("o = vec4(p, gl_FragCoord.y / iResolution.y, iResolution.x);")
    assert_allclose(out, np.dstack([X, Y, Y / H, 0 * X + W]), 1e-6)


@pytest.mark.parametrize(
    ("inputs", "outputs", "shape"),
    [
        ({}, None, (360, 640)),
        ({"iChannel1": 0.5}, None, (360, 640)),
        ({"iChannel1": PHOTO, "iChannel3": PHOTO[:2]}, None, (H, W)),
        ({"iChannel1": PHOTO}, {"out": {"like": "iChannel1", "scale": 2}}, (2 * H, 2 * W)),
    ],
)
def test_its_size(inputs, outputs, shape):
    source = toy("o = texture(iChannel3, p) + texture(iChannel1, p); o.xy = iResolution.yx;")
    out = kw.run_node("kernel", inputs, {"source": source, "outputs": outputs})["out"]
    assert out.shape == (*shape, 4) and tuple(out[0, 0, :2]) == shape


@pytest.mark.parametrize(
    "read",
    [
        "texture(iChannel2, p / iChannelResolution[2].xy)",
        "texture(iChannel2, p / iResolution.xy, -100.0)",
        "texelFetch(iChannel2, ivec2(p), 0)",
        "look(iChannel2, p)",
    ],
)
def test_a_channel_is_upright_too(read):
    look = "vec4 look(sampler2D s, vec2 p) { return texture(s, p / vec2(textureSize(s, 0))); }"
    out = shade(
        f"o = {read}; o.a = texelFetch(iChannel2, ivec2(0), 0).r;", look, {"iChannel2": PHOTO}
    )
    assert_allclose(out[..., :3], PHOTO, atol=4e-3)
    assert out[0, 0, 3] == PHOTO[-1, 0, 0]


def test_an_unwired_channel_is_black():
    result = graph_of("o = 1.0 + texture(iChannel0, p);").run()
    assert (result["picture"] == 1).all() and "iChannel0" in result.warnings[0]


def test_the_clock():
    graph = graph_of("o = vec4(iTime, iTimeDelta, iFrame, iFrameRate);")
    assert_allclose(graph.run(steps=4)["picture"][0, 0], [3 / 60, 1 / 60, 3, 60], 1e-6)
    graph = graph_of("o = vec4(iDate.xw, iChannelTime[3], iSampleRate);")
    assert_allclose(graph.run(steps=4)["picture"][0, 0], [2000, 0.05, 0.05, 44100], 1e-6)
    out = shade(
        "o = vec4(iTime, iFrame, iMouse.yz);", uniforms={"iTime": 2.5, "iMouse": [1, 2, 3, 4]}
    )
    assert out[0, 0].tolist() == [2.5, 0, 2, 3]


def test_the_mouse():
    graph = graph_of("o = iMouse;")
    graph.add("mouse", id="pointer")
    assert not graph.run()["picture"].any()
    held = {"pointer": {"x": 0.25, "y": 0.2, "down": True}}
    assert_allclose(graph.run(held)["picture"][0, 0], [1.75, 4, 1.75, 4])
    assert_allclose(graph.run(held, steps=2)["picture"][0, 0], [1.75, 4, 1.75, -4])


def test_a_drag_in_a_paused_pass_stays_once_the_button_is_up():
    session = kw.Session(graph_of("o = iMouse;"), cache=True)
    session.inspect(live=kw.Live(x=0.25, y=0.2, down=True))
    released = session.inspect(live=kw.Live(x=0.9, y=0.9))["picture"].numpy()
    assert_allclose(released[0, 0], [1.75, 4, -1.75, -4])
    assert not session.run()["picture"].any()


def test_a_buffer_reads_its_last_frame():
    graph = kw.Graph()
    graph.add("input", {"default": 0.0}, id="last")
    body = "o = texelFetch(iChannel0, ivec2(p), 0) + vec4(p, iFrame, 1);"
    params = {"source": toy(body), "outputs": {"out": {"shape": [H, W]}}}
    graph.add("kernel", {"iChannel0": "last"}, params, id="buffer")
    graph.add("output", {"x": "buffer"}, {"feeds": "last"}, id="next")
    expected = np.dstack([4 * X, 4 * Y, 0 * X + 6, 0 * X + 4])
    assert_allclose(graph.run(steps=4, check=True)["next"], expected)


def test_derivatives_are_those_of_the_quad():
    out = shade("float v = p.x * p.x * p.y; o = vec4(dFdx(v), dFdy(v), fwidth(p * vec2(2, -3)));")
    # The middle of each pair of columns. The odd one at the edge pairs with the one before.
    middle = np.array([1, 1, 3, 3, 5, 5, 6])
    assert_allclose(out, np.dstack([2 * middle * Y, X * X, 0 * X + 2, 0 * X + 3]))


def test_derivatives_in_branches_loops_and_functions():
    before = "float calls = 1.0; float slope(float v) { calls++; return dFdy(v); }"
    body = """
        if (p.x < 3.0) o.x = dFdx(5.0 * p.x);
        for (int i = 1; i < 4; i++) o.y += slope(float(i) * p.y);
        o.zw = vec2(calls, dFdx(calls + p.x));"""
    out = shade(body, before)
    assert out[0, :, 0].tolist() == [5, 5, 0, 0, 0, 0, 0]
    assert (out[..., 1:] == [6, 4, 1]).all()


def test_a_print_beside_derivatives_comes_once():
    warnings = graph_of("KW_PRINT(p); o.x = dFdx(p.x);").run(check=True).warnings
    assert len(warnings) == 1 and "4.5" in warnings[0]


def test_variables_start_as_zero():
    before = """struct Hit { float t; vec2 uv[2]; }; const int N = 2; Hit best; mat2 turn;
        void add(out float sum) { sum += 1.0; }
        float unfinished(float v) { if (v < 0.0) return 1.0; }"""
    body = """
        for (int k; k < 3; k++) {
            const int M = N + 1;
            float a, b[M]; Hit hit; bool seen;
            a += p.x; b[k] += p.x; hit.uv[1].y += p.x; add(a);
            o += vec4(a, b[0] + b[1] + b[2], hit.uv[1].y, seen);
            seen = true;
        }
        o.w += best.t + turn[1][1] + unfinished(p.x);"""
    assert_allclose(shade(body, before), np.dstack([0 * X + 3, 3 * X, 3 * X, 0 * X]))


def test_what_only_webgl_allows():
    before = """precision highp float; uniform float iTime; uniform float gain = 2.0;
        float noise2(vec2 p) { return 3.0; } float fma(float a, float b, float c) { return 4.0; }"""
    body = """float buffer = gain; if (p.x > 1.0) discard;
        o = vec4(noise2(p), fma(1.0, 1.0, 1.0), buffer, HW_PERFORMANCE) + iTime;"""
    assert shade(body, before)[0, :2].tolist() == [[3, 4, 2, 1], [0, 0, 0, 0]]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("float a;\no = vec4(dFdx(a), nothing);", "line 4: .*nothing"),
        ("o = vec4(1)\no = vec4(2);", "line [34]: .*syntax"),
        ("\no = texelFetch(iChannel0, ivec2(p) + 1, 0);", "line 4: .*iChannel0"),
    ],
)
def test_errors_name_the_users_line(body, said):
    with pytest.raises(kw.KernelwireError, match=said):
        shade(body)


def test_a_main_image_of_another_form():
    with pytest.raises(kw.KernelwireError, match=r"line 2: .*void mainImage\(out vec4"):
        kw.run_node("kernel", params={"source": "\nvec4 mainImage(vec2 p) { return p.xyxy; }"})


def test_glsl_with_a_main_image_stays_glsl():
    main = "buffer Y { vec4 y[]; }; void main() { mainImage(y[0], vec2(7)); }"
    params = {"source": toy("o = p.xyxy;") + main}
    assert kw.run_node("kernel", {"y": np.zeros((1, 4))}, params)["y"].tolist() == [[7] * 4]
    params = {"source": toy("o = p.xyxy;") + "void main() { mainImage(gl_FragColor, vec2(7)); }"}
    assert kw.run_node("kernel", params=params)["out"][-1, 0].tolist() == [0.5] * 4
    with pytest.raises(kw.KernelwireError, match="no buffer"):
        kw.run_node("kernel", params=params | {"language": "glsl"})


def test_a_shader_from_another_host():
    before = "#version 330\nin vec2 uv; out vec4 color; uniform vec2 iResolution, iMouse;"
    main = "void main() { mainImage(color, gl_FragCoord.xy); }"
    params = {"source": toy("o = vec4(iResolution, iMouse);", before) + main}
    assert kw.run_node("kernel", params=params)["out"][0, 0].tolist() == [640, 360, 0, 0]


def test_a_file_with_a_common_tab_is_watched(tmp_path):
    (tmp_path / "image.shadertoy").write_text(toy("o = vec4(LEVEL);", '#include "common.glsl"'))
    for level in (1, 20):
        (tmp_path / "common.glsl").write_text(f"#define LEVEL {level}")
        out = kw.run_node("kernel", params={"file": str(tmp_path / "image.shadertoy")})["out"]
        assert (out == level).all()


def test_check_node_takes_it():
    source = toy("o = 2.0 * texelFetch(iChannel0, ivec2(p), 0) + fwidth(p.y);")
    assert check_node(source, lambda picture: 2 * picture + 1, sizes=[1, 17]) > 2
