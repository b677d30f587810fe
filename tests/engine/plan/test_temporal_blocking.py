"""Loops that take several passes in a launch. They are for real GPUs, and forced on any here."""

import importlib
from dataclasses import replace

import numpy as np
import pytest

from tests.building import data, formula, graph, node, output

RANDOM = np.random.default_rng(0)
FIELDS = {name: RANDOM.random((190, 201), np.float32) for name in "uvk"}


@pytest.fixture(autouse=True)
def on_any_device(monkeypatch):
    module = importlib.import_module("kernelwire.plan.temporal_blocking")
    monkeypatch.setattr(module, "LEAST_BYTES", 0)
    monkeypatch.setattr(
        "kernelwire.plan.steps.block_in_time",
        lambda ops, limits: module.block_in_time(ops, replace(limits, software=False)),
    )


def kernels_of(body, count):
    """The kernels of the loop, having checked that it gives the bits of one pass at a time."""
    inputs = {name: name for name in FIELDS if name in body}
    ports = [name for name in body if name.startswith("to_")] + ["passes"]
    it = graph(
        **{name: node("input") for name in inputs},
        loop=node("repeat", inputs, graph=data(**body), count=count),
        **{port: output(f"loop.{port}") for port in ports},
    )
    given = {name: FIELDS[name] for name in inputs}
    blocked, plain = it.run(given), it.run(given, fuse=False)
    for port in ports:
        np.testing.assert_array_equal(blocked[port], plain[port], strict=True)
    return [(launch.kernel, launch.runs) for launch in blocked.launches]


@pytest.mark.parametrize("mode", ["wrap", "reflect", "mirror", "nearest", "constant"])
def test_two_fields_in_every_mode(mode):
    def step(text):
        return node("stencil", {"u": "u", "v": "v"}, expression=text, mode=mode, cval=0.5)

    body = {
        "u": node("input"),
        "v": node("input"),
        "a": step("0.3 * (u[-1,0] + v[1,1]) + 0.2 * u[0,-1] + 0.1 * v"),
        "b": step("0.5 * (v[0,1] + u[1,-1]) - 0.1 * u * v"),
        "to_u": output("a", feeds="u"),
        "to_v": output("b", feeds="v"),
    }
    assert kernels_of(body, 9) == [("tile", 2), ("elementwise", 1)]


@pytest.mark.parametrize(
    ("text", "count", "kernels"),
    [
        ("0.5 * (u[-2,1] + u[0,2]) * k[1,-1] + index % 3", 6, [("tile", 2)]),
        ("u * k + 1", 16, [("tile", 2)]),
        ("u[1,0] * k", 3, [("elementwise", 3)]),
        ("u[5,0] * k", 8, [("elementwise", 8)]),
    ],
)
def test_one_field_beside_one_that_stays(text, count, kernels):
    step = node("stencil", {"u": "u", "k": "k"}, expression=text, mode="mirror")
    body = {"u": node("input"), "k": node("input"), "a": step, "to_u": output("a", feeds="u")}
    assert kernels_of(body, count) == kernels


@pytest.mark.parametrize(
    "before",
    [node("slice", {"x": "u"}, index="::-1"), node("stencil", {"u": "u"}, expression="u[1,0]")],
)
def test_other_moves_of_a_carried_field_go_pass_by_pass(before):
    step = node("stencil", {"u": "moved"}, expression="u[-1,0] * 0.5")
    body = {"u": node("input"), "moved": before, "a": step, "b": formula("a + 1", a="a")}
    assert kernels_of({**body, "to_u": output("b", feeds="u")}, 8) == [("elementwise", 8)]
