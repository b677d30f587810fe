"""Where a watchdog resets a busy GPU, a long launch runs as several dispatches."""

from dataclasses import replace
from importlib import import_module
from math import prod

import pytest

from kernelwire.gpu import models
from kernelwire.gpu.device import device
from kernelwire.ir import dispatch
from tests.nodes.agreement import agrees, sample

PICTURE = sample((150, 130), special=False)


@pytest.mark.parametrize(
    ("kind", "inputs", "params"),
    [
        # A card cuts longer sums into slices, and adds those up in a launch too short to split.
        ("matmul", {"a": PICTURE[:, :100].copy(), "b": PICTURE[:100].copy()}, {}),
        ("matmul", {"a": sample((90, 70), "int32"), "b": sample((70, 50), "int32")}, {}),
        ("convolve", {"x": PICTURE, "weights": sample((9, 9), special=False)}, {}),
        ("gaussian", {"x": PICTURE}, {"sigma": 20}),
        ("median", {"x": PICTURE[:40]}, {"size": 9}),
        ("morphology", {"x": PICTURE}, {"size": 60}),
        ("resize", {"x": PICTURE}, {"shape": [40, 30]}),
    ],
)
def test_the_parts_give_the_whole(kind, inputs, params, monkeypatch):
    splits = []

    def split(groups, largest):
        splits.append(dispatch.split(groups, largest))
        return splits[-1]

    monkeypatch.setattr(import_module("kernelwire.commands.lower"), "split", split)
    monkeypatch.setattr(dispatch, "FEWEST_SPLIT_THREADS", 1)
    monkeypatch.setattr(device(), "limits", replace(device().limits, dispatch_steps=2**14))
    agrees(kind, inputs, params, tolerance=1e-4)
    assert all(len(parts) > 1 for parts in splits) and splits


def test_a_dispatch_is_as_large_as_its_steps_allow():
    geometry = dispatch.Geometry("auto", (16, 16, 1), (100, 90, 2), (0, 0, 0), work=1000)
    limits = replace(device().limits, dispatch_steps=2**28)
    assert dispatch.most_groups(geometry, limits) == (100, 10, 1)
    assert prod(dispatch.most_groups(replace(geometry, work=2**28), limits)) == 32
    assert dispatch.most_groups(geometry, replace(limits, dispatch_steps=None)) == limits.groups


@pytest.mark.parametrize(
    ("name", "doubles", "steps"),
    [
        ("NVIDIA H100 80GB HBM3/PCIe/SSE2", True, None),
        ("NVIDIA H200/PCIe/SSE2", True, None),
        ("NVIDIA A100-SXM4-40GB/PCIe/SSE2", True, None),
        ("NVIDIA RTX A1000 Laptop GPU/PCIe/SSE2", True, 2**32),
        ("NVIDIA GeForce RTX 4060 Laptop GPU/PCIe/SSE2", True, 2**32),
        ("AMD Radeon RX 6700 XT (radeonsi, navi22, LLVM 15.0.6)", True, 2**32),
        ("AMD Radeon(TM) RX Vega 10 Graphics", True, 2**28),
        ("AMD Radeon Graphics (radeonsi, renoir, LLVM 15.0.6)", True, 2**28),
        ("Mesa Intel(R) UHD Graphics 620 (KBL GT2)", True, 2**28),
        ("Mesa Intel(R) Iris(R) Xe Graphics (TGL GT2)", False, 2**28),
        ("Intel(R) Arc(TM) A770 Graphics", False, 2**32),
        ("Something new", False, 2**28),
    ],
)
def test_a_gpu_is_known_by_its_name(name, doubles, steps):
    assert (models.has_doubles(name), models.dispatch_steps(name)) == (doubles, steps)
