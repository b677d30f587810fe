import os
import subprocess
import sys
import wave

import numpy as np
import pytest
import soundfile
import trimesh

from kernelwire import files
from kernelwire.errors import FileError
from kernelwire.files.formats import WRITABLE
from tests.platforms import needs_links, needs_posix

NOISE = np.random.default_rng(0).random((120, 90), "f4")


def write(path, array, **options):
    warnings = []
    files.write(path, array, channels=False, warn=warnings.append, **options)
    return warnings


@pytest.mark.parametrize("name", ["a.npy", "a.NPZ"])
@pytest.mark.parametrize(
    "array",
    [NOISE.astype(">f8").T, np.array(True), np.zeros((0, 3), "c8"), np.ones(2, [("é", "i4", 3)])],
)
def test_numpy_files_keep_everything(tmp_path, name, array):
    write(tmp_path / name, array)
    np.testing.assert_array_equal(files.read(tmp_path / name).array, array, strict=True)


def test_key_and_column_choose_from_numpy_files(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, depth=[1], table=np.array([("one", 2)], [("a", "U3"), ("b", "f4")]))
    assert files.read(path, key="table", column="b").array.tolist() == [2]
    with pytest.raises(FileError, match=r"key\. Choose from: depth, table"):
        files.read(path)
    with pytest.raises(FileError, match="Did you mean 'depth'"):
        files.read(path, key="dept")


@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.npz", np.savez)])
def test_nothing_is_unpickled(tmp_path, name, save):
    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    save(tmp_path / name, np.array([Marker()]))
    with pytest.raises(FileError, match="pickled"):
        files.read(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_an_array_past_the_limit_is_refused_by_its_header(tmp_path):
    with (tmp_path / "a.npy").open("wb") as stream:
        header = {"descr": "<f4", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(stream, header)
    with pytest.raises(FileError, match="1000000×1000000 values, and the limit"):
        files.read(tmp_path / "a.npy")


def test_a_dtype_converts_numbers_and_warns_when_it_clips(tmp_path):
    path = tmp_path / "a.npy"
    assert "1 of 3 values" in write(path, np.float32([1.9, 255.5, 300]), dtype="uint8")[0]
    np.testing.assert_array_equal(np.load(path), np.uint8([1, 255, 255]), strict=True)
    assert write(path, np.float32([1e30]), dtype="int64") and np.load(path) > 2**62
    assert "became inf" in write(path, np.float32([1e6]), dtype="float16")[0]


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "FLOAT"])
def test_sound_is_samples_by_channels(tmp_path, subtype):
    soundfile.write(tmp_path / "a.wav", [-1, 0, 0.5], 8000, subtype)
    loaded = files.read(tmp_path / "a.wav")
    np.testing.assert_array_equal(loaded.array, np.float32([[-1], [0], [0.5]]), strict=True)
    assert loaded.rate == 8000


@pytest.mark.parametrize("name", ["a.wav", "a.aiff"])
def test_a_sound_that_was_cut_short_is_warned_of(tmp_path, name):
    soundfile.write(path := tmp_path / name, NOISE[0], 8000)
    assert files.read(path).warnings == ()
    path.write_bytes(path.read_bytes()[:-40])
    assert "shorter than its header" in files.read(path).warnings[0]


def test_sound_written_back_is_unchanged(tmp_path):
    samples = np.int16([[-32768, 32767], [1, -1], [12345, 0]])
    assert write(tmp_path / "a.wav", samples / np.float32(32768), rate=22050) == []
    with wave.open(str(tmp_path / "a.wav")) as sound:
        assert (sound.getframerate(), sound.readframes(9)) == (22050, samples.tobytes())
    guessed, clipped = write(tmp_path / "a.wav", np.float32([1, -3]))
    assert "44,100 Hz" in guessed and "1 of 2 values were clipped" in clipped


@pytest.mark.parametrize("suffix", [".ply", ".obj"])
def test_triangles_become_a_closed_mesh(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    write(path, trimesh.creation.box((1, 2, 3)).triangles.astype("f4"))
    mesh = trimesh.load(path, process=False)
    assert (len(mesh.vertices), mesh.is_watertight, mesh.volume) == (8, True, pytest.approx(6))
    write(path, NOISE[:5, :3])
    np.testing.assert_allclose(trimesh.load(path).vertices, NOISE[:5, :3], atol=1e-7)
    write(path, np.zeros((0, 3, 3), "f4"))
    assert trimesh.load(path).is_empty


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".png", ".jpg", ".tif", ".exr", ".gif"])
def test_a_damaged_file_is_named_and_nothing_is_made_up(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    write(path, NOISE)
    whole = path.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:20], b"", b"some text"):
        path.write_bytes(damaged)
        with pytest.raises(FileError, match=f"cannot read .*a{suffix}: it is"):
            files.read(path)


