"""What data means beside its numbers is kept on the way in, or its loss is said."""

import os

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage.color import rgb2gray, rgb2hsv, rgb2lab

import kernelwire as kw
from kernelwire.dask import map_graph
from kernelwire.intake import receive
from tests.engine.intake.graphs import through

TIMES = np.array([1700000030.5, 1700000001.25, 1700000010.75])
DOUBLES = {"source": "buffer X { double x[]; }; void main() { x[0] = x[0]; }"}
DEPTHS = np.ma.masked_equal(np.int16([1, 2, -9999]), -9999)
NOISE = np.random.default_rng(0).random(300)


def run(value, kind="input", **params):
    return through(kind, **params).run({"x": value})


@pytest.mark.parametrize("dtype", ["float32", "uint8", "int64", "bool"])
def test_a_plain_array_is_not_copied(dtype):
    array = np.ones((3, 4), dtype)
    assert receive(array).array is array


@pytest.mark.parametrize("value", [DEPTHS, pd.Series([1, 2, None], dtype="Int64")])
def test_a_mask_becomes_nan_or_is_refused(value):
    result = run(value)
    np.testing.assert_array_equal(result["out"], np.float32([1, 2, np.nan]), strict=True)
    assert "became NaN" in result.warnings[0]
    with pytest.raises(kw.GraphError, match=r"x: 1 of its values are masked .* int32 has no NaN"):
        run(value, dtype="int32")


def test_a_mask_in_a_picture_a_table_and_a_graph():
    picture = run(np.ma.masked_equal(np.uint8([[255, 51, 3]]), 3), "image")["out"]
    np.testing.assert_allclose(picture, [[1, 0.2, np.nan]], rtol=1e-6)
    table = np.ma.array([(1, 2), (3, 4)], [("a", "i4"), ("b", "i4")], mask=[(0, 1), (0, 0)])
    np.testing.assert_array_equal(run(table)["out"]["b"], [np.nan, 4])
    np.testing.assert_array_equal(through(default=DEPTHS).run()["out"], [1, 2, np.nan])


@pytest.mark.parametrize("mode", ["P", "RGB", "RGBX", "CMYK", "YCbCr", "HSV"])
def test_red_in_any_of_pillows_modes(mode):
    result = run(Image.new("RGB", (5, 2), "red").convert(mode), "image")
    np.testing.assert_allclose(result["out"], np.broadcast_to([1, 0, 0], (2, 5, 3)), atol=0.01)
    assert result.forms["out"].channels and not result.warnings


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "I;16"])
def test_a_pillow_image_is_as_its_file(tmp_path, mode):
    image = Image.fromarray((NOISE.reshape(15, 5, 4) * 255).astype("u1"))
    image = image.convert("L").convert(mode) if mode == "I;16" else image.convert(mode)
    exif = Image.Exif()
    exif[274] = 6
    image.save(tmp_path / "a.png", exif=exif)
    with Image.open(tmp_path / "a.png") as opened:
        passed, read = (run(value, "image") for value in (opened, tmp_path / "a.png"))
    np.testing.assert_array_equal(passed["out"], read["out"], strict=True)
    assert passed.forms == read.forms


def test_a_pillow_palette_gives_indices_unless_colours_are_asked_for():
    image = Image.new("P", (1, 1), 1)
    image.putpalette([0, 0, 0, 10, 20, 30])
    assert run(image)["out"].tolist() == [[1]]
    assert run(image, palette="colors")["out"].tolist() == [[[10, 20, 30]]]


def test_each_frame_is_scaled_by_its_own_type():
    white = np.full((2, 5), 255, "u1")
    for frames in ([white, white], (white, white * np.uint16(257), white / 255)):
        assert (run(frames, "image")["out"] == 1).all()
    thin = Image.new("L", (3, 2))
    assert not run([thin, thin], "image").forms["out"].channels
    with pytest.raises(kw.GraphError, match="one shape, and these are 2×5 and 5×2"):
        run([white, white.T], "image")


