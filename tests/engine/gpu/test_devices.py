"""Choosing a device, on made-up machines, and the loaders."""

import os
import subprocess
import sys
from ctypes.util import find_library
from types import SimpleNamespace

import pytest

import kernelwire as kw
from kernelwire.gpu import context, models
from kernelwire.gpu.memory import Pool

KINDS = {
    "NVIDIA GeForce RTX 4060 Laptop GPU/PCIe/SSE2": "discrete",
    "AMD Radeon RX 6700 XT (navi22, LLVM 15.0.7, DRM 3.49)": "discrete",
    "Radeon RX Vega (vega10, LLVM 15.0.7)": "discrete",
    "Mesa Intel(R) Arc(tm) A770 Graphics (DG2)": "discrete",
    "Intel(R) Arc(TM) B580 Graphics": "discrete",
    "NV137": "discrete",
    "Mesa Intel(R) Xe Graphics (TGL GT2)": "integrated",
    "Intel(R) Arc(TM) Graphics": "integrated",
    "AMD Radeon Graphics (renoir, LLVM 15.0.7, DRM 3.49)": "integrated",
    "AMD Radeon(TM) RX Vega 10 Graphics": "integrated",
    "AMD Radeon 780M Graphics": "integrated",
    "llvmpipe (LLVM 15.0.6, 256 bits)": "software",
}
NVIDIA, *_, IRIS, _, _, _, _, LLVMPIPE = KINDS


@pytest.mark.parametrize("name", KINDS)
def test_the_kind_of_a_gpu(name):
    assert models.kind(name) == KINDS[name]


def machine(monkeypatch, *names):
    """Devices of these names, "old" having OpenGL 3.3. The log is what was done to them."""
    log = []

    def candidate(index, name):
        def open():
            if name == "old":
                raise context._Unusable("HD Graphics 3000", "OpenGL 4.3: it has 3.3")
            log.append(f"open {index}")
            native = SimpleNamespace(
                attach=lambda: log.append(f"attach {index}"),
                release=lambda: log.append(f"release {index}"),
            )
            return context.Opened(index, native, SimpleNamespace(info={"GL_RENDERER": name}))

        return SimpleNamespace(index=index, software=name == LLVMPIPE, open=open)

    candidates = [candidate(*pair) for pair in enumerate(names)]
    monkeypatch.setattr(context, "_candidates", lambda: candidates)
    return log


@pytest.mark.parametrize(
    ("names", "done"),
    [
        ((IRIS, NVIDIA, LLVMPIPE), ["open 0", "open 1", "release 0", "attach 1"]),
        ((NVIDIA, IRIS, LLVMPIPE), ["open 0", "attach 0"]),
        ((LLVMPIPE, IRIS), ["open 1", "attach 1"]),
        (("old", LLVMPIPE), ["open 1", "attach 1"]),
        ((IRIS, IRIS), ["open 0", "open 1", "release 1", "attach 0"]),
    ],
)
def test_the_best_device_is_taken_and_no_worse_one_is_started(monkeypatch, names, done):
    log = machine(monkeypatch, *names)
    assert context.open_context().index == int(done[-1][-1])
    assert log == done


def test_an_old_device_is_told_what_it_lacks(monkeypatch):
    machine(monkeypatch, "old")
    for index in (None, 0):
        with pytest.raises(kw.DeviceError, match=r"device 0 lacks OpenGL 4\.3: it has 3\.3"):
            context.open_context(index)


@pytest.mark.parametrize(("roomy", "reserved"), [(0, 12), (40, 40), (2000, 96)])
def test_only_a_large_card_reserves_more_than_is_needed(roomy, reserved):
    pool = Pool(lambda size: object(), None, 2**20, roomy * 2**20)
    pool.take(12 * 2**20)
    assert pool.reserved == reserved * 2**20


def command(*words, **environment):
    options = {"capture_output": True, "text": True, "env": os.environ | environment}
    done = subprocess.run([sys.executable, "-m", "kernelwire", *words], **options)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


@pytest.mark.skipif(not find_library("OSMesa"), reason="OSMesa is not installed")
def test_osmesa_runs_an_example_with_no_egl():
    library = {"KERNELWIRE_OSMESA": find_library("OSMesa"), "GLCONTEXT_LINUX_LIBEGL": "none"}
    status, said = command("test", "top_ten", **library)
    assert status == 0, said


def test_a_library_that_is_not_there():
    status, said = command("devices", KERNELWIRE_OSMESA="nowhere.so")
    assert status == 2
    assert "nowhere.so" in said and "KERNELWIRE_OSMESA must name" in said
