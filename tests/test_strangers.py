"""A stranger's graph, with the files that come with it, runs no Python, opens no address and
writes only inside the output folder.

The address is that of a socket here, which notes any caller. The Python would make a file, and
after each test there must be no new file outside the output folder.
"""

import json
import os
import pickle
import select
import socket
import subprocess
import sysconfig
from pathlib import Path

import h5py
import numpy as np
import pytest
import zarr
from pydicom import uid

import kernelwire as kw
from tests.building import data, graph, node, output
from tests.engine.files.test_dicom import VOLUME, save
from tests.platforms import needs_posix

PYTHON = "open('ran', 'w')"
HLSL = "\nRWStructuredBuffer<float> y; [numthreads(1, 1, 1)] void main() { y[0] = 1; }"


@pytest.fixture
def address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}"
        assert select.select([server], [], [], 0)[0] == [], "the address was opened"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a graph from the stranger's folder, and checks that only `out` there has changed."""
    (folder := tmp_path / "received").mkdir()
    monkeypatch.chdir(folder)

    def files():
        found = (path for path in tmp_path.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in found if folder / "out" not in path.parents}

    def checked(it, **options):
        before = files()
        try:
            return it.run(output_dir="out", write=True, **options)
        finally:
            assert files() == before

    return checked


def using(type, inputs=None, **params):
    return graph(it=node(type, inputs, **params), out=output("it", path="a.npy"))


@pytest.mark.parametrize(
    ("type", "param", "name"),
    [
        ("video", "path", "a.mp4"),
        *(("input", "path", f"a.{suffix}") for suffix in ("zarr", "h5", "dcm", "nii.gz")),
        ("image", "path", "a.zarr"),
        ("subgraph", "graph", "a.json"),
        ("kernel", "file", "a.slang"),
    ],
)
def test_an_address_is_no_path(run, address, type, param, name):
    with pytest.raises(kw.KernelwireError, match=r"cannot read|no shader file"):
        run(using(type, **{param: f"{address}/{name}"}))


@pytest.mark.parametrize(
    "playlist",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}/a.ts\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile '{}/a.mp4'\n",
    ],
)
@pytest.mark.parametrize("name", ["a.mp4", "a.m3u8"])
def test_a_video_is_no_playlist(run, address, playlist, name):
    Path(name).write_text(playlist.format(address))
    with pytest.raises(kw.FileError, match="not a video"):
        run(using("video", path=name))


@pytest.mark.parametrize(
    ("source", "language"),
    [
        ('#include "{}/a.hlsl"' + HLSL, "hlsl"),
        ('import "{}/a.slang";' + HLSL, "slang"),
        ('__include "{}/a.slang";' + HLSL, "slang"),
        ('#include "{}/a.glsl"\nvoid mainImage(out vec4 o, vec2 p) {}', "shadertoy"),
    ],
)
def test_an_address_is_no_include(run, address, source, language):
    with pytest.raises(kw.NodeError, match=r"a\.(hlsl|slang|glsl)"):
        run(using("kernel", source=source.replace("{}", address, 1), language=language))


def test_slangs_compiler_leaves_nothing_beside_a_module(run):
    Path("part.slang").write_text("public float one() { return 1; }")
    source = "import part;" + HLSL.replace("= 1", "= one()")
    result = run(using("kernel", source=source, language="slang", outputs={"y": {"shape": [1]}}))
    assert result["out"] == [1]


class Pickled:
    def __reduce__(self):
        return exec, (PYTHON,)


@pytest.mark.parametrize(
    ("version", "change"),
    [
        (2, {"compressor": {"id": "pickle"}}),
        (2, {"filters": [{"id": "pickle"}]}),
        (2, {"dtype": "|O", "filters": [{"id": "pickle"}]}),
        (3, {"name": "numcodecs.pickle", "configuration": {}}),
        (3, {"name": "numcodecs.zlib", "configuration": {"id": "pickle"}}),
    ],
)
@pytest.mark.filterwarnings("ignore:Numcodecs codecs")
def test_a_zarr_is_not_unpickled(run, version, change):
    zarr.create_array("a.zarr", data=np.ones(4, "u1"), zarr_format=version, compressors=None)
    header, chunk = {2: (".zarray", "0"), 3: ("zarr.json", "c/0")}[version]
    said = json.loads(Path("a.zarr", header).read_text())
    said |= change if version == 2 else {"codecs": [*said["codecs"], change]}
    Path("a.zarr", header).write_text(json.dumps(said))
    Path("a.zarr", chunk).write_bytes(pickle.dumps(Pickled()))
    with pytest.raises(kw.FileError, match=r"cannot read .*a\.zarr"):
        run(using("input", path="a.zarr"))


