import gc
import os

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.collector import uncollected
from kernelwire.gpu.device import device
from kernelwire.kernel import Buffer, Kernel, New, cover
from tests.building import chain, formula, graph, node, output, statuses
from tests.platforms import needs_links

X = np.arange(12, dtype=np.float32).reshape(3, 4)


def pipeline():
    return graph(
        x=node("input"),
        gain=node("input", default=2.0),
        scaled=formula("x * gain", x="x", gain="gain"),
        moved=node("math", {"a": "scaled", "b": 1}),
        out=output("moved"),
    )


def test_reports_of_fused_and_unfused_runs():
    fused = pipeline().run({"x": X})
    assert (fused.nodes["scaled"].status, fused.nodes["scaled"].fused_into) == ("fused", "moved")
    assert [(one.node, one.fused, one.gpu_ms) for one in fused.launches] == [
        ("moved", ("scaled",), None)
    ]
    unfused = pipeline().run({"x": X}, fuse=False, profile=True)
    assert [launch.node for launch in unfused.launches] == ["scaled", "moved"]
    assert all(launch.gpu_ms > 0 for launch in unfused.launches)
    assert fused["out"].tolist() == unfused["out"].tolist() == (X * 2 + 1).tolist()


def test_a_launch_reports_its_dispatch():
    setting = {"mode": "cover", "local": [8, 8]}
    result = kw.run_node("math", {"a": np.zeros((9, 17)), "b": 1}, dispatch=setting)
    (launch,) = result.nodes["math"].launches
    assert (launch.mode, launch.local, launch.groups) == ("cover", (8, 8, 1), (3, 2, 1))
    assert (launch.threads, launch.idle, launch.per_thread) == (384, 384 - 153, 1)
    assert "local_size_x = 8, local_size_y = 8" in launch.glsl()


@pytest.mark.parametrize("local", [[1], [1, 1]])
@pytest.mark.parametrize("shape", [(70_001,), (70_001, 2)])
def test_more_groups_than_a_dispatch_takes(shape, local):
    x = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    result = kw.run_node("math", {"a": x, "b": 1}, dispatch={"mode": "cover", "local": local})
    np.testing.assert_array_equal(result["out"], x + 1)


def test_a_setting_that_misses_elements_is_refused():
    with pytest.raises(kw.DispatchError, match=r"math: .* leave 4 of 12 elements without a thread"):
        kw.run_node(
            "math", {"a": X, "b": 1}, dispatch={"mode": "manual", "groups": [2], "local": [4]}
        )


def test_a_replay_traces_compiles_and_reserves_nothing():
    calls = []

    @kw.node("tests.counted")
    def counted(x: Buffer) -> Buffer:
        calls.append(x.shape)
        return x

    nodes = {
        "x": node("input"),
        "a": node("tests.counted", {"x": "x"}),
        "b": formula("a * 3", a="a"),
    }
    session = kw.Session(graph(**nodes, out=output("b")))
    session.run({"x": X})
    before = device().programs.compiled, device().pool.reserved
    assert [session.run({"x": X + i})["out"][0, 0] for i in range(3)] == [0, 3, 6]
    assert (device().programs.compiled, device().pool.reserved) == before
    assert session.run({"x": X[:2]})["out"].shape == (2, 4)
    assert calls == [(3, 4), (2, 4)]


def test_a_uniform_compiles_nothing():
    session = kw.Session(pipeline())
    session.run({"x": X})
    compiled = device().programs.compiled
    result = session.run({"x": X}, {"gain.default": 1.0, "moved.b": 1.0})
    assert (result["out"][0, 1], device().programs.compiled) == (2, compiled)


def test_a_size_that_depends_on_the_data_follows_it():
    kept = node("compact", {"x": "x", "mask": "big"})
    nodes = {"x": node("input"), "big": formula("x > 5", x="x"), "kept": kept}
    session = kw.Session(graph(**nodes, twice=formula("a * 2", a="kept"), out=output("twice")))
    for shift in [0, 0, 1, 2, 3, 3, -20, 0]:
        x = X + shift
        assert session.run({"x": x})["out"].tolist() == (x[x > 5] * 2).tolist()


def test_wired_parameters():
    wired = graph(
        n=node("input"),
        more=formula("a + 1", a="n"),
        filled=node("fill", shape=[{"from": "more"}, 2], value={"from": "n"}),
        out=output("filled"),
    )
    session = kw.Session(wired)
    assert [session.run({"n": n})["out"].tolist() for n in (0, 1)] == [[[0, 0]], [[1, 1], [1, 1]]]
    with pytest.raises(kw.NodeError, match="filled: shape cannot be"):
        session.run({"n": 0.5})