@pytest.mark.parametrize(("suffix", "options"), [("obj", {}), ("ply", {"encoding": "ascii"})])
def test_a_mesh_that_was_cut_short_is_warned_of(tmp_path, suffix, options):
    path = tmp_path / f"a.{suffix}"
    trimesh.creation.icosphere(1).export(path, **options)
    whole = path.read_bytes()
    assert files.read(path).warnings == ()
    cuts = [whole.rstrip()[:-1], whole[: whole.index(b"\n", 600) - 1]]
    if suffix == "ply":
        cuts.append(whole[: whole.rindex(b"\n", 0, -50) + 1])
    for cut in cuts:
        path.write_bytes(cut)
        assert "cut short" in files.read(path).warnings[0]


def test_a_slip_in_a_reader_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    write(path := tmp_path / "a.npy", NOISE)
    monkeypatch.setattr(files.arrays, "check_size", None)
    with pytest.raises(FileError, match=r"a\.npy: Kernelwire failed .*TypeError at arrays\.py:\d+"):
        files.read(path)


@needs_posix("named pipes in folders")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.npy")
    with pytest.raises(FileError, match="ordinary"):
        files.read(tmp_path / "pipe.npy")


def test_only_ordinary_files_of_known_formats_are_read(tmp_path):
    (tmp_path / "a.obj").write_text("some text")
    (tmp_path / "a.xlsx").write_text("x")
    reasons = {
        "a.obj": "not a mesh",
        "gone.png": "No such|cannot find|not found",
        ".": "folder",
        "a.xlsx": r"\.csv",
    }
    for name, reason in reasons.items():
        with pytest.raises(FileError, match=reason):
            files.read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "array", "dtype", "reason"),
    [
        ("a.xyz", NOISE, None, "not a known format"),
        ("a.png", np.zeros(5), None, "a picture is"),
        ("a.png", np.zeros((0, 5)), None, "a picture is"),
        ("a.png", NOISE.astype("c8"), None, "complex"),
        ("a.jpg", NOISE, "uint16", "stores uint8"),
        ("a.jpg", np.zeros((1, 70_000)), None, "65535"),
        ("a.gif", np.zeros((1, 70_000)), None, "65535"),
        ("a.tif", np.zeros(3, [("a", "f4")]), None, "a table can be"),
        ("a.csv", np.zeros((2, 2, 2)), None, "rows and columns"),
        ("a.ply", NOISE, None, "N×3×3"),
        ("a.npy", NOISE, "object", "not object"),
    ],
)
def test_a_refused_output_leaves_the_old_file(tmp_path, name, array, dtype, reason):
    (tmp_path / name).write_text("old")
    with pytest.raises(FileError, match=f"cannot write .*{name}: .*{reason}"):
        write(tmp_path / name, array, dtype=dtype)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


FULL_DISK = """
import resource, sys
from pathlib import Path
import numpy as np
from kernelwire import files
from kernelwire.errors import FileError

for path in sorted(Path(sys.argv[1]).iterdir()):
    noise = np.random.default_rng(0).random((60, 3) if path.suffix in ".ply.obj" else (20, 20))
    files.write(path, noise, channels=False, warn=str)
    size = path.stat().st_size
    # Libraries are apt to miss the failure of their last, buffered write.
    for room in (size // 2, size - 1):
        path.write_text("old")
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        try:
            files.write(path, noise, channels=False, warn=str)
            print(path.name, "was cut off at", room, "of", size)
        except FileError as error:
            assert "File too large" in str(error), error
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
"""


@needs_posix("limit on a file's size")
def test_a_full_disk_leaves_the_old_file(tmp_path):
    for suffix in WRITABLE:
        (tmp_path / f"a{suffix}").touch()
    done = subprocess.run([sys.executable, "-B", "-c", FULL_DISK, tmp_path], capture_output=True)
    assert (done.returncode, done.stdout.decode()) == (0, "")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"] * len(WRITABLE)


@pytest.mark.parametrize("name", ["../a.png", "x\\..\\..\\a.png", "/a.png", "C:\\a.png", "a\0"])
def test_an_output_cannot_leave_its_folder(tmp_path, name):
    with pytest.raises(FileError, match=r"outside|not a file name"):
        files.inside(tmp_path, name)


@needs_links
@pytest.mark.parametrize("name", ["link/a.png", "link.png"])
def test_an_output_cannot_leave_its_folder_through_a_link(tmp_path, name):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "link").symlink_to(tmp_path)
    (folder / "link.png").symlink_to(tmp_path / "a.png")
    with pytest.raises(FileError, match="outside"):
        files.inside(folder, name)


def test_backslashes_work(tmp_path):
    assert files.inside(tmp_path, "masks\\a.png") == tmp_path / "masks/a.png"
    assert files.located(tmp_path, "..\\data\\a.png") == tmp_path / "../data/a.png"
