"""The debugger with a real worker, and no window."""

import numpy as np
import pytest

from kernelwire.editor.client.client import WorkerClient
from kernelwire.editor.debug import annotations, targets
from kernelwire.editor.debug.debugger import Debugger, Watch
from kernelwire.editor.debug.stepping import Line
from kernelwire.editor.model import edits
from kernelwire.editor.model.state import EditorState
from kernelwire.editor.panels.problems import problems
from kernelwire.graph import Wire, from_dict
from tests.editor.client.test_client import settle

MIRROR = """layout(local_size_x = 4) in;
readonly buffer X { float x[]; };
writeonly buffer Y { float y[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    float twice = 2.0 * x[i];
    if (i > 0)
        twice += 1.0;
    y[3 - i] = twice;
}
"""
SHADERTOY = """void mainImage(out vec4 color, in vec2 coord) {
    float level = coord.y;
    color = vec4(level);
}
"""
HLSL = """StructuredBuffer<float> x;
RWStructuredBuffer<float> y;
float half_of(float v) {
    float part = v / 2;
    return part;
}
[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    float level = half_of(x[id.x]);
    y[3 - id.x] = level;
}
"""
X = [1.0, 2.0, 3.0, 4.0]


def kernel(source, x=X):
    return {"type": "kernel", "inputs": {"x": x}, "params": {"source": source}}


def body(**output):
    nodes = {
        "v": {"type": "input"},
        "k": kernel(MIRROR, "v"),
        "next": {"type": "output", "inputs": {"x": "k"}, "params": output},
    }
    return {"kernelwire": 1, "nodes": nodes}


class Bench:
    def __init__(self):
        self.state, self.errors = EditorState(), []
        self.client = WorkerClient(self.state, None, pytest.fail)
        self.debugger = Debugger(self.state, self.client, self.errors.append)

    def open(self, nodes, check=False):
        self.client.check = check
        self.errors.clear()
        self.state.load(from_dict({"kernelwire": 1, "nodes": nodes}))
        self.settle()
        return self.debugger

    def settle(self):
        while True:
            settle(self.client)
            self.debugger.update(True)
            if not self.client.busy:
                return self.debugger.stepper

    def set_source(self, source):
        self.state.apply(edits.set_param(self.state.current, "k", "source", source), "Edit")
        return self.settle()


@pytest.fixture(scope="module")
def bench():
    bench = Bench()
    yield bench
    bench.client.close()


def test_an_element_leads_to_its_writer_and_edits_keep_the_place(bench):
    debugger = bench.open({"k": kernel(MIRROR)})
    debugger.start_at_element("k", "y", (1,))
    stepper = bench.settle()
    assert (debugger.thread, stepper.line.number, stepper.step.values["twice"]) == ((2, 0, 0), 9, 7)
    counts = annotations.overlay(debugger, None, MIRROR.splitlines()).counts
    assert (counts[6], counts[8]) == (("4", 1), ("3", 0.75))

    debugger.show(Watch(Line(None, 8), "twice"))
    debugger.move("over", -1)
    bench.settle()
    assert debugger.grid.absent.tolist() == [True, False, False, False]

    assert bench.set_source(MIRROR.replace("2.0", "oops")) is None
    assert "oops" in debugger.trouble
    stepper = bench.set_source(MIRROR.replace("2.0", "10.0"))
    assert (stepper.line.number, stepper.step.values["twice"]) == (8, 31)
    assert debugger.grid.values[1:, 0].tolist() == [21, 31, 41]
    assert not bench.errors

    debugger.show(Watch(Line(None, 8), "nothing"))
    bench.settle()
    assert "nothing" in bench.errors.pop()
    bench.state.apply(edits.delete(bench.state.current, ["k"]), "Delete")
    bench.settle()
    assert debugger.node is None


def test_each_pass_of_a_loop_in_a_subgraph(bench):
    loop = {"type": "repeat", "inputs": {"v": X}, "params": {"graph": body(feeds="v"), "count": 3}}
    inner = {"loop": loop, "out": {"type": "output", "inputs": {"x": "loop.next"}}}
    group = {"type": "subgraph", "params": {"graph": {"kernelwire": 1, "nodes": inner}}}
    debugger = bench.open({"group": group})
    assert targets.maker(bench.state.root, "group", "out") == Wire("group.loop.k", "y")
    assert targets.maker(bench.state.root, "group.loop.v", None) is None
    bench.state.reveal("group.loop.k")
    debugger.start_at_element("group.loop.k", "y", (3,))
    assert bench.settle().step.values["twice"] == 10
    assert (debugger.trace.iteration, debugger.trace.iterations) == (2, 3)
    debugger.turn_to_pass(0)
    assert bench.settle().step.values["twice"] == 2


def test_a_simulation_is_followed_as_it_steps_and_is_left_as_it_was(bench):
    nodes = body(feeds="v")["nodes"] | {"v": {"type": "input", "inputs": {"default": X}}}
    debugger = bench.open(nodes)
    debugger.start("k", (0, 0, 0), Line(None, 6))
    seen = [bench.settle().step.values["twice"]]
    for _ in range(2):
        bench.client.step()
        seen.append(bench.settle().step.values["twice"])
    assert seen == [2, 18, 10]


def test_a_finding_opens_at_the_faulty_access(bench):
    debugger = bench.open({"k": kernel(MIRROR.replace("x[i]", "x[i + 1]"))}, check=True)
    (problem,) = (one for one in problems(bench.client.snapshot) if one.finding)
    debugger.open_finding(problem.finding)
    stepper = bench.settle()
    assert debugger.thread == (3, 0, 0)
    values = annotations.overlay(debugger, None, MIRROR.splitlines()).values
    assert "x[4] is out of range" in values[stepper.line.number]
    bench.set_source(MIRROR)
    assert debugger.finding is None


def test_shadertoy(bench):
    params = {"source": SHADERTOY, "outputs": {"out": {"shape": [4, 6]}}}
    debugger = bench.open({"k": {"type": "kernel", "params": params}})
    debugger.start_at_element("k", "out", (0, 5))
    stepper = bench.settle()
    assert (stepper.line.number, stepper.step.values["coord"].tolist()) == (3, [5.5, 3.5])
    debugger.show(Watch(Line(None, 2), "level"))
    bench.settle()
    # The picture of the threads is upright, as the output is.
    levels = debugger.grid.values.reshape(debugger.grid.shape)
    assert levels[:4, 0].tolist() == [3.5, 2.5, 1.5, 0.5]


def test_hlsl(bench):
    pytest.importorskip("slangpy")
    debugger = bench.open({"k": kernel(HLSL)})
    debugger.start_at_element("k", "y", (0,))
    stepper = bench.settle()
    assert (debugger.thread, stepper.line.number) == ((3, 0, 0), 10)
    stepper.run_to(Line(None, 4))
    assert (stepper.step.function, stepper.step.values["part"]) == ("half_of", 2)
    debugger.show(Watch(Line(None, 9), "level"))
    bench.settle()
    np.testing.assert_array_equal(debugger.grid.values[:, 0], np.divide(X, 2))
