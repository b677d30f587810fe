import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import kernelwire as kw
from kernelwire import Binding, KernelSpec
from kernelwire.glsl import spirv
from kernelwire.gpu.device import device
from kernelwire.spec.spec import PORTABLE

generator = np.random.default_rng(0)
LINE = generator.normal(size=1023).astype("f4")
GRAY = generator.random((63, 63), "f4")
RGBA = generator.random((63, 63, 4), "f4")
WEIGHTS = generator.normal(size=(3, 3)).astype("f4")
COUNTS = np.resize(np.array([2, 0, 1], "i4"), 1023)

X, Y, W = Binding("x"), Binding("y", "output"), Binding("w")
IMAGES = [Binding("x", image="rgba32f"), Binding("y", "output", image="rgba32f")]
EXTRA = Binding("z", "output")


def run(spec, params=None, dispatch=None, **inputs):
    return kw.run_node(spec.node(), inputs, params, dispatch=dispatch)


def close(got, expected):
    assert got.shape == np.shape(expected)
    np.testing.assert_allclose(got, expected, 1e-5, 1e-5)


# A spec for each template and each image form, its inputs, and what `y` must be.
CASES = {
    "elementwise": (
        KernelSpec("elementwise", "multiply", bindings=[X, Y], constants={"k": 3.0}, local=64),
        {"x": LINE},
        LINE * 3,
    ),
    "stencil": (
        KernelSpec("stencil", "x[1] - x[-1]", bindings=[X, Y], mode="wrap"),
        {"x": LINE},
        np.roll(LINE, -1) - np.roll(LINE, 1),
    ),
    "geometry_emit": (
        KernelSpec("geometry_emit", bindings=[X, Binding("counts"), Y], body="y = x + copy;"),
        {"x": LINE, "counts": COUNTS},
        np.repeat(LINE, COUNTS) + np.resize([0, 1, 0], 1023),
    ),
    "reduction": (
        KernelSpec("reduction", "max_index", bindings=[X, Y, EXTRA], local=96),
        {"x": LINE},
        LINE.argmax(),
    ),
    "scan": (KernelSpec("scan", bindings=[X, Y], local=100), {"x": LINE}, LINE.cumsum(dtype="f8")),
    "bitonic_sort": (
        KernelSpec("bitonic_sort", bindings=[X, Y], local=64, per_thread=2),
        {"x": LINE},
        np.sort(LINE),
    ),
    "convolve2d": (
        KernelSpec("convolve2d", bindings=[X, W, Y], local=(8, 8)),
        {"x": GRAY, "w": WEIGHTS},
        ndimage.convolve(GRAY, WEIGHTS),
    ),
    "elementwise on images": (
        KernelSpec("elementwise", bindings=IMAGES, body="y = x.bgra;"),
        {"x": RGBA},
        RGBA[..., [2, 1, 0, 3]],
    ),
    "stencil on images": (
        KernelSpec("stencil", "x[0, 1] - x", bindings=IMAGES, mode="nearest"),
        {"x": RGBA},
        np.diff(RGBA, axis=1, append=RGBA[:, -1:]),
    ),
    "convolve2d on images": (
        KernelSpec("convolve2d", bindings=[*IMAGES, W]),
        {"x": RGBA, "w": WEIGHTS},
        ndimage.convolve(RGBA, WEIGHTS[..., None]),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_each_template_runs_as_glsl_and_as_assembled_spirv(case, monkeypatch):
    spec, inputs, expected = CASES[case]
    monkeypatch.setattr(device(), "limits", PORTABLE)
    result = run(spec, **inputs)
    close(result["y"], expected)
    main = next(launch for launch in result.launches if launch.main)
    assert main.glsl() == spec.glsl(inputs["x"].shape[:2])
    assert ("imageLoad" in main.glsl() and "imageStore" in main.glsl()) == ("images" in case)
    assert not spec.local or list(main.local[: len(spec.dispatch.local)]) == spec.dispatch.local

    binaries = {launch.glsl(): spirv.assemble(launch.spirv_asm()) for launch in result.launches}
    binaries[main.glsl()] = spirv.assemble(spec.spirv_asm(inputs["x"].shape[:2]))
    for binary in binaries.values():
        spirv.validate(binary)
    get, given = device().programs.get, []

    def from_spirv(text):
        given.append(text)
        program = get(binaries.get(text, text))
        # moderngl asks for the names of a module's blocks, which it has none of.
        assert device().context.error in ("GL_NO_ERROR", "GL_INVALID_VALUE")
        return program

    monkeypatch.setattr(device().programs, "get", from_spirv)
    np.testing.assert_allclose(run(spec, **inputs)["y"], result["y"], 1e-6, 1e-6)
    assert set(given) >= set(binaries)


def test_a_spec_writes_the_shader_of_the_built_in_node():
    spec = KernelSpec("reduction", "sum", bindings=[X, Y], local=64)
    built_in = kw.run_node("reduce", {"x": LINE}, dispatch={"local": [64]})
    assert run(spec, x=LINE).launches[0].glsl() == built_in.launches[0].glsl()


def test_shaders_need_no_device():
    code = (
        "import sys, kernelwire as kw\n"
        "spec = kw.KernelSpec('scan', bindings=[kw.Binding('x', 'both')])\n"
        "assert spec.spirv()[:4] == bytes.fromhex('03022307') and 'moderngl' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_without_the_tools_only_spirv_fails(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    spec, *_ = CASES["elementwise"]
    assert "void main()" in spec.glsl()
    with pytest.raises(kw.KernelwireError, match=r"kernelwire\[spirv\]"):
        spec.spirv_asm()


@pytest.mark.parametrize("how", [{"operation": "x * gain"}, {"body": "y = x * gain;"}])
def test_constants_are_parameters_that_compile_nothing(how):
    spec = KernelSpec("elementwise", bindings=[X, Y], constants={"gain": 2.0}, **how)
    close(run(spec, x=LINE)["y"], LINE * 2)
    compiled = device().programs.compiled
    close(run(spec, {"gain": 5}, x=LINE)["y"], LINE * 5)
    assert device().programs.compiled == compiled

    graph = kw.Graph()
    x = graph.add("input", id="x")
    largest = graph.add("reduce", {"x": x}, {"op": "max"})
    spec.node("mine.scale")
    scaled = graph.add("mine.scale", {"x": x}, {"gain": {"from": largest}})
    graph.add("output", {"x": scaled}, id="out")
    close(graph.run({"x": LINE})["out"], LINE * LINE.max())


def test_a_nodes_setting_comes_before_the_specs():
    spec, *_ = CASES["elementwise"]
    assert run(spec, dispatch={"local": [10]}, x=LINE).launches[0].local == (10, 1, 1)


@pytest.mark.parametrize("image", [None, "r32f"])
def test_a_binding_that_is_both_leaves_its_input_alone(image):
    given, both = kw.upload(GRAY), [Binding("x", "both", image=image)]
    close(run(KernelSpec("elementwise", "x + index", bindings=both), x=given)["x"],
          GRAY + np.arange(GRAY.size).reshape(GRAY.shape))  # fmt: skip
    spec = KernelSpec("stencil", bindings=both, body="x += x_at(-1, 2);", mode="constant", cval=9)
    close(run(spec, x=given)["x"], GRAY + np.pad(GRAY, 2, constant_values=9)[1:-3, 4:])
    assert np.array_equal(given.numpy(), GRAY)


def test_a_body_with_vectors_types_and_several_outputs():
    bindings = [Binding("p", components=3), Binding("far", "output", dtype="bool"), Y]
    spec = KernelSpec("elementwise", bindings=bindings, body="y = length(p); far = y > 2.0;")
    points = LINE.reshape(-1, 3)
    result = run(spec, p=points)
    close(result["y"], np.linalg.norm(points, axis=1))
    assert np.array_equal(result["far"], result["y"] > 2)


@pytest.mark.parametrize("picture", [GRAY[:5], RGBA[:, :7, :3], GRAY[:0]])
def test_pictures_are_widened_to_rgba(picture):
    y = run(KernelSpec("elementwise", "x", bindings=IMAGES), x=picture)["y"]
    close(y[..., :3], np.broadcast_to(np.atleast_3d(picture), (*picture.shape[:2], 3)))
    assert (y[..., 3] == 1).all()


@pytest.mark.parametrize("mode", ["reflect", "nearest", "mirror", "wrap", "constant"])
@pytest.mark.parametrize("image", [None, "r32f"])
def test_convolution_edges_and_even_windows(mode, image):
    x, weights = GRAY[:9, :3], GRAY[:2, :4]
    bindings = [Binding("x", image=image), W, Y]
    spec = KernelSpec("convolve2d", bindings=bindings, body="y = -sum;", mode=mode)
    close(run(spec, x=x, w=weights)["y"], -ndimage.convolve(x, weights, mode=mode))
    spec = replace(spec, operation="correlate", body=None)
    close(run(spec, x=x, w=weights)["y"], ndimage.correlate(x, weights, mode=mode))


@pytest.mark.parametrize("local", [None, 48])
def test_bodies_of_a_reduction_and_a_scan(local):
    x = generator.integers(0, 2**31, 70_001, "i4")
    options = {"bindings": [X, Y], "identity": 0, "local": local}
    spec = KernelSpec(
        "reduction", body="return (a ^ b) & bits;", constants={"bits": 255}, **options
    )
    assert run(spec, x=x)["y"] == np.bitwise_xor.reduce(x) & 255
    # It is not commutative: each gap takes the last value before it.
    x[x % 1000 > 0] = 0
    latest = np.maximum.accumulate(np.arange(len(x)) * (x != 0))
    spec = KernelSpec("scan", body="return b != 0 ? b : a;", **options)
    assert np.array_equal(run(spec, x=x)["y"], x[latest])


def test_a_sort_by_a_computed_key():
    bindings = [Binding("x", "both"), Binding("rows", "both"), EXTRA]
    spec = KernelSpec("bitonic_sort", "descending", bindings=bindings, body="key = abs(x);")
    result = run(spec, x=LINE, rows=np.stack([LINE, -LINE], 1))
    order = np.argsort(-abs(LINE), kind="stable")
    assert np.array_equal(result["z"], order)
    assert np.array_equal(result["rows"][:, 1], -result["x"])


def test_repeating_by_a_constant():
    spec = KernelSpec("geometry_emit", bindings=[X, Y], constants={"counts": 2})
    close(run(spec, {"counts": 3}, x=GRAY)["y"], np.repeat(GRAY, 3, 0))
    assert "void main()" in spec.glsl()


def test_a_body_sees_one_copy_number_for_a_whole_row():
    two = {"counts": np.int32(2)}
    spec = KernelSpec("geometry_emit", bindings=[X, Y], body="y = x + copy;", constants=two)
    assert run(spec, x=[[10, 20]])["y"].tolist() == [[10, 20], [11, 21]]


@pytest.mark.parametrize(
    ("template", "options", "reason"),
    [
        ("elementwize", {}, "elementwise"),
        ("elementwise", {}, "give an operation or a body"),
        ("elementwise", {"operation": "abs", "body": "y = x;"}, "not both"),
        ("elementwise", {"operation": "add"}, "takes 2 operands"),
        ("elementwise", {"operation": "sqr"}, "sqrt"),
        ("elementwise", {"operation": "x + q"}, "no input and no constant"),
        ("elementwise", {"operation": "x", "constants": {"k": 1}}, "does not use 'k'"),
        ("elementwise", {"operation": "x[1]"}, "only the inputs of a stencil"),
        ("elementwise", {"operation": "abs", "bindings": [X]}, "one to write"),
        ("elementwise", {"operation": "abs", "bindings": [X, Y, EXTRA]}, "one result"),
        ("elementwise", {"operation": "abs", "bindings": [IMAGES[0], Y]}, "4 components"),
        ("elementwise", {"operation": "abs", "mode": "wrap"}, "only to stencil"),
        ("elementwise", {"operation": "abs", "local": (64, 64)}, "4,096 threads"),
        ("elementwise", {"operation": "abs", "local": 0}, "local cannot be 0"),
        ("elementwise", {"body": "y = x;", "constants": {"x": 1}}, "two things"),
        ("elementwise", {"body": "y = x;", "constants": {"a b": 1}}, "cannot be a name"),
        ("elementwise", {"body": "y = x;", "constants": {"out": 1}}, "already has a meaning"),
        ("stencil", {"operation": "abs"}, "reads no neighbour"),
        ("stencil", {"operation": "x[1]", "cval": 1}, "mode constant"),
        ("reduction", {"operation": "subtract"}, "no operation 'subtract'"),
        ("reduction", {"bindings": IMAGES}, "takes buffers"),
        ("reduction", {"bindings": [Binding("x", "both")]}, "one value"),
        ("reduction", {"body": "return a;"}, "needs an `identity`"),
        ("reduction", {"local": (8, 8)}, "one row"),
        ("scan", {"operation": "max_index"}, "no operation"),
        ("scan", {"bindings": [X, W, Y]}, "reads one binding"),
        ("scan", {"constants": {"k": 1}}, "nothing uses"),
        ("bitonic_sort", {"local": 48}, "power of two"),
        ("convolve2d", {}, "weights"),
        ("geometry_emit", {}, "needs `counts`"),
    ],
)
def test_what_means_nothing_is_refused(template, options, reason):
    with pytest.raises(kw.GraphError, match=reason):
        KernelSpec(template, **{"bindings": [X, Y], **options})


def test_bad_bindings_and_inputs():
    with pytest.raises(kw.GraphError, match="output"):
        Binding("y", "out")
    with pytest.raises(kw.GraphError, match="the format r32f"):
        Binding("y", image="r32f", dtype=np.int32)
    with pytest.raises(kw.NodeError, match="takes H×W×4 values"):
        run(CASES["stencil on images"][0], x=LINE)
    with pytest.raises(kw.NodeError, match="does not compile"):
        run(KernelSpec("elementwise", bindings=[X, Y], body="y = nothing;"), x=LINE)


def test_the_manuals_examples():
    page = Path(__file__).parents[3] / "docs/specs.md"
    names = {}
    for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        exec(code, names)
    assert names["result"]["y"].tolist() == [13, 26]


@pytest.mark.parametrize(
    ("template", "operation", "inputs", "expected"),
    [
        ("elementwise", "add", {"a": [1, 2], "b": [3, 4]}, [4, 6]),
        ("stencil", "u[1] - u", {"u": [1, 4]}, [3, 0]),
        ("reduction", "max_index", {"x": [1, 4]}, 1),
        ("scan", None, {"x": [1, 4]}, [1, 5]),
        ("bitonic_sort", None, {"x": [4, 1]}, [1, 4]),
        ("geometry_emit", None, {"x": [4, 1], "counts": [2, 0]}, [4, 4]),
        ("convolve2d", None, {"x": [[4, 1]], "weights": [[2]]}, [[8, 2]]),
    ],
)
def test_a_spec_needs_no_bindings(template, operation, inputs, expected):
    spec = kw.KernelSpec(template, operation)
    assert "void main" in spec.glsl()
    assert kw.run_node(spec.node("tests.plain"), inputs)["y"].tolist() == expected


WHOLE = np.arange(12, dtype="i4").reshape(4, 3)
# Plain buffers make a term. The other two are written out as a body.
LAYOUTS = {
    "plain": ([X, Y], "y"),
    "vectors": ([Binding("x", components=3), Binding("y", "output", components=3)], "y"),
    "both": ([Binding("x", "both", dtype="float32")], "x"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_bare_integers_do_not_wrap_around(layout):
    bindings, out = LAYOUTS[layout]
    x = WHOLE.astype("f4")
    close(run(KernelSpec("elementwise", "x + 10**20", bindings=bindings), x=x)[out], x + 1e20)
    spec = KernelSpec("elementwise", "x + k**20", bindings=bindings, constants={"k": 10})
    for k in (10, 11, 12):
        close(run(spec, {"k": k}, x=x)[out], x + float(k**20))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_caret_on_floats_is_refused(layout):
    with pytest.raises(kw.NodeError, match=r"A power is written \*\*"):
        run(KernelSpec("elementwise", "x ^ 2", bindings=LAYOUTS[layout][0]), x=WHOLE.astype("f4"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_integer_stencil_keeps_a_fraction_beyond_the_edge(layout):
    bindings, out = LAYOUTS[layout]
    spec = KernelSpec("stencil", "x[1] + x", bindings=bindings, mode="constant", cval=0.5)
    close(run(spec, x=WHOLE)[out], np.vstack([WHOLE[1:], [0.5] * 3]) + WHOLE)


@pytest.mark.parametrize("layout", ["plain", "both"])
def test_an_expression_has_the_names_that_the_node_knows(layout):
    bindings, out = LAYOUTS[layout]
    spec = KernelSpec("elementwise", "where(x > 0, x / n + width, nan)", bindings=bindings)
    close(run(spec, x=WHOLE)[out], np.where(WHOLE > 0, WHOLE / 12 + 3, np.nan))
