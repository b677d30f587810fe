"""Past each limit of docs/limits.md comes a refusal, in a process with 2 GiB of address space."""

import json
import subprocess
import sys

import pytest

from tests.building import data, formula, node, output

resource = pytest.importorskip("resource", reason="Windows has no limit on address space")

PROGRAM = """
import sys, kernelwire as kw
try:
    kw.load("graph.json").run()
except kw.KernelwireError as error:
    print(error)
"""


def nested(depth):
    return data(it=node("subgraph", graph=nested(depth - 1))) if depth else data()


def used(it):
    return data(it=it, out=output("it"))


CASES = {
    "at most 32 MiB": lambda: {**data(), "description": " " * 2**25},
    "than 100,000 nodes": lambda: data(**{f"n{i}": {"type": "step"} for i in range(100_001)}),
    "nested more than": lambda: nested(40),
    "longer than 20,000": lambda: used(formula("1+" * 10_000 + "1")),
    "more than 100 operations deep": lambda: used(formula("1+" * 200 + "1")),
    "holds at most": lambda: used(node("fill", shape=[2**16, 2**16])),
    "a result of": lambda: used(node("fill", shape=[2**40] * 2)),
    "elements away": lambda: used(node("stencil", {"x": [1.0]}, expression="x[99999999]")),
    "than a buffer holds": lambda: used(node("pad", {"x": [1.0]}, width=2**30)),
    "too many to number": lambda: used(
        formula("a", {"mode": "manual", "groups": [2**31] * 3}, a=1)
    ),
    "1,048,576 bytes": lambda: used(node("kernel", source=" " * 2**20 + "void main() {}")),
}


@pytest.mark.parametrize("message", CASES)
def test_refusals(message, tmp_path, device):
    if not device.software:
        pytest.skip("the driver of a real GPU reserves more address space than the cap")
    (tmp_path / "graph.json").write_text(json.dumps(CASES[message]()))
    said = subprocess.check_output(
        [sys.executable, "-c", PROGRAM],
        cwd=tmp_path,
        env={"LP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
        encoding="utf-8",
    )
    assert message in said