@pytest.mark.parametrize("send", [np.asarray, kw.upload])
@pytest.mark.parametrize(
    ("samples", "dtype", "levels", "warning"),
    [
        ([0, 51, 255], "uint32", [0, 0.2, 1], "scaled as uint8"),
        ([0, 13107, 65535], "int32", [0, 0.2, 1], "scaled as uint16"),
        ([-1000, 0, 3000], "int32", [0, 0.25, 1], "from -1,000 to 3,000, were stretched"),
        ([100_000, 100_001, 100_004], "uint32", [0, 0.25, 1], "stretched"),
        ([0, 2**30, 2**31], "uint32", [0, 0.25, 0.5], ""),
    ],
)
def test_wide_integers_in_a_picture(send, samples, dtype, levels, warning):
    result = run(send(np.array([samples], dtype)), "image")
    np.testing.assert_allclose(result["out"], [levels], rtol=1e-6)
    assert len(result.warnings) == bool(warning) and warning in "".join(result.warnings)


def test_all_tiles_of_a_picture_get_one_scale():
    ramp = np.arange(400).reshape(20, 20)
    with pytest.warns(RuntimeWarning, match="x: its int64 samples were scaled as uint16"):
        tiled = map_graph(through("image"), {"x": da.from_array(ramp, 5)})["out"]
    np.testing.assert_array_equal(tiled.compute(scheduler="sync"), run(ramp, "image")["out"])


def test_a_tiles_warning_is_heard():
    tiled = map_graph(through(), {"x": da.from_array(TIMES)})["out"]
    with pytest.warns(RuntimeWarning, match="in a tile, x: narrowing"):
        tiled.compute(scheduler="sync")


def test_colours_from_bytes():
    photo = (NOISE.reshape(10, 10, 3) * 255).astype("u1")
    for to, expected in [("lab", rgb2lab), ("hsv", rgb2hsv), ("gray", lambda x: rgb2gray(x) * 255)]:
        result = kw.run_node("color", {"x": photo}, {"to": to})
        np.testing.assert_allclose(result["out"], expected(photo), atol=2e-3)
        assert not result.warnings
    assert (
        "from 0 to 1" in kw.run_node("color", {"x": photo.astype("i4")}, {"to": "lab"}).warnings[0]
    )


@pytest.mark.parametrize(
    ("values", "warning"),
    [
        (TIMES, "by up to 30.5, and they span only 29.2"),
        (TIMES.tolist(), "span only"),
        ({"value": TIMES.tolist()}, "span only"),
        (np.append(TIMES, [np.nan, np.inf]), "span only"),
        (TIMES * 1j, "complex64"),
        (1 + NOISE * 1e-5, "span only"),
        (NOISE * 1e-50, "span only"),
        (np.stack([NOISE, 4_100_000 + 50 * NOISE], 1), "blurs column 1"),
        (np.array([0, 2.0**24 + 1]), "changes 16777217 to 16777216"),
        (np.array([0, 1e40]), "to inf"),
        (1 + NOISE * 1e-3, ""),
        (NOISE * 1e30, ""),
        (np.full(5, 0.1), ""),
        (np.array([np.nan, np.inf]), ""),
        (np.zeros(0), ""),
        (np.stack([NOISE, np.sin(NOISE) ** 2 + np.cos(NOISE) ** 2], 1), ""),
    ],
)
def test_narrowing_warns_when_it_blurs(values, warning):
    for result in (run(values), kw.run_node("constant", {}, {"value": values})):
        assert len(result.warnings) == bool(warning) and warning in "".join(result.warnings)


def test_narrowing_by_the_other_ways_and_on_purpose():
    assert "input x: narrowing" in kw.run_node("sort", {"x": TIMES.tolist()}).warnings[0]
    with pytest.warns(RuntimeWarning, match="narrowing") as caught:
        kw.upload(TIMES)
        kw.Launcher(source="buffer X { float x[]; }; void main() { x[0] = 0; }").set(x=TIMES)
    assert [warning.filename for warning in caught] == [__file__] * 2
    assert not run(TIMES, dtype="float32").warnings