def test_a_held_buffer_is_never_used_again():
    session = kw.Session(chain(3))
    held = [session.run({"x": X + i}, download=False, fuse=False)["out"] for i in range(5)]
    held.append(session.run({"x": held[0]}, download=False)["out"])
    assert [buffer.numpy()[0, 0] for buffer in held] == [3, 4, 5, 6, 7, 6]


def test_the_cache_runs_only_what_changed():
    session, x = kw.Session(pipeline(), cache=True), kw.upload(X)

    def ran(inputs, params=None):
        found = statuses(session.run(inputs, params, fuse=False))
        return [id for id in ("scaled", "moved") if found[id] != "cached"]

    assert ran({"x": x}) == ["scaled", "moved"]
    assert ran({"x": x}) == []
    assert ran({"x": x}, {"moved.b": 5}) == ["moved"]
    assert ran({"x": x}, {"moved.dispatch": {"local": [4]}}) == ["moved"]
    assert ran({"x": x, "gain": 3.0}) == ["scaled", "moved"]
    assert ran({"x": x}) == []
    assert ran({"x": X}) == ran({"x": X}) == ["scaled", "moved"]


@pytest.mark.parametrize("cache", [False, True])
def test_a_changed_file_is_read_again(tmp_path, cache):
    path = tmp_path / "x.npy"
    nodes = {"x": node("input", path=str(path)), "a": formula("x + 1", x="x"), "out": output("a")}
    session = kw.Session(graph(**nodes), cache=cache)
    for value in (1, 2):
        np.save(path, [value])
        os.utime(path, (value, value))
        assert session.run()["out"].tolist() == session.run()["out"].tolist() == [value + 1]
    assert session.run().files == [path]


def test_the_cache_keeps_to_its_budget():
    x = kw.upload(np.zeros(2**16, np.float32))
    gc.collect()
    before = device().pool.used
    session = kw.Session(chain(20), cache=True, cache_bytes=2**20)
    assert session.run({"x": x})["out"][0] == 20
    gc.collect()
    assert device().pool.used - before <= 2**20 + 2**12


