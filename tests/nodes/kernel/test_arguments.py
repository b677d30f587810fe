import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kernelwire as kw
from kernelwire.gpu.device import device
from kernelwire.graph import ports_of

XY = "readonly buffer X { float x[]; }; writeonly buffer Y { float y[]; };"
COPY = "if (i < y.length()) y[i] = x[i];"
ONE = {"y": {"shape": [1]}}


def copying(kind):
    return XY.replace("float", kind)


@pytest.mark.parametrize(
    ("kind", "stored", "value"),
    [
        ("int8_t", "int", -128),
        ("uint8_t", "uint", 255),
        ("uint", "uint", 2**32 - 1),
        ("int64_t", "int64_t", -(2**62) - 1),
        ("uint64_t", "uint64_t", 2**64 - 1),
        ("double", "double", 0.1),
        ("bool", "bool", True),
        ("bvec3", "bvec3", [True, False, True]),
        ("dvec3", "dvec3", [0.1, 0.2, 0.3]),
        ("mat3x2", "mat3x2", [[1, 2, 3], [4, 5, 6]]),
        ("dmat3", "dmat3", np.arange(9).reshape(3, 3).tolist()),
        ("float[2][5]", "float[2][5]", np.arange(10).reshape(2, 5).tolist()),
    ],
)
def test_a_uniform_of_each_kind_arrives_whole(run, kind, stored, value):
    declarations = f"uniform {kind} u; writeonly buffer Y {{ {stored} y[]; }};"
    result = run(declarations, "if (i == 0u) y[0] = u;", uniforms={"u": value}, outputs=ONE)
    assert result["y"].tolist() == [value]


@pytest.mark.parametrize("layout", ["std140", "shared, row_major"])
def test_matrices_are_given_by_rows_in_any_block(run, layout):
    declarations = f"""struct Light {{ float power; vec3 tint; }};
        layout({layout}) uniform Settings {{ int pick; mat3x2 m; Light lights[3]; }} s;
        uniform Light sun = Light(100.0, vec3(0)); writeonly buffer Y {{ vec2 y[]; }};"""
    body = "if (i == 0u) y[0] = s.m * s.lights[s.pick].tint + sun.power + sun.tint.z;"
    m = np.arange(6.0).reshape(2, 3)
    lights = [{}, {}, {"tint": [1, 10, 100]}]
    uniforms = {"pick": 2, "m": m, "lights": lights, "sun": {"tint": 0.5}}
    y = run(declarations, body, uniforms=uniforms, outputs=ONE)["y"]
    assert_array_equal(y, [m @ [1, 10, 100] + 100.5])


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        ("int8_t", 128, "from -128 to 127, not 128"),
        ("uint", -1, "from 0 to 4,294,967,295"),
        ("int", 1.5, "whole numbers"),
        ("int", "nan", "whole numbers"),
        ("int64_t", 2**63, "whole numbers"),
        ("float", 1e39, "too large"),
        ("float", "one", "takes numbers"),
        ("vec3", [1, 2], "takes 3 numbers, not 2"),
        ("mat2", [1, 2, 3, 4], "2×2 numbers, given by rows"),
        ("mat2", [[1, 2], [3]], "rows of one length"),
        ("int[2]", [1, 2, 3], "takes 2 numbers"),
    ],
)
def test_a_value_that_would_change_is_refused(run, kind, value, message):
    with pytest.raises(kw.KernelwireError, match=f"kernel: u is .*{message}"):
        run(f"{XY} uniform {kind} u;", COPY, {"x": [1.0]}, uniforms={"u": value})


def test_defaults_and_stray_values(run):
    declarations = XY + "uniform float a = 2.0, b, c = length(vec2(3, 4)), w[3];"
    body = "if (i == 0u) y[0] = a + b + c + w[0] + w[2];"
    result = run(declarations, body, {"x": [0.0]}, uniforms={"w": [10], "aa": 1})
    assert result["y"] == 17
    assert [text.split(",")[0] for text in result.warnings] == [
        "kernel: the shader has no uniform 'aa'",
        "kernel: the uniform b has no value",
    ]
    assert run(declarations, body, {"x": [0.0]}, uniforms={"c": 1})["y"] == 3


