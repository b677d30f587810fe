import json
import subprocess
import sys

import numpy as np
import pytest

import kernelwire as kw
from kernelwire import files
from kernelwire.api.examples import examples
from kernelwire.api.export import export
from kernelwire.api.upstream import upstream_of
from kernelwire.commands import textures
from kernelwire.glsl import spirv

NOISE = np.random.default_rng(0).random((9, 13), "f4")

# Runs a script where nothing can be imported but the standard library, moderngl and NumPy.
BARE = """
import runpy, sys

class Gate:
    def find_spec(name, path, target=None):
        allowed = {*sys.stdlib_module_names, "moderngl", "_moderngl", "glcontext", "numpy"}
        if name.partition(".")[0] not in allowed and not name.startswith("_sysconfig"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Gate)
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


def graph_of(**nodes):
    """Each node is its type, inputs and parameters."""
    keys = ("type", "inputs", "params", "dispatch")
    nodes = {id: dict(zip(keys, parts, strict=False)) for id, parts in nodes.items()}
    return {"kernelwire": 1, "nodes": nodes}


@pytest.fixture
def run(tmp_path):
    def run(inputs, *arguments, outputs=()):
        for number, (name, array) in enumerate(inputs.items()):
            np.save(tmp_path / f"in{number}.npy", array)
            arguments += ("--input", f"{name}=in{number}.npy")
        for number, name in enumerate(outputs):
            arguments += ("--output", f"{name}=out{number}.npy")
        line = [sys.executable, "-I", "-c", BARE, "export/run.py", *arguments]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.fixture
def exported(tmp_path):
    def exported(data, inputs, **options):
        graph = data if isinstance(data, kw.Graph) else kw.Graph.from_dict(data, tmp_path)
        export(graph.document, tmp_path / "export", inputs, **options)
        return graph

    return exported


@pytest.fixture
def assert_same(tmp_path, run):
    def assert_same(graph, inputs, *arguments, steps=1):
        done = run(inputs, "--steps", str(steps), *arguments, outputs=graph.outputs)
        assert (done.returncode, done.stderr) == (0, "")
        expected = graph.run(inputs, steps=steps, write=False)
        for number, name in enumerate(graph.outputs):
            found = np.load(tmp_path / f"out{number}.npy")
            assert (found.shape, found.dtype) == (expected[name].shape, expected[name].dtype)
            assert found.tobytes() == expected[name].tobytes()

    return assert_same


BLUR = graph_of(
    x=["image"],
    width=["input", {"default": 1.5}],
    level=["input", {"default": 0.5}],
    soft=["gaussian", {"x": "x"}, {"sigma": {"from": "width"}}],
    bright=["math", {"a": "soft", "b": "level"}, {"op": "greater"}],
    mean=["reduce", {"x": "soft"}, {"op": "mean"}],
    mask=["output", {"x": "bright"}],
    average=["output", {"x": "mean"}],
    same=["output", {"x": [1, 2]}],
)


def test_an_export_takes_other_values_of_the_same_shape(tmp_path, exported, assert_same, run):
    files.write(tmp_path / "a.png", np.dstack([NOISE] * 3), channels=True, warn=print)
    graph = exported(BLUR, {"x": tmp_path / "a.png"}, spirv=True)
    colours = np.random.default_rng(1).integers(0, 2**16, (9, 13, 3), "u2")
    assert_same(graph, {"x": colours, "level": np.float32(0.4)})
    for samples in (colours.astype("i2"), colours.astype("i8")):
        assert_same(graph, {"x": samples})
    assert_same(graph, {"x": np.asfortranarray(colours / 65535).astype(">f4")}, "--spirv")
    for inputs, status, message in [
        ({"x": NOISE}, 2, "x was exported with the shape (9, 13, 3), not (9, 13)"),
        ({"level": np.complex64(1j)}, 2, "level was exported as float32"),
        ({"other": NOISE}, 2, "there is no input 'other'"),
        ({"width": 3}, 1, "soft: a value that was fixed at export has changed"),
    ]:
        done = run(inputs)
        assert (done.returncode, done.stderr[: len(message) + 7]) == (status, f"error: {message}")


def test_tables_and_launches_past_the_group_limit(exported, assert_same):
    table = np.zeros(70_000, [("a", "f4", 2), ("on", "?"), ("n", "i8")])
    table["n"], table["on"][::3] = np.arange(70_000), True
    data = graph_of(
        x=["input"],
        n=["field", {"x": "x"}, {"name": "n"}],
        twice=["math", {"a": "n", "b": "n"}, {"op": "add"}, {"mode": "cover", "local": [1]}],
        rows=["slice", {"x": "x"}, {"index": "::-1"}],
        most=["reduce", {"x": "n"}, {"op": "max"}],
        top=["output", {"x": "most"}],
        y=["output", {"x": "twice"}],
        z=["output", {"x": "rows"}],
    )
    graph = exported(data, {"x": table[::-1]}, spirv=True)
    assert_same(graph, {"x": table})
    assert_same(graph, {"x": table}, "--spirv")


HALVING = graph_of(
    a=["input"],
    b=["input"],
    step=["step"],
    next=["expression", {"a": "a", "b": "b", "s": "step"}, {"expression": "(a + b) / 4 + s * 0"}],
    top=["reduce", {"x": "next"}, {"op": "max"}],
    small=["math", {"a": "top", "b": 0.01}, {"op": "less"}],
    done=["output", {"x": "small"}],
    new=["output", {"x": "next"}, {"feeds": "a"}],
    old=["output", {"x": "a"}, {"feeds": "b"}],
    check=["expect", {"x": "step", "expected": {"from": "step"}}],
)


@pytest.mark.parametrize("start", [NOISE, np.int32(NOISE * 9 + 1)])
def test_a_loop_runs_until_its_own_data_is_done(exported, assert_same, run, start):
    data = graph_of(
        x=["input"],
        loop=["repeat", {"a": "x", "b": "x"}, {"graph": HALVING, "count": 30, "until": "done"}],
        y=["output", {"x": "loop.old"}],
        passes=["output", {"x": "loop.passes"}],
    )
    assert_same(exported(data, {"x": start}), {"x": start * 50})
    assert "warning: loop: done was not true" in run({"x": start * 10**8}).stderr


def test_a_played_graph_takes_steps(exported, assert_same):
    data = graph_of(
        start=["arange", {}, {"stop": 5}],
        a=["input", {"default": "start"}],
        b=["input"],
        step=["step"],
        next=["expression", {"a": "a", "b": "b", "s": "step"}, {"expression": "a + b / 2 + s"}],
        new=["output", {"x": "next"}, {"feeds": "a"}],
        old=["output", {"x": "a"}, {"feeds": "b"}],
    )
    assert_same(exported(data, {"b": NOISE[0, :5]}), {"b": NOISE[1, :5]}, steps=7)


def test_queues_and_indirect_launches(exported, assert_same, run):
    double = """#version 430
    layout(local_size_x = 4) in;
    layout(std430) writeonly buffer Y { uint y[]; };
    void main() { y[gl_GlobalInvocationID.x] = gl_NumWorkGroups.x; }"""
    data = graph_of(
        x=["input"],
        empty=["queue", {}, {"capacity": 20}],
        pushed=["enqueue", {"queue": "empty", "mask": "x"}, {"method": "ordered"}],
        items=["queue_items", {"queue": "pushed"}],
        popped=["dequeue", {"queue": "pushed"}, {"count": 3}],
        sized=[
            "kernel",
            {},
            {"source": double, "outputs": {"y": {"shape": [20]}}},
            {"mode": "indirect", "from": "items.count"},
        ],
        y=["output", {"x": "sized"}],
        last=["output", {"x": "popped.values"}],
    )
    assert_same(exported(data, {"x": NOISE[:3] > 0.9}), {"x": NOISE[:3] > 0.7})
    assert "warning: pushed: " in run({"x": NOISE[:3] >= 0}).stderr


# The block comes first, so that it is bound before the image's texels are moved.
PAINT = """#version 430
layout(local_size_x = 8, local_size_y = 8) in;
layout(std430, binding = 1) readonly buffer Gain { float gain; };
layout(binding = 0) uniform sampler2D photo;
layout(rgba8, binding = 1) uniform writeonly image2D painted;
layout(binding = 0) uniform atomic_uint visits;
layout(location = 5) uniform mat2 turn;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    atomicCounterIncrement(visits);
    imageStore(painted, at, gain * textureLod(photo, turn * vec2(at) / 10.0, 0.0));
}"""


@pytest.mark.parametrize("file", ["paint.comp", "paint.spv"])
@pytest.mark.parametrize("as_on_a_gpu", [False, True])
def test_a_kernel_with_images_and_a_counter(
    tmp_path, monkeypatch, exported, assert_same, file, as_on_a_gpu
):
    if as_on_a_gpu:
        monkeypatch.setattr(textures, "copies_by_kernel", lambda limits: True)
    (tmp_path / "paint.comp").write_text(PAINT)
    (tmp_path / "paint.spv").write_bytes(spirv.compile(PAINT))
    params = {"file": file, "uniforms": {"turn": [[1, 0.5], [0, 1]]}}
    data = graph_of(
        x=["image"],
        brightest=["reduce", {"x": "x"}, {"op": "max"}],
        paint=["kernel", {"photo": "x", "gain": "brightest"}, params],
        y=["output", {"x": "paint.painted"}],
        visits=["output", {"x": "paint.visits"}],
    )
    assert_same(exported(data, {"x": NOISE}), {"x": 1 - NOISE})
    assert_same(exported(data, {"x": NOISE}, spirv=True), {"x": 1 - NOISE}, "--spirv")


def test_a_fault_at_run_time_names_its_node(exported, run):
    data = graph_of(
        x=["input"], pick=["gather", {"x": [1, 2], "indices": "x"}], y=["output", {"x": "pick"}]
    )
    exported(data, {"x": np.int32([0])})
    done = run({"x": [2]}, outputs=["y"])
    assert (done.returncode, done.stderr[:13]) == (1, "error: pick: ")
    assert "cannot hold these float64" in run({"x": [0.5]}).stderr


@pytest.mark.parametrize(
    "node", [["compact", {"x": "x", "mask": [True]}], ["arange", {}, {"stop": {"from": "first"}}]]
)
def test_a_size_that_depends_on_the_data_is_refused_by_name(tmp_path, exported, node):
    first = ["slice", {"x": "x"}, {"index": "0"}]
    data = graph_of(x=["input"], first=first, some=node, y=["output", {"x": "some"}])
    with pytest.raises(kw.NodeError, match=r"^some: .*depends on the data"):
        exported(data, {"x": np.int32([3])})
    assert not (tmp_path / "export").exists()


def test_text_from_the_graph_stays_data(tmp_path, exported, assert_same):
    odd = '\\up/"""\n#error */ __import__("os")'
    data = graph_of(x=["input"], **{odd: ["math", {"a": "x"}, {"op": "sqrt"}]})
    data["nodes"][f"{odd}!"] = {"type": "output", "inputs": {"x": odd}}
    assert_same(exported(data | {"title": odd}, {"x": NOISE}), {"x": NOISE})
    found = [path for path in (tmp_path / "export").rglob("*") if path.is_file()]
    assert [path.name for path in found if b"__import__" in path.read_bytes()] == ["plan.json"]


