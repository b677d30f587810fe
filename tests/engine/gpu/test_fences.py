"""A GPU that stops is an error, and never a result."""

import os
import subprocess
import sys
from collections import deque
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.errors import DeviceLostError
from kernelwire.gpu import fences as module
from kernelwire.gpu import raw, timer
from kernelwire.gpu.device import device
from kernelwire.gpu.fences import Fences
from tests.building import formula, graph, node, output
from tests.platforms import WINE

X = np.arange(4, dtype=np.float32)
SHADER = """#version 430
layout(local_size_x = 4) in;
buffer B { float x[]; };
void main() { x[gl_GlobalInvocationID.x] += 1.0; }
"""


@pytest.fixture
def gpu(gpu, monkeypatch):
    """The device as one that could be reset, and made whole again after the test."""
    fences = Fences(gpu.context, gpu.gl, replace(gpu.limits, software=False))
    monkeypatch.setattr(gpu, "fences", fences)
    for part in (gpu.transfers, gpu.timer):
        monkeypatch.setattr(part, "_fences", fences)
    return gpu


def run_nothing(gpu):
    ask, idle = gpu.fences._ask_for_receipt, SimpleNamespace(run=lambda *groups: None)
    gpu.fences._ask_for_receipt = lambda program, *groups: ask(
        SimpleNamespace(glo=program.glo, mglo=idle), *groups
    )


def session():
    zero = formula("x * 0", x="x")
    return kw.Session(graph(x=node("input"), zero=zero, out=output("zero")))


def judged():
    """Its verdict is zeros, which is also what work that never ran leaves."""
    check = node("expect", {"x": "zero", "expected": [0, 0, 0, 0]})
    return graph(x=node("input"), zero=formula("x * 0", x="x"), check=check).run({"x": X})


WAITS = {
    "a download": lambda: session().run({"x": X}),
    "a buffer": lambda: session().run({"x": X}, download=False)["out"].numpy(),
    "a large buffer": lambda: kw.upload(np.ones(2**16, np.float32)).numpy(),
    "a profile": lambda: session().run({"x": X}, download=False, profile=True),
    "an inspection": lambda: session().inspect({"x": X}),
    "a count": lambda: kw.run_node("compact", {"x": X, "mask": X > 1}, download=False),
    "a verdict": judged,
    "an event": lambda: kw.Launcher(source=SHADER).launch(x=X).wait(),
    "synchronize": kw.synchronize,
}


@pytest.mark.parametrize("wait", WAITS)
def test_every_wait_notices_that_launches_no_longer_run(gpu, wait, monkeypatch):
    monkeypatch.setattr("kernelwire.api.event._unsettled", deque())
    WAITS[wait]()
    run_nothing(gpu)
    with pytest.raises(DeviceLostError, match="did not run its work"):
        WAITS[wait]()
    with pytest.raises(kw.DeviceError, match="a new process"):
        kw.upload(X)


def test_a_run_that_nobody_waits_for_does_not_wait(gpu, monkeypatch):
    running, inputs = session(), {"x": kw.upload(X)}
    running.run(inputs)
    monkeypatch.setattr(gpu.fences, "reached", lambda *_: pytest.fail("it waited"))
    assert running.run(inputs, download=False)["out"].shape == (4,)


def test_receipts_go_round_their_ring_and_their_numbers_wrap(gpu):
    gpu.fences._ring[1][:] = gpu.fences._issued = 2**32 - 9
    first, *others = (gpu.fences.receipted() for _ in range(module.RECEIPTS + 9))
    assert all(gpu.fences.reached(fence) for fence in [*others, first])


def test_a_reset_that_the_driver_recovers_from(gpu, monkeypatch):
    monkeypatch.setattr(gpu.gl, "GetGraphicsResetStatusARB", lambda: 0x8253)
    with pytest.raises(DeviceLostError, match="was reset"):
        session().run({"x": X})


def test_a_fence_that_never_passes(gpu, monkeypatch):
    monkeypatch.setattr(gpu.gl, "ClientWaitSync", lambda *_: raw.TIMEOUT_EXPIRED)
    run_nothing(gpu)
    gpu.fences._timeout = 0.01
    with pytest.raises(DeviceLostError, match=r"no answer for 0\.01 s"):
        kw.synchronize()


def test_a_timer_that_never_ends(gpu, monkeypatch):
    monkeypatch.setattr(gpu.gl, "GetQueryObjectui64v", lambda *_: None)
    monkeypatch.setattr(timer, "PATIENCE", 0.01)
    with pytest.raises(DeviceLostError, match="never gave the time"):
        session().run({"x": X}, profile=True)


@pytest.mark.skipif(WINE, reason="Mesa reads Linux's environment, which no Windows program sets")
def test_a_driver_that_runs_nothing_passes_no_example():
    if "Mesa" not in device().limits.driver:
        pytest.skip("only Mesa can be told to run nothing")
    done = subprocess.run(
        [sys.executable, "-m", "kernelwire", "test", "primes"],
        env=os.environ | {"GALLIUM_NOOP": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode
    assert "did not run its work" in " ".join((done.stdout + done.stderr).split())
