"""The client with a real worker, and no window."""

import os
import time

import psutil
import pytest

from kernelwire.editor.client.client import WorkerClient, WorkerJob
from kernelwire.editor.model import edits
from kernelwire.editor.model.state import EditorState
from kernelwire.editor.worker import jobs
from kernelwire.editor.worker.queries import Plane, Tile
from kernelwire.graph import Wire, from_dict
from tests import fragile

CHAIN = {
    "ramp": {"type": "arange", "params": {"stop": 40}},
    "twice": {"type": "math", "inputs": {"a": "ramp", "b": 2}, "params": {"op": "multiply"}},
    "total": {"type": "reduce", "inputs": {"x": "twice"}},
    "result": {"type": "output", "inputs": {"x": "total"}},
}


@pytest.fixture(scope="module")
def shared():
    state = EditorState()
    client = WorkerClient(state, None, pytest.fail)
    yield state, client
    client.close()


def settle(client):
    client.receive()
    end = time.monotonic() + 90
    while client.busy:
        assert time.monotonic() < end
        client.send()
        client.worker.ready(0.05)
        client.receive()
    return client.snapshot


def opened(shared, nodes):
    state, client = shared
    state.load(from_dict({"kernelwire": 1, "nodes": nodes}))
    settle(client)
    return state, client


def test_only_the_latest_edit_runs_and_only_what_changed_is_sent(shared):
    state, client = opened(shared, CHAIN)
    before, runs = client.snapshot, client.runs
    for factor in range(3, 50):
        state.apply(edits.set_value(state.root, "twice", ("inputs", "b"), factor), "Set")
        client.send()
    after = settle(client)
    assert client.runs - runs == 2
    assert after.previews["result"].text == str(780 * 49)
    assert after.previews["ramp"] is before.previews["ramp"]
    assert after.previews["twice"] is not before.previews["twice"]


def test_a_failure_keeps_the_last_good_results_as_stale(shared):
    state, client = opened(shared, CHAIN)
    state.apply(edits.set_dispatch(state.root, "twice", {"local": [64, 64]}), "Set")
    broken = settle(client)
    assert broken.stale == {"twice", "total", "result"}
    assert "4,096 threads" in broken.errors["twice"].reason
    assert broken.previews["result"].text == "1560"
    assert broken.launches("twice")
    state.undo()
    assert not settle(client).stale
    state.apply(edits.delete(state.root, ["total", "result"]), "Delete")
    assert settle(client).previews.keys() == {"ramp", "twice"}


def test_nodes_in_a_nested_loop_show_their_last_pass(shared):
    loop = {
        "x": {"type": "input"},
        "half": {"type": "math", "inputs": {"a": "x", "b": 0.5}, "params": {"op": "multiply"}},
        "most": {"type": "reduce", "inputs": {"x": "half"}, "params": {"op": "argmax"}},
        "zz": {"type": "output", "inputs": {"x": "half"}, "params": {"feeds": "x"}},
    }
    params = {"graph": {"nodes": loop}, "count": 3}
    body = {
        "loop": {"type": "repeat", "inputs": {"x": [8.0, 64.0]}, "params": params},
        "y": {"type": "output", "inputs": {"x": "loop"}},
    }
    state, client = opened(
        shared, {"outer": {"type": "subgraph", "params": {"graph": {"nodes": body}}}}
    )
    state.reveal("outer.loop.half")
    client.viewed = Wire("most", "value")
    shown = settle(client)
    assert not shown.errors
    texts = {id: preview.text.split() for id, preview in shown.previews.items()}
    assert (texts["outer"], texts["outer.loop.x"]) == (["1", "8"], ["2", "16"])
    assert list(shown.nodes["outer"].outputs) == ["y"]
    answers, source = [], jobs.ValueId("outer.loop.most", "value")
    client.ask(
        "viewer", WorkerJob(jobs.ask, (source, Tile(Plane(), (0, 1), (0, 1))), answers.append)
    )
    settle(client)
    assert answers[0].preview.text == "8.0"


def test_times_are_taken_again_after_compiling(shared):
    state, client = opened(shared, CHAIN)
    runs = client.runs
    state.apply(edits.set_dispatch(state.root, "twice", {"local": [7]}), "Set")
    timed = settle(client)
    assert client.runs - runs == 2
    assert (timed.nodes["twice"].status, timed.nodes["ramp"].status) == ("ran", "cached")


def test_a_node_is_tuned_though_another_is_broken(shared):
    state, client = opened(
        shared, CHAIN | {"odd": {"type": "acme.thing", "inputs": {"x": "twice"}}}
    )
    found = []
    client.ask("tune", WorkerJob(jobs.tune, (state.root, "twice"), found.extend))
    settle(client)
    assert [tuning.node for tuning in found] == ["twice"]


def test_the_worker_gives_way_to_the_window(shared):
    _, client = opened(shared, CHAIN)
    priority = psutil.Process(client.worker.call(os.getpid)).nice()
    if psutil.WINDOWS:
        assert priority == psutil.BELOW_NORMAL_PRIORITY_CLASS
    else:
        assert priority == min(os.nice(0) + jobs.NICENESS, 19)


def test_no_such_device_is_reported_once():
    client = WorkerClient(EditorState(), 99, pytest.fail)
    settle(client)
    client.close()
    assert "99" in str(client.failure)


def test_after_a_reset_the_graph_runs_on_a_new_context(shared, monkeypatch):
    _, client = opened(shared, CHAIN)
    said, before = [], client.worker.pid
    monkeypatch.setattr(client, "_show_error", said.append)
    monkeypatch.setattr("kernelwire.editor.client.client.SLOW", 90)
    client.ask("reset", WorkerJob(fragile.reset, (), pytest.fail))
    shown = settle(client)
    assert (len(said), "was reset" in said[0], client.failure, shown.errors) == (1, True, None, {})
    assert (shown.nodes["total"].status, client.worker.pid != before) == ("ran", True)


def test_a_node_that_resets_the_gpu_is_left_out_until_it_is_changed(tmp_path, monkeypatch):
    fragile.install(tmp_path, monkeypatch)
    said, state = [], EditorState()
    client = WorkerClient(state, None, said.append)
    boom = {"type": "fragile.crash", "inputs": {"x": [0] * fragile.RESETS}}
    opened((state, client), CHAIN | {"boom": boom})
    assert said[-1].startswith("boom: the GPU was reset.")
    assert (list(client.snapshot.errors), client.snapshot.previews["result"].text) == (
        ["boom"],
        "1560",
    )
    state.apply(edits.set_value(state.root, "boom", ("inputs", "x"), [0]), "Set")
    assert not settle(client).errors
    client.close()