def test_a_failed_export_leaves_the_old_one_working(tmp_path, exported, assert_same):
    resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")
    old = exported(BLUR, {"x": NOISE})
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    (tmp_path / "new.json").write_text(json.dumps(BLUR).replace("greater", "less"))
    np.save(tmp_path / "small.npy", NOISE[:4])
    line = [sys.executable, "-m", "kernelwire", "export", "new.json", "export"]
    line += ["--input", "x=small.npy"]
    # Room for all of the parts but run.py.
    room = (tmp_path / "export/run.py").stat().st_size - 1

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limit[1]))

    done = subprocess.run(line, cwd=tmp_path, capture_output=True, preexec_fn=fill_disk)
    assert (done.returncode, done.stderr[:19]) == (2, b"error: cannot write")
    assert_same(old, {"x": NOISE})
    subprocess.run(line, cwd=tmp_path, capture_output=True, check=True)
    assert_same(kw.load(tmp_path / "new.json"), {"x": NOISE[4:8]})
    plan = (tmp_path / "export/plan.json").read_text()
    assert all(path.name in plan for path in (tmp_path / "export").glob("*/*"))


def test_someone_elses_run_py_is_kept(tmp_path, exported):
    (tmp_path / "export").mkdir()
    (tmp_path / "export/run.py").write_text("print('mine')")
    with pytest.raises(kw.FileError, match="not from an export"):
        exported(BLUR, {"x": NOISE})