def test_a_level_of_a_zarr_is_no_address(run, address):
    levels = [{"axes": ["y", "x"], "datasets": [{"path": f"{address}/0"}]}]
    zarr.create_group("a.zarr", attributes={"multiscales": levels})
    for key in (None, f"{address}/0"):
        with pytest.raises(kw.FileError, match="no array"):
            run(using("input", path="a.zarr", key=key))


@pytest.mark.parametrize("key", ["link", "soft", "external", "virtual"])
def test_hdf5_leads_to_no_address(run, address, key):
    other = f"{address}/b.h5"
    with h5py.File("a.h5", "w") as file:
        file["link"], file["soft"] = h5py.ExternalLink(other, "x"), h5py.SoftLink("/link")
        file.create_dataset("external", (4,), "u1", external=[(other, 0, 4)])
        layout = h5py.VirtualLayout((4,), "u1")
        layout[:] = h5py.VirtualSource(other, "x", (4,))
        file.create_virtual_dataset("virtual", layout)
    with pytest.raises(kw.FileError, match="other file"):
        run(using("input", path="a.h5", key=key))


def test_dicom_pixels_are_not_fetched(run, address):
    referenced = uid.JPIPHTJ2KReferenced
    empty = b"\xfe\xff\0\xe0\0\0\0\0"
    save(Path("a.dcm"), VOLUME[0], referenced, PixelDataProviderURL=address, PixelData=empty)
    with pytest.raises(kw.FileError, match="compressed in a way that is not read"):
        run(using("input", path="a.dcm"))


@pytest.mark.parametrize("name", ["../received/own", "{folder}/own", "own"])
def test_the_library_has_only_its_own_graphs(run, name):
    graph(flat=node("fill"), out=output("flat")).save("own.json")
    with pytest.raises(kw.GraphError, match="the library has no graph"):
        run(using("subgraph", graph="library:" + name.format(folder=Path.cwd())))


@pytest.mark.parametrize("suffix", ["mp4", "webm", "mkv", "nii.gz", "ome.tif"])
@pytest.mark.parametrize("place", ["..", "{folder}"])
def test_no_format_is_written_outside(run, place, suffix):
    path = f"{place.format(folder=Path.cwd())}/a.{suffix}"
    with pytest.raises(kw.FileError, match="outside the output folder"):
        run(graph(flat=node("fill", shape=[16, 16]), out=output("flat", path=path)))


@needs_posix("colons in names")
def test_a_video_is_not_written_to_an_address(run, address):
    it = graph(flat=node("fill", shape=[16, 16]), out=output("flat", path=f"{address}/a.mkv"))
    run(it)
    assert len(list(Path("out").rglob("a.mkv"))) == 1


def test_a_take_does_not_move_an_output_outside(run):
    moved = {"set": {"out.path": "../a.npy"}}
    for name, passes in {"first.json": [moved], "later.json": [{}, moved]}.items():
        Path(name).write_text(json.dumps({"take": 1, "passes": passes}))
    with pytest.raises(kw.FileError, match="outside the output folder"):
        run(using("fill"), take="first.json")
    run(using("fill"), take="later.json")
    assert Path("out/a.npy").exists()


def test_the_command_imports_nothing_from_the_graphs_folder(run):
    """`python -m kernelwire` would, since Python then searches the working folder first."""
    for name in ("own", "av", "zarr", "numpy", "slangpy", "conftest", "sitecustomize", "json"):
        Path(f"{name}.py").write_text(PYTHON)
    zarr.create_array("a.zarr", data=np.ones((16, 16), "u1"))
    nodes = {
        "scan": node("input", path="a.zarr"),
        "film": output("scan", path="a.mkv"),
        "shader": node("kernel", source=HLSL, outputs={"y": {"shape": [1]}}),
        "one": output("shader"),
    }
    Path("a.json").write_text(json.dumps(data(**nodes)))
    Path("b.test.json").write_text(json.dumps(data(host=node("own.node"))))
    command = Path(sysconfig.get_path("scripts"), "kernelwire")
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    subprocess.run([command, "run", "a.json"], check=True, env=environment)
    tested = subprocess.run([command, "test", "."], capture_output=True, env=environment)
    assert b"own.node" in tested.stdout + tested.stderr
    assert not Path("ran").exists()
