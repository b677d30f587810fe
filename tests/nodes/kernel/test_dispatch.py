import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kernelwire as kw

Y = "buffer Y { uint y[]; };"
FILL = "if (i < y.length()) y[i] = gl_WorkGroupSize.x;"


def sized(*shape):
    return {"y": {"shape": shape}}


@pytest.mark.parametrize(
    ("dispatch", "groups"),
    [
        (None, (8, 1, 1)),
        ({"local": [4, 4]}, (3, 2, 1)),
        ({"mode": "cover"}, (2, 6, 1)),
        ({"mode": "element_count", "local": 2}, (3, 1, 1)),
        ({"mode": "buffer_size"}, (30, 1, 1)),
        ({"mode": "manual", "groups": [9, 2]}, (9, 2, 1)),
        ({"mode": "custom", "groups": ["ceil_div(n * times, local_x)"]}, (23, 1, 1)),
        ({"of": "x"}, (13, 1, 1)),
    ],
)
def test_it_runs_exactly_as_told(run, dispatch, groups):
    declarations = Y + "readonly buffer X { vec2 x[]; }; uniform int times = 3;"
    body = "for (int n = 0; n < 3; n++) y[n] = gl_NumWorkGroups[n];"
    result = run(
        declarations, body, {"x": np.zeros((100, 2))}, outputs=sized(6, 10), dispatch=dispatch
    )
    assert result.nodes["kernel"].launches[0].groups == tuple(result["y"][0, :3]) == groups


def test_too_few_threads_are_warned_of(run):
    result = run(Y, FILL, outputs=sized(20), dispatch={"mode": "manual", "groups": 2})
    assert_array_equal(result["y"], [8] * 16 + [0] * 4)
    assert "16 threads are fewer than the 20 elements of y" in result.warnings[0]


@pytest.mark.parametrize("bins", ["y[]", "y[3]"])
def test_a_histogram_has_a_thread_for_each_value(run, bins):
    declarations = f"buffer Y {{ uint {bins}; }}; readonly buffer X {{ uint x[]; }};"
    inputs = {"y": [0, 0, 1], "x": np.arange(64) % 3}
    result = run(declarations, "atomicAdd(y[x[i]], 1u);", inputs)
    assert_array_equal(result["y"], [22, 21, 22])
    assert result.warnings == []


def test_shared_memory_is_sized_for_each_run_or_holds_the_local_size(run):
    declarations = Y + "shared uint cells[gl_WorkGroupSize.x * ROWS];"
    options = {"outputs": sized(3), "dispatch": {"local": 16}}
    result = run(declarations, FILL, defines={"ROWS": 3}, **options)
    assert (result["y"][0], result.launches[0].shared_bytes) == (16, 192)
    with pytest.raises(kw.KernelwireError, match="640,000 bytes of shared memory"):
        run(declarations, FILL, defines={"ROWS": 10_000}, **options)
    with pytest.raises(kw.DispatchError, match=r"cannot be 16, only 8: .* cells \(line 3\)"):
        run(Y + "shared uint cells[8];", FILL, **options)


def test_a_shader_with_no_local_size_that_counts_along_x_covers_every_element(run):
    assert_array_equal(run(Y, FILL, head="", outputs=sized(30, 20))["y"], np.full((30, 20), 256))


def test_more_groups_than_the_device_allows_keep_their_ids(run):
    body = "uint row = gl_WorkGroupID.y; y[row] = gl_GlobalInvocationID.y + gl_NumWorkGroups.y;"
    dispatch = {"mode": "manual", "local": 1, "groups": [1, 70_000]}
    y = run(Y, body, outputs=sized(70_000), dispatch=dispatch)["y"]
    assert_array_equal(y, np.arange(70_000) + 70_000)


def test_groups_from_a_wire():
    graph = kw.Graph()
    graph.add("input", id="threads")
    source = (
        f"layout(local_size_x = 8) in; {Y} void main() {{ atomicAdd(y[0], gl_NumWorkGroups.x); }}"
    )
    dispatch = {"mode": "indirect", "from": "threads"}
    counted = graph.add("kernel", {}, {"source": source, "outputs": sized(1)}, dispatch=dispatch)
    graph.add("output", {"x": counted})
    assert graph.run({"threads": np.array(17)})["output"] == 24 * 3


@pytest.mark.parametrize("check", [False, True])
def test_a_loop_that_was_cut_short_is_an_error_and_not_a_result(run, device, check):
    body = "uint sum = 0u; for (uint k = 0u; k < n; k++) sum += k % 3u; y[i] = sum; return;"

    def total(n):
        return run(Y + "uniform uint n;", body, outputs=sized(8), uniforms={"n": n}, check=check)

    assert total(60_000)["y"][7] == 60_000
    if device.loop_budget:
        with pytest.raises(kw.KernelwireError, match="cut this kernel's loops short"):
            total(90_000)
    else:
        assert total(90_000)["y"][7] == 90_000


def test_one_thread_cut_short_before_a_barrier_is_noticed(run, device):
    if not device.loop_budget:
        pytest.skip("this driver runs loops to their end")
    body = """uint sum = 0u;
        for (uint k = 0u; k < (i == 21u ? n : 1u); k++) sum += k % 3u;
        barrier();
        y[i] = sum;"""
    options = {"outputs": sized(32), "uniforms": {"n": 90_000}, "dispatch": {"local": 32}}
    with pytest.raises(kw.KernelwireError, match="loops short"):
        run(Y + "uniform uint n;", body, **options)


@pytest.mark.parametrize("check", [False, True])
def test_a_kernel_in_a_loop_with_the_pass_as_a_uniform(check):
    source = """layout(local_size_x = 2) in; layout(r32f) uniform image1D a; uniform float t;
    void main() { int i = int(gl_GlobalInvocationID.x); imageStore(a, i, imageLoad(a, i) + t); }"""
    params = {"source": source, "uniforms": {"t": {"from": "t"}}}
    nodes = {
        "a": {"type": "input"},
        "t": {"type": "step"},
        "k": {"type": "kernel", "inputs": {"a": "a"}, "params": params},
        "sum": {"type": "output", "inputs": {"x": "k"}, "params": {"feeds": "a"}},
    }
    loop = {"graph": {"kernelwire": 1, "nodes": nodes}, "count": 5}
    result = kw.run_node("repeat", {"a": [0.0, 0.5]}, loop, check=check)
    assert (result["sum"].tolist(), result.warnings) == ([10, 10.5], [])