@pytest.mark.parametrize(
    ("values", "expected"),
    [([np.nan, 1e12, -1e12, -2.7], [0, 2**31 - 1, -(2**31), -2]), ([2**32 + 5, 1], [5, 1])],
)
def test_a_dtype_that_does_not_hold_the_values(values, expected):
    result = run(np.array(values), dtype="int32")
    assert result["out"].tolist() == expected
    assert "int32 does not hold" in result.warnings[0]


def test_a_double_port_gets_doubles(tmp_path):
    (tmp_path / "a.csv").write_text("time\n" + "\n".join(map(str, TIMES)))
    direct = through("input", ("kernel", DOUBLES))
    nested = through("input", ("subgraph", {"graph": direct.to_dict()}))
    for value in (TIMES, TIMES.tolist(), tmp_path / "a.csv"):
        results = [graph.run({"x": value}) for graph in (direct, nested)]
        results += [kw.run_node("kernel", {"x": value}, DOUBLES)]
        results += [kw.Launcher(**DOUBLES).launch(value).result]
        for result in results:
            assert np.asarray(*result.values()).tolist() == TIMES.tolist()
            assert not result.warnings
    for default in (0.1, [0.1]):
        assert direct.run(params={"x.default": default})["out"] == 0.1
        assert through(default=default, dtype="float64").run()["out"] == 0.1


def test_a_frames_columns():
    frame = pd.DataFrame({"site": ["a", "b"], 7: pd.array([1, None]), "depth": [0.5, 1.5]})
    result = run(frame)
    assert result["out"].dtype.names == ("7", "depth")
    np.testing.assert_array_equal(result["out"]["7"], [1, np.nan])
    assert result.warnings == ["x: columns that do not hold numbers were left out: 'site'."]
    for table in (frame, kw.upload(result["out"])):
        picked = run(table, column="depth")
        assert picked["out"].tolist() == [0.5, 1.5] and not picked.warnings


def test_a_frame_is_a_matrix_for_upload_and_for_a_port_of_plain_numbers():
    frame = pd.DataFrame([[1.0, 2.0], [3.0, 4.0]])
    launcher = kw.Launcher(source="buffer X { vec2 x[]; }; void main() { x[0] = x[0]; }")
    for buffer in (kw.upload(frame), kw.upload(frame, "float32"), launcher.launch(frame)["x"]):
        assert buffer.numpy().tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "2 columns are named 'a'"),
        (pd.DataFrame({"s": ["x"]}), "none of its columns holds numbers: 's'"),
        (pd.DataFrame(), "no columns"),
        (np.array(["2024-01-01"], "M8[D]"), "does not hold numbers"),
        ([[1], [1, 2]], "rows of one length"),
        ({"a": [1]}, "give a DataFrame"),
        (iter([1]), "list_iterator is not an array"),
        (None, "is not an array"),
    ],
)
def test_what_is_no_data_is_refused(value, message):
    with pytest.raises(kw.GraphError, match=f"x: .*{message}"):
        run(value)


def test_what_a_graph_is_given_in_python_survives_saving(tmp_path):
    np.save(tmp_path / "a.npy", NOISE.reshape(15, 20))
    filters = ("gaussian", {"sigma": np.array([1.0, 2.0])}), ("resize", {"shape": np.array([3, 4])})
    graph = through("input", *filters, path=tmp_path / "a.npy")
    graph.save(tmp_path / "g.json")
    np.testing.assert_array_equal(kw.load(tmp_path / "g.json").run()["out"], graph.run()["out"])
    with pytest.raises(kw.GraphError, match="holds only data"):
        through(default=np.zeros(2, [("a", "f4")])).save(tmp_path / "g.json")


def test_a_file_of_the_same_name_size_and_time_in_another_folder(tmp_path, monkeypatch):
    session = kw.Session(through())
    for value in (1, 2):
        (tmp_path / str(value)).mkdir()
        monkeypatch.chdir(tmp_path / str(value))
        np.save("a.npy", [value])
        os.utime("a.npy", (1e9, 1e9))
        assert session.run({"x": "a.npy"})["out"].tolist() == [value]
