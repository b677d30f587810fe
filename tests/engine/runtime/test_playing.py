"""Passes as the editor plays them: any number may change, and nothing is traced again."""

from dataclasses import replace

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.graph import from_dict
from kernelwire.live import Live
from kernelwire.runtime import runner
from kernelwire.runtime.session import play_pass
from kernelwire.runtime.writing import path_problems

SHADER = """
layout(std430) readonly buffer X { float x[]; };
layout(std430) writeonly buffer Y { float y[]; };
uniform float gain = 2.0;
uniform float lift = 0.0;
void main() { uint i = gl_GlobalInvocationID.x; if (i < x.length()) y[i] = x[i] * gain + lift; }
"""
BODY = {
    "v": {"type": "input"},
    "more": {"type": "expression", "inputs": {"v": "v"}, "params": {"expression": "v + 1"}},
    "next": {"type": "output", "inputs": {"x": "more"}, "params": {"feeds": "v"}},
}
LOOP = {"graph": {"kernelwire": 1, "nodes": BODY}, "count": {"from": "twice"}}
NODES = {
    "state": {"type": "input", "inputs": {"default": [0.0, 1.0]}},
    "speed": {"type": "input", "inputs": {"default": 1}, "params": {"dtype": "int32"}},
    "twice": {"type": "math", "inputs": {"a": "speed", "b": 2}, "params": {"op": "multiply"}},
    "loop": {"type": "repeat", "inputs": {"v": "state"}, "params": LOOP},
    "shader": {"type": "kernel", "inputs": {"x": "loop.next"}, "params": {"source": SHADER}},
    "out": {"type": "output", "inputs": {"x": "shader"}},
    "later": {"type": "output", "inputs": {"x": "loop.next"}, "params": {"feeds": "state"}},
}


@pytest.fixture
def traces(monkeypatch):
    made, record = [], runner.record
    monkeypatch.setattr(runner, "record", lambda *a, **k: made.append(1) or record(*a, **k))
    return made


def edit(session, id, **changes):
    nodes = session.graph.nodes
    session.graph = replace(
        session.graph, nodes={**nodes, id: nodes[id].model_copy(update=changes)}
    )


def play(session, live=Live(), previews=False):  # noqa: B008
    result = play_pass(session, live, frozenset(), check=False, previews=previews)
    assert not result.errors
    return result["out"].numpy().tolist()


def test_the_first_change_of_any_number_is_replayed(traces):
    session = kw.Session(from_dict({"kernelwire": 1, "nodes": NODES}), cache=True)
    assert [play(session), play(session)] == [[4, 6], [8, 10]]
    traces.clear()
    edit(session, "speed", inputs={"default": 3})
    assert play(session) == [20, 22]
    edit(session, "shader", params={"source": SHADER, "uniforms": {"gain": 1}})
    assert play(session) == [16, 17]
    edit(session, "shader", params={"source": SHADER, "uniforms": {"gain": 0.5, "lift": 1.0}})
    assert play(session) == [12, 12.5]
    assert not traces
    edit(session, "speed", inputs={"default": 0})
    assert play(session) == [12, 12.5]


def test_repeating_a_pass_for_its_previews_feeds_nothing():
    session = kw.Session(from_dict({"kernelwire": 1, "nodes": NODES}), cache=True)
    assert play(session) == [4, 6]
    edit(session, "speed", inputs={"default": 5})
    assert play(session, None, previews=True) == [20, 22]
    assert play(session) == [24, 26]


def test_a_new_count_is_checked_in_a_replay():
    session = kw.Session(from_dict({"kernelwire": 1, "nodes": NODES}))
    for speed in (1, 2, 3):
        np.testing.assert_equal(session.run({"speed": np.int32(speed)})["later"][0], 2 * speed)
    with pytest.raises(kw.NodeError, match="count"):
        session.run({"speed": np.int32(-1)})


def test_each_path_that_cannot_be_written_is_a_problem():
    paths = {"a": "a.png", "b": "a.png", "c": "../c.png", "d": "d.xyz", "e": "e{step}.npy"}
    nodes = {id: {"type": "output", "params": {"path": path}} for id, path in paths.items()}
    problems = path_problems(from_dict({"kernelwire": 1, "nodes": nodes}))
    assert {id: error.node for id, error in problems.items()} == {"b": "b", "c": "c", "d": "d"}