def test_uniforms_are_sliders_and_changing_one_compiles_nothing():
    graph = kw.Graph()
    source = XY + "uniform float gain = 4.0; uniform ivec2 unused; void main() { y[0] = gain; }"
    graph.add("kernel", {"x": [0.0]}, {"source": source}, id="k", dispatch={"local": 1})
    graph.add("output", {"x": "k"}, id="y")
    gain, unused = ports_of(graph.document.nodes["k"], graph.document.folder).fields
    assert (gain.name, gain.default, gain.widget, gain.range.high) == (
        "uniforms.gain",
        4,
        "float",
        8,
    )
    assert (unused.name, unused.default) == ("uniforms.unused", [0, 0])
    session = kw.Session(graph)
    assert session.run()["y"] == 4
    compiled = device().programs.compiled
    assert session.run(params={"k.uniforms.gain": 3})["y"] == 3
    assert device().programs.compiled == compiled


def test_a_wired_uniform_is_packed_on_the_device():
    graph = kw.Graph()
    graph.add("input", id="turn")
    graph.add("input", id="small")
    source = XY + "uniform mat2 m; uniform uint8_t k; void main() { y[0] = m[1][0] + float(k); }"
    params = {"source": source, "uniforms": {"m": {"from": "turn"}, "k": {"from": "small"}}}
    graph.add("output", {"x": graph.add("kernel", {"x": [0.0]}, params, dispatch={"local": 1})})
    turn = np.array([[1, 2], [3, 4]])
    assert graph.run({"turn": turn, "small": np.array(200)})["output"] == 202
    with pytest.raises(kw.KernelwireError, match="0 to 255"):
        graph.run({"turn": turn, "small": np.array(300)})


@pytest.mark.parametrize(
    ("kind", "x"),
    [
        ("float", np.array([1, -7], np.int64)),
        ("uint", np.array([0.0, 3e9], np.float32)),
        ("int64_t", np.array([2**32 - 1], np.uint32)),
        ("int64_t", np.array([-3, 5], np.int32)),
        ("double", np.array([True, False])),
        ("bool", np.array([0, 1])),
    ],
)
def test_numbers_are_converted_when_nothing_is_lost(run, kind, x):
    assert run(copying(kind), COPY, {"x": x})["y"].tolist() == x.tolist()


@pytest.mark.parametrize(
    ("kind", "x", "message"),
    [
        ("int", [1.0, 1.5, "nan", 2.0**31], "cannot hold 3 of the numbers"),
        ("uint", [-1, 1], "cannot hold 1 of"),
        ("int", np.array([2**40]), "cannot hold 1 of"),
        ("bool", [2], "cannot hold 1 of"),
        ("vec3", [[1.0, 2.0]], "must end in 3"),
        ("float", np.array([1j]), "complex"),
        ("float", np.zeros(2, [("a", "f4")]), "wired to a table"),
        ("P", [1.0], "needs a table with the field 'a'"),
        ("P", np.zeros(2, [("b", "f4")]), "It has b"),
        ("P", np.zeros(2, [("a", "f4")]), "x.a is 2, not scalar"),
    ],
)
def test_inputs_that_do_not_fit_are_refused(run, kind, x, message):
    with pytest.raises(kw.KernelwireError, match=message):
        run("struct P { vec2 a; };" + copying(kind), COPY, {"x": x})


def test_a_tight_buffer_needs_no_conversion_and_may_be_empty(run):
    for shape in [(0, 4), (2, 3, 4)]:
        x = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
        result = run(copying("vec4"), COPY, {"x": x})
        assert_array_equal(result["y"], x, strict=True)
        assert len(result.launches) <= 1


def test_a_tight_table_has_only_its_bools_tidied_afterwards(run):
    x = np.array([(1.5, True), (2.5, False)], [("a", "f4"), ("b", "?")])
    declarations = "struct P { float a; bool b; }; buffer X { P x[]; };"
    result = run(declarations, "if (i < 2u) x[i].b = !x[i].b;", {"x": x})
    assert result["x"].tolist() == [(1.5, False), (2.5, True)]
    assert [launch.extent[0] for launch in result.launches] == [2, 2]