def test_a_failure_stops_only_what_depends_on_it(tmp_path):
    broken = graph(
        bad=formula("a + b", a=[1, 2], b=[1, 2, 3]),
        after=formula("a", a="bad"),
        wild=node("gather", {"x": [1], "indices": [5]}),
        lost=output("wild"),
        fine=formula("a + 1", a=[1, 2]),
        out=output("fine", path="out.npy"),
    )
    result = kw.Session(broken).inspect()
    assert [error.node for error in result.errors] == ["bad", "wild"]
    assert statuses(result) == {
        "bad": "failed", "after": "skipped", "wild": "failed", "lost": "skipped",
        "fine": "ran", "out": "ran",
    }  # fmt: skip
    assert list(result) == ["out"]
    with pytest.raises(kw.NodeError, match="bad: the shapes 2 and 3 do not fit"):
        broken.run(output_dir=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_shader_that_does_not_compile_fails_its_own_node(tmp_path):
    (tmp_path / "bad.comp").write_text("void main() { result[0] = nothing; }")

    @kw.node("tests.unbuilt")
    def unbuilt(x: Buffer) -> Buffer:
        return Kernel(tmp_path / "bad.comp")(cover(1), result=New(x))[0]

    nodes = {"bad": node("tests.unbuilt", {"x": [1]}), "fine": formula("a + 1", a=[1, 2])}
    result = kw.Session(graph(**nodes)).inspect()
    assert "does not compile" in str(result.nodes["bad"].error)
    assert result.buffers["fine"]["out"].numpy().tolist() == [2, 3]


def test_an_exception_in_a_nodes_function_names_the_node():
    @kw.node("tests.faulty")
    def faulty() -> Buffer:
        raise ZeroDivisionError("oops")

    with pytest.raises(kw.NodeError, match=r"faulty: tests\.faulty failed with ZeroDivisionError"):
        kw.run_node(faulty)


def test_bypass():
    nodes = {"a": formula("a + 1", a=[1, 2]), "b": {**formula("a * 9", a="a"), "bypass": True}}
    assert graph(**nodes, out=output("b")).run()["out"].tolist() == [2, 3]


def test_what_nothing_reads_is_not_computed():
    result = graph(a=formula("a + 1", a=[1, 2])).run()
    assert (result.launches, statuses(result)) == ([], {"a": "skipped"})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: g.run(), "x: it has no value"),
        (lambda g: g.run({"xx": X}), "no input 'xx'. Did you mean 'x'"),
        (lambda g: g.run({"x": X}, {"move.b": 1}), "Did you mean 'moved'"),
        (lambda g: g.run({"x": X}, {"moved.opp": 1}), "Did you mean 'op'"),
        (lambda g: g.run({"x": np.array(["a"])}), "x: .* does not hold numbers"),
        (lambda g: g.run([X]), "inputs is a dict"),
        (lambda g: g.run({"x": X}, 3), "params is a dict"),
        (lambda g: g.run({"x": X}, {"x.dtype": "uint8"}), "holds it as uint32"),
        (lambda g: g.run({"x": X}, steps=0), "steps"),
        (lambda g: g.run({"x": X})["ot"], "Did you mean 'out'"),
        (lambda g: g.run({"x": X}, outputs={"o": "a.npy"}), "no output 'o'"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises(kw.GraphError, match=message):
        call(pipeline())


def test_arrays_in_any_layout_and_narrowing():
    session = kw.Session(graph(x=node("input"), out=output("x")))
    for x in (X.T, X.astype(">f4"), X.astype("f2"), X[::-1, ::2], X.astype("u1")):
        assert session.run({"x": x})["out"].tolist() == x.tolist()
    assert session.run({"x": np.array([0.1])}).warnings == []
    assert "x: narrowing to float32" in session.run({"x": np.array([2.0**24 + 1])}).warnings[0]
    assert session.run({"x": np.array([0.1])}, {"x.dtype": "float64"})["out"][0] == 0.1


@pytest.mark.parametrize(
    "path", ["../x.npy", "/x.npy", pytest.param("link/x.npy", marks=needs_links)]
)
def test_an_output_cannot_leave_its_folder(tmp_path, path):
    (tmp_path / "out").mkdir()
    if path.startswith("link"):
        (tmp_path / "out" / "link").symlink_to(tmp_path)
    with pytest.raises(kw.FileError, match="outside the output folder"):
        graph(out=output([1], path=path)).run(output_dir=tmp_path / "out")


def test_a_buffer_past_the_limit_is_refused_and_the_session_goes_on():
    session = kw.Session(graph(big=node("fill", shape=[2], value=1.0), out=output("big")))
    with pytest.raises(kw.NodeError, match=r"big: .* holds at most"):
        session.run(params={"big.shape": [2**20, 2**20]})
    assert session.run()["out"].tolist() == [1, 1]


def test_a_thousand_changing_sizes_leak_nothing(gpu):
    session = kw.Session(chain(2))

    def in_use():
        gc.collect()
        names = range(1, 4 * (gpu.programs.compiled + 100))
        tests = [gpu.gl.load(f"Is{kind}", bool_type, name_type) for kind in ("Buffer", "Program")]
        return [sum(map(test, names)) for test in tests], gpu.pool.used, gpu.uniforms.used

    from ctypes import c_bool as bool_type
    from ctypes import c_uint as name_type

    def sweep(sizes):
        for size in sizes:
            assert session.run({"x": np.zeros(size, np.float32)})["out"][-1] == 2

    sweep([10, 100_000, *range(9000, 9010)])
    before = in_use()
    sweep([*range(1, 100_000, 100), *range(9000, 9010)])
    after = in_use()
    assert after[0] <= before[0] and after[1] <= before[1] and after[2] <= before[2]


def test_wires_deep_in_a_parameter_and_from_a_list_of_one():
    source = "#version 430\nwriteonly buffer Y { int y[]; };\nvoid main() { y[0] = 7; }"
    it = graph(
        size=node("shape", {"x": [5, 5, 5]}),
        counted=node("arange", stop={"from": "size"}),
        made=node("kernel", source=source, outputs={"y": {"shape": {"from": "size"}}}),
        out=output("sum"),
        sum=formula("a + b", a="counted", b="made"),
    )
    assert it.run()["out"].tolist() == [7, 1, 2]


def test_numpys_own_spellings():
    assert kw.run_node("cast", {"x": X}, {"dtype": np.int32})["out"].dtype == np.int32
    assert pipeline().run({"x": X}, {"x.dtype": np.dtype("f8")})["out"].dtype == np.float64
    result = kw.run_node("expression", {"a": X}, {"expression": "np.floor(np.pi * a)"})
    assert result["out"][0].tolist() == [0, 3, 6, 9]
    small = {"a": {"value": [200], "dtype": "uint8"}, "b": 100}
    assert kw.run_node("math", small, dispatch={"local": np.int64(32)})["out"].tolist() == [300]


def test_a_dropped_result_frees_its_memory_without_the_cycle_collector():
    twice = graph(x=node("input"), y=formula("x + x", x="x"), out=output("y"))
    gc.collect()
    before = device().pool.used
    with uncollected():
        twice.run({"x": np.ones(100_000, np.float32)}, download=False)
        assert device().pool.used == before
    assert gc.isenabled()
