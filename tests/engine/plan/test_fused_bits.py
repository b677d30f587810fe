"""Work that is fused in after a kernel leaves the kernel's own rounding as it is."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.gpu.device import device

RANDOM = np.random.default_rng(0)
PICTURE = RANDOM.random((37, 24), np.float32)
POINTS = (RANDOM.random((2, 300)) * 24).tolist()

NODES = {
    "noise": ({}, {"shape": [37, 24]}),
    "sample": ({"x": "x", "coordinates": POINTS}, {"mode": "grid-wrap"}),
    "transform": ({"x": "x", "matrix": [[0.7, 0.3], [-0.4, 0.9]]}, {"mode": "nearest"}),
    "bilateral": ({"x": "x"}, {"sigma_color": 0.3}),
    "ramp": ({"x": "x"}, {"stops": [[0, 0.1, 0.2, 0.3], [0.9, 0.7, 0.6, 1]]}),
    "curve": ({"x": "x"}, {"points": [[0, 0.1], [0.3, 0.6], [1, 0.9]]}),
    "distance": ({"x": "mask"}, {"spacing": [0.7, 1.3]}),
    "fft": ({"x": "x"}, {"axes": [-1], "inverse": True}),
}


@pytest.mark.parametrize("type", NODES)
def test_a_kernel_gives_the_same_bits_fused_or_not(type, request):
    if type == "curve" and "NVIDIA" in device().limits.name:
        request.applymarker(
            pytest.mark.xfail(reason="NVIDIA's compiler rounds it differently when fused")
        )
    graph = kw.Graph()
    graph.add("math", {"a": graph.add("input", id="picture"), "b": 1.1}, {"op": "divide"}, id="x")
    graph.add("math", {"a": "x", "b": 0.05}, {"op": "greater"}, id="mask")
    after = graph.add("math", {"a": graph.add(type, *NODES[type]), "b": 3.0}, {"op": "multiply"})
    graph.add("output", {"x": after}, id="out")
    fused, unfused = (graph.run({"picture": PICTURE}, fuse=fuse) for fuse in (True, False))
    assert len(fused.launches) < len(unfused.launches)
    assert fused["out"].tobytes() == unfused["out"].tobytes()
