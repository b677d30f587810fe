import pickle

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.api.debugging import debug_finding
from kernelwire.ir.findings import HAZARDS
from kernelwire.testing import CheckFailure, check_node
from kernelwire.user.instrument import base, races
from tests.debugging.planted import BUFFERS, PLANTED, TILE, Planted


def checked(case, mended=False, **params):
    params = {"source": case.source(mended), **params}
    return kw.run_node("kernel", case.inputs, params, check=True)


def hazards(result):
    found = [own for report in result.nodes.values() for own in report.findings]
    return [own for own in found if own.kind in HAZARDS]


def graph_of(case, mended=False):
    graph = kw.Graph()
    x = graph.add("input", id="x")
    graph.add("kernel", {"x": x}, {"source": case.source(mended)}, id="k")
    graph.add("output", {"x": "k.y"}, id="y")
    return graph


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_found(name):
    case = PLANTED[name]
    result = checked(case)
    (found,) = hazards(result)
    assert (found.kind, found.variable) == (case.kind, case.variable)
    assert (found.accesses[0].line, found.accesses[-1].line) == case.lines
    assert len({access.thread for access in found.accesses}) == len(found.accesses)
    assert f"kernel: {found}" in result.warnings
    assert ("race" in str(found)) == (case.kind == "race")


@pytest.mark.parametrize("name", PLANTED)
def test_its_mended_twin_raises_no_alarm(name):
    case = PLANTED[name]
    result = checked(case, mended=True)
    assert [text for text in result.warnings if "never written. The first" not in text] == []
    plain = kw.run_node("kernel", case.inputs, {"source": case.source(mended=True)})
    for port in plain:
        np.testing.assert_array_equal(result[port], plain[port])


@pytest.mark.parametrize("name", ["early_return", "break_by_some", "barrier_in_a_function"])
def test_a_gpu_does_not_wait_at_a_missed_barrier(name, monkeypatch):
    """llvmpipe keeps its barriers, so here it is given the text that a GPU gets."""
    render = base.render
    monkeypatch.setattr(base, "render", lambda *a, **k: render(*a, **k | {"is_software": False}))
    source = PLANTED[name].source(mended=False) + "\nfloat unused;"
    result = kw.run_node("kernel", PLANTED[name].inputs, {"source": source}, check=True)
    assert "if (kw_split == 0u) barrier();" in result.nodes["kernel"].launches[0].glsl()
    assert [own.kind for own in hazards(result)] == ["barrier"]


def test_a_race_names_the_threads_that_touch_its_element():
    (found,) = hazards(checked(PLANTED["reverse"]))
    writer, reader = found.accesses
    (at,) = found.index
    assert (writer.is_write, reader.is_write) == (True, False)
    assert (writer.thread[0] % 32, reader.thread[0] % 32) == (at, 31 - at)
    assert writer.thread[0] // 32 == reader.thread[0] // 32
    assert f"race on tile[{at}]: thread {writer.thread} writes it here" in str(found)
    assert pickle.loads(pickle.dumps(found)) == found

    (found,) = hazards(checked(PLANTED["image_in_place"]))
    (row, column), (writer, reader) = found.index, found.accesses
    assert (writer.thread, reader.thread) == ((column, row, 0), (column, row - 1, 0))
    assert f"texel ({column}, {row}) of y" in str(found)


@pytest.mark.parametrize(
    ("name", "ignore"), [("reverse", "races"), ("scatter", "races"), ("half_a_tile", "unwritten")]
)
def test_findings_can_be_ignored(name, ignore):
    assert not hazards(checked(PLANTED[name], ignore=[ignore]))


def test_a_launch_that_is_too_large_is_checked_in_part(monkeypatch):
    monkeypatch.setattr(races, "SHADOW_WORDS", 400)
    case = Planted("race", "y", BUFFERS, "y[min(i, 126u)] = x[i];")
    result = checked(case)
    assert [own.index for own in hazards(result)] == [(126,)]
    assert any("checked in part" in text for text in result.warnings)
    case = Planted("", "", TILE, "tile[l] = x[i]; y[i] = tile[l];")
    assert "first and last groups" in checked(case).warnings[0]


def looped(body, count):
    inner = kw.Graph()
    x = inner.add("input", id="x")
    source = Planted("", "", TILE, body).source(mended=False)
    inner.add("kernel", {"x": x}, {"source": source}, id="k")
    inner.add("output", {"x": "k.y"}, {"feeds": "x"}, id="y")
    graph = kw.Graph()
    graph.add(
        "repeat",
        {"x": graph.add("input", id="x")},
        {"graph": inner.to_dict(), "count": count},
        id="r",
    )
    graph.add("output", {"x": "r.y"}, id="y")
    return graph


def test_the_passes_of_a_loop_do_not_race_with_each_other():
    graph = looped("y[(i + uint(x[0])) % 128u] = x[i] + 1.0;", 3)
    assert graph.run({"x": np.zeros(128, np.float32)}, check=True).warnings == []


def test_a_finding_leads_to_its_pass_and_its_step():
    graph = looped("y[i] = x[i] + 1.0;\ntile[x[i] == 2.0 ? l / 2u : l] = float(l);", 5)
    inputs, session = {"x": np.zeros(128, np.float32)}, kw.Session(graph)
    (found,) = session.run(inputs, check=True).nodes["r.k"].findings
    for which in (0, 1):
        trace, number = debug_finding(session, found, which, inputs)
        assert (trace.iteration, trace.thread) == (2, found.accesses[which].thread)
        assert trace.steps[number].accesses[-1].name == f"tile[{found.index[0]}]"


def test_an_index_out_of_range_leads_to_its_step():
    case = Planted("", "", BUFFERS, "for (uint k = 0u; k < 3u; k++)\ny[i] += x[min(i, 126u) + k];")
    session = kw.Session(graph_of(case))
    (found,) = session.inspect(case.inputs, check=True).nodes["k"].findings
    trace, number = debug_finding(session, found, inputs=case.inputs)
    assert trace.steps[number].values["k"] == 2
    assert [own.name for own in trace.steps[number].accesses if not own.inside] == ["x[128]"]


def test_check_node_fails_on_a_race_that_leaves_the_result_right():
    case, options = PLANTED["result_is_right_anyway"], {"sizes": [32], "locals": [None]}
    assert check_node(case.source(mended=True), lambda x: x, **options) == 1
    with pytest.raises(CheckFailure, match="race on tile"):
        check_node(case.source(mended=False), lambda x: x, **options)


def test_a_race_on_a_face_of_a_cube():
    source = """layout(local_size_x = 2) in; layout(r32f) writeonly uniform imageCube sky;
    void main() { imageStore(sky, ivec3(0, 0, 5), vec4(gl_LocalInvocationIndex)); }"""
    params = {"source": source, "outputs": {"sky": {"shape": [6, 1, 1]}}}
    found = hazards(kw.run_node("kernel", {}, params, check=True))
    assert [own.index for own in found] == [(5, 0, 0)]