SIZED_BY_DATA = {"compact", "contour", "emit", "isosurface", "measure", "select_regions"}


@pytest.mark.parametrize("name", examples())
def test_every_example(tmp_path, exported, run, name):
    if name == "curve_fit":
        pytest.importorskip("slangpy")
    graph = kw.load(name)
    # A few passes show as much as the thousands that a simulation's own check needs.
    graph.set({f"{id}.count": 3 for id in graph.document.of_type("repeat")})
    graph = kw.Graph(upstream_of(graph.document, graph.outputs))
    result = graph.run(steps=2, write=False)
    if "video" in result.live:
        with pytest.raises(kw.NodeError, match="an export reads no video"):
            exported(graph, {})
        return
    if sized := [id for id, node in result.nodes.items() if node.type in SIZED_BY_DATA]:
        with pytest.raises(kw.NodeError, match="depends on the data") as refusal:
            exported(graph, {})
        assert refusal.value.node in sized
        return
    done = run({}, "--steps", "2", outputs=exported(graph, {}).outputs)
    assert (done.returncode, done.stderr.count("warning")) == (0, len(result.warnings))
    for number, expected in enumerate(result.values()):
        found = np.load(tmp_path / f"out{number}.npy")
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        for field in found.dtype.names or [...]:
            # Float atomics add in any order.
            np.testing.assert_allclose(found[field], expected[field], rtol=1e-5, atol=1e-6)