def test_a_picture_keeps_its_channels_through_an_array_of_floats(run):
    x = np.random.default_rng(0).random((3, 5, 3), np.float32)
    result = run(XY, COPY, {"x": kw.upload(x, channels=True)})
    assert_array_equal(result["y"], x)
    assert result.forms["y"].channels


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (np.full((1, 2), 0.2), [0.2, 0.2, 0.2, 1]),
        (np.full((1, 2, 3), [0.2, 0.4, 0.6]), [0.2, 0.4, 0.6, 1]),
        (np.full((1, 2, 4), [0, 0.2, 0.4, 7]), [0, 0.2, 0.4, 1]),
    ],
)
def test_a_picture_gets_the_channels_that_an_image_has(run, x, expected):
    declarations = "layout(rgba8) readonly uniform image2D x; writeonly uniform image2D y;"
    body = "imageStore(y, ivec2(i, 0), imageLoad(x, ivec2(i, 0)));"
    assert_allclose(run(declarations, body, {"x": x})["y"], [[expected] * 2], atol=1e-6)


def test_blocks_of_a_fixed_size(run):
    declarations = """readonly buffer X { vec3 x[4]; };
        buffer Sums { uint n; float third[2]; } sums; buffer Bins { uint bins[3]; };"""
    body = "if (i == 0u) { sums.n = 4u; sums.third = float[](x[1].z, x[3].z); bins[2] = 9u; }"
    result = run(declarations, body, {"x": np.arange(6).reshape(2, 3)})
    assert (result["sums"].shape, result["sums"]["n"]) == ((), 4)
    assert_array_equal(result["sums"]["third"], [5, 0])
    assert_array_equal(result["bins"], [0, 0, 9])
    with pytest.raises(kw.KernelwireError, match="cannot hold 5 elements"):
        run(declarations, body, {"x": np.zeros((5, 3))})


def test_outputs_say_how_large_they_are(run):
    declarations = XY + "readonly buffer B { int b[]; }; writeonly buffer Z { vec2 z[]; };"
    inputs = {"x": np.zeros((2, 3)), "b": [1] * 5}

    def shapes(**outputs):
        result = run(declarations, "", inputs, outputs=outputs)
        assert not result["y"].any()
        return result["y"].shape, result["z"].shape

    assert shapes() == ((2, 3), (2, 3, 2))
    assert shapes(y={"like": "z"}, z={"like": "b"}) == ((5,), (5, 2))
    assert shapes(y={"shape": []}, z={"shape": [7, 2]}) == ((), (7, 2))
    with pytest.raises(kw.KernelwireError, match=r"y cannot be like 'xx'.*Did you mean 'x'"):
        shapes(y={"like": "xx"})
    with pytest.raises(kw.KernelwireError, match="no such port as 'w'"):
        shapes(w={"like": "x"})
    with pytest.raises(kw.KernelwireError, match="nothing says how large y is"):
        run("buffer Y { float y[]; };", "")


def test_an_optional_port_may_stay_unwired(run):
    declarations = XY + "readonly buffer B { float b[]; }; uniform sampler2D s;"
    body = "if (i == 0u) y[0] = 10 * HAS_b + HAS_s + 100 * b.length();"
    params = {"optional": ["b", "s"]}
    assert run(declarations, body, {"x": [0.0]}, **params)["y"] == 0
    assert run(declarations, body, {"x": [0.0], "b": [1.0, 2.0]}, **params)["y"] == 210
    with pytest.raises(kw.KernelwireError, match="'b' needs a wire"):
        run(declarations, body, {"x": [0.0]})


def test_an_optional_output_is_wired_when_something_reads_it():
    source = XY + "writeonly buffer Z { int z[]; }; void main() { y[0] = HAS_z; }"
    given = "kernel", {"x": [0.0]}, {"source": source, "optional": "z"}
    assert kw.run_node(*given, dispatch={"local": 1})["y"] == 1
    assert kw.run_node(*given, dispatch={"local": 1}, ports=["y"])["y"] == 0


def test_several_entry_points(run):
    declarations = XY + "void negate() { if (gl_LocalInvocationIndex == 0u) y[0] = -x[0]; }"
    assert run(declarations, COPY, {"x": [3.0]}, entry="negate")["y"] == -3


def test_a_queue_port_takes_only_a_queue(run):
    with pytest.raises(kw.KernelwireError, match="jobs takes a queue"):
        run("buffer KwQueueJobs { uint used; int slots[]; } jobs;", "", {"jobs": [1, 2]})
