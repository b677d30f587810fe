"""What we write, we read back."""

import numpy as np
import pytest
import soundfile

from kernelwire import files
from kernelwire.errors import FileError
from kernelwire.files.formats import READABLE, WRITABLE

NOISE = np.random.default_rng(0).random((6, 5, 3, 3), "f4")
TYPES = ["float32", "float64", "int32", "uint32", "int64", "uint64"]


@pytest.fixture
def again(tmp_path):
    def again(suffix, array, channels=False, stored=None, **options):
        path = tmp_path / f"a{suffix}"
        files.write(path, array, channels=channels, dtype=stored, rate=8000, warn=pytest.fail)
        return files.read(path, **options)

    return again


def test_every_format_that_is_written_is_read():
    assert set(WRITABLE) <= {*READABLE, *files.video.READABLE}


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".tif", ".npy", ".npz"])
def test_the_extremes_of_each_type(again, suffix, dtype):
    limits = np.finfo(dtype) if "float" in dtype else np.iinfo(dtype)
    array = np.array([[limits.max, limits.min], [3, 1.234]], object).astype(dtype)
    found = again(suffix, array, dtype=np.dtype(dtype)).array
    np.testing.assert_array_equal(found, array, strict=True)


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
@pytest.mark.parametrize(
    "array",
    [[[10, 5], [20, 25]], [[1, 234]], [[np.nan, np.nan], [1, 2]], [[np.nan] * 2] * 2, [np.nan, 1]],
)
def test_arrays_that_look_like_something_else_as_text(again, suffix, array):
    loaded = again(suffix, np.array(array))
    np.testing.assert_array_equal(loaded.array, array)
    assert loaded.warnings == ()


@pytest.mark.filterwarnings("ignore:Stored array in format")
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".npy", ".npz"])
@pytest.mark.parametrize("rows", [[], [(1, 2.5)], [(np.nan, np.nan), (1, 2.5)], [(np.nan, np.nan)]])
@pytest.mark.parametrize(
    "names",
    [("inf", "NA"), ("# cells", "#"), ("2020", "1,5"), ("深度", "m"), ("a, b", "c;d"), ("s", "V")],
)
def test_tables_keep_their_names(again, suffix, rows, names):
    table = np.array(rows, [(name, "f4") for name in names])
    loaded = again(suffix, table)
    assert (loaded.array.dtype.names, loaded.warnings) == (names, ())
    np.testing.assert_array_equal(loaded.array.tolist(), rows)


@pytest.mark.parametrize("suffix", [".csv", ".npy"])
def test_a_table_of_many_columns(again, suffix):
    table = np.array([tuple(range(2000))], [(f"gene{at}", "i8") for at in range(2000)])
    np.testing.assert_array_equal(again(suffix, table).array, table, strict=True)


@pytest.mark.parametrize("channels", [False, True])
@pytest.mark.parametrize("shape", [(3, 4, 3), (1, 5, 4), (3, 1, 2), (2, 3, 4, 5), (1, 2, 3, 4)])
def test_a_tiff_keeps_its_shape_and_its_channel_mark(again, shape, channels):
    array = np.resize(NOISE, shape)
    loaded = again(".tif", array, channels)
    np.testing.assert_array_equal(loaded.array, array, strict=True)
    assert loaded.channels == channels


@pytest.mark.parametrize("suffix", [".ply", ".obj"])
@pytest.mark.parametrize("array", [NOISE[0], NOISE[0, 0], NOISE[0] * 1e-9, NOISE[0, :0]])
def test_triangles_and_points(again, suffix, array):
    np.testing.assert_allclose(again(suffix, array).array, array, rtol=1e-5)


def test_the_frames_of_a_gif(again):
    frames = np.float32([[1, 0, 0], [0, 0, 1], [0, 0, 1]])[:, None, None] * np.ones((4, 5, 1))
    found = again(".gif", frames, True, key="frames").array
    np.testing.assert_allclose(found[..., :3], frames * 255, atol=2)


@pytest.mark.parametrize("stored", ["int16", "int32", "float32", "float64"])
@pytest.mark.parametrize("count", [0, 5])
def test_sound(again, stored, count):
    loaded = again(".wav", NOISE[0, :count, 0], True, stored)
    np.testing.assert_allclose(loaded.array, NOISE[0, :count, 0], atol=2**-15)
    assert (loaded.rate, loaded.warnings) == (8000, ())


@pytest.mark.parametrize(
    ("suffix", "kind"), [(".wav", "RF64"), (".wav", "W64"), (".mp3", None), (".ogg", None)]
)
def test_a_sound_that_was_cut_off_is_warned_of(tmp_path, suffix, kind):
    soundfile.write(path := tmp_path / f"a{suffix}", np.resize(NOISE, 60_000), 48_000, format=kind)
    assert files.read(path).warnings == ()
    path.write_bytes(path.read_bytes()[:-900])
    assert "shorter than its header" in files.read(path).warnings[0]


@pytest.mark.parametrize("samples", [np.zeros(800), np.resize(NOISE, 800)])
@pytest.mark.parametrize("riff_size", [0, 36])
def test_a_wav_whose_header_was_never_finished_is_not_taken_for_empty(tmp_path, samples, riff_size):
    soundfile.write(path := tmp_path / "a.wav", samples, 8000)
    data = path.read_bytes()
    path.write_bytes(data[:4] + riff_size.to_bytes(4, "little") + data[8:40] + bytes(4) + data[44:])
    with pytest.raises(FileError, match="counts no samples"):
        files.read(path)