def test_an_export_sets_up_its_own_driver(exported, assert_same, monkeypatch):
    inputs = {"a": np.arange(-32, 32, dtype="f4")}
    power = ["math", {"a": "a", "b": "b"}, {"op": "pow"}]
    data = graph_of(a=["input"], b=["input"], power=power, y=["output", {"x": "power"}])
    inputs["b"] = inputs["a"] % 6
    graph = exported(data, inputs)
    monkeypatch.delenv("GALLIUM_OVERRIDE_CPU_CAPS")
    assert_same(graph, inputs)


def test_mipmaps_cubes_shadows_and_buffer_textures(exported, assert_same):
    source = """layout(local_size_x = 6) in;
        uniform samplerCube sky; uniform samplerCubeShadow depth; uniform samplerBuffer list;
        layout(r32f) writeonly uniform imageCube faces;
        void main() {
            int i = int(gl_GlobalInvocationID.x);
            vec3 to = vec3(0.1);
            to[i / 2] = i % 2 == 0 ? 1.0 : -1.0;
            vec4 sum = textureLod(sky, to, 1.5) + texture(depth, vec4(to, 0.5));
            imageStore(faces, ivec3(0, 0, i), sum + texelFetch(list, i));
        }"""
    params = {"source": source, "outputs": {"faces": {"shape": [6, 1, 1]}}}
    wires, one = {"sky": "x", "depth": "x", "list": "n"}, {"mode": "manual", "groups": [1]}
    data = graph_of(
        x=["input"], n=["input"], k=["kernel", wires, params, one], y=["output", {"x": "k"}]
    )
    inputs = {"x": np.random.default_rng(0).random((6, 5, 5), "f4"), "n": np.arange(6, dtype="f4")}
    assert_same(exported(data, inputs), inputs)
