"""Past each limit of docs/limits.md comes a refusal, in a process with 2 GiB of address space."""

import json
import subprocess
import sys
from functools import partial

import h5py
import nibabel
import pytest
import zarr

from tests.building import data, formula, node, output
from tests.engine.files.test_dicom import VOLUME, save, series
from tests.engine.files.test_video import counting, made

resource = pytest.importorskip("resource", reason="Windows has no limit on address space")

HUGE = (2000, 2000, 2000)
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


def capped(program, folder, device):
    """What the program prints."""
    if not device.software:
        pytest.skip("the driver of a real GPU reserves more address space than the cap")
    return subprocess.check_output(
        [sys.executable, "-c", program],
        cwd=folder,
        env={"LP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
        encoding="utf-8",
    )


@pytest.mark.parametrize("message", CASES)
def test_graphs(message, tmp_path, device):
    (tmp_path / "graph.json").write_text(json.dumps(CASES[message]()))
    assert message in capped(PROGRAM, tmp_path, device)


def huge_frames(path):
    made(path, counting(1, (300, 400)), "ffv1")
    # PixelWidth and PixelHeight, each of two bytes.
    sizes, huge = b"\xb0\x82\x01\x90\xba\x82\x01\x2c", b"\xb0\x82\x3e\x80\xba\x82\x3e\x80"
    path.write_bytes(path.read_bytes().replace(sizes, huge))


def many_frames(path):
    header = bytearray(made(path, counting(1), "mpeg4").read_bytes())
    length = header.index(b"strh") + 40
    header[length : length + 4] = (2**24 + 1).to_bytes(4, "little")
    path.write_bytes(header)


def nifti(path):
    header = nibabel.Nifti1Header()
    header.set_data_shape(HUGE)
    path.write_bytes(header.binaryblock + bytes(4))


def hdf5(path, shape=HUGE, chunks=True):
    with h5py.File(path, "w") as file:
        file.create_dataset("x", shape, "u1", chunks=chunks)


def zarr_store(path, shape=HUGE, chunks="auto"):
    zarr.create_array(path, shape=shape, dtype="u1", chunks=chunks)


FILES = {
    "huge.mkv": (huge_frames, "67,108,864 pixels"),
    "long.avi": (many_frames, "16,777,216 frames"),
    "huge.nii": (nifti, "536,870,911"),
    "huge.h5": (hdf5, "536,870,911"),
    "huge.zarr": (zarr_store, "536,870,911"),
    "huge.dcm": (partial(series, Rows=12_000, Columns=12_000), "536,870,911"),
    "crumbs.h5": (partial(hdf5, shape=(500,) * 3, chunks=(1,) * 3), "125,000,000 chunks"),
    "crumbs.zarr": (partial(zarr_store, shape=(500,) * 3, chunks=(1,) * 3), "125,000,000 chunks"),
    "long.dcm": (partial(save, pixels=VOLUME[0], NumberOfFrames=2**20), "131,072"),
}


@pytest.mark.parametrize("name", FILES)
def test_videos_and_volumes(name, tmp_path, device):
    write, message = FILES[name]
    write(tmp_path / name)
    kind = "video" if name.endswith((".mkv", ".avi")) else "input"
    (tmp_path / "graph.json").write_text(json.dumps(used(node(kind, path=name))))
    assert message in capped(PROGRAM, tmp_path, device)


ENDLESS = """
import itertools, numpy as np, kernelwire as kw

@kw.jit
def endless(x):
    for i in itertools.count():
        x = {}

try:
    endless(np.ones((8, 8), "f4"))
except kw.KernelwireError as error:
    print(error)
"""


@pytest.mark.parametrize("step", ["x + i", "np.roll(x, 1, 0)", "np.roll(x, i, 0)"])
def test_traced_programs(step, tmp_path, device):
    said = capped(ENDLESS.format(step), tmp_path, device)
    assert "line 7: the function is too long" in said and said.count("line 7") == 1


DEBUGGED = """
import kernelwire as kw
graph = kw.Graph()
graph.add("kernel", {}, {"outputs": {"y": {"shape": [1]}}, "source": '''
    writeonly buffer Y { float y[]; };
    void main() {
        if (gl_GlobalInvocationID.x > 0u) return;
        float row[1000], huge[4100], sum = 0.0;
        for (int i = 0; i < 60000; i++) row[i % 1000] = huge[i % 4100] = sum += 1.0;
        y[0] = sum;
    }'''}, id="long")
trace = kw.debug(graph, "long")
print(trace.truncated, *trace.notes)
"""


def test_the_debuggers_traces(tmp_path, device):
    said = capped(DEBUGGED, tmp_path, device)
    assert said.startswith("True huge is too large to follow. The trace is too long")
