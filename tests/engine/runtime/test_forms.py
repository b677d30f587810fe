import numpy as np
import pandas as pd
import pytest
from skimage.color import rgb2gray

import kernelwire as kw
from tests.building import graph, node, output

RGBA = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)
UNIT = RGBA.astype(np.float32) / np.float32(255)
OPAQUE = np.ones((5, 7), np.float32)


@pytest.mark.parametrize(
    ("given", "channels", "expected"),
    [
        (RGBA, "keep", UNIT),
        (RGBA[..., 0].astype(np.uint16) * 257, "keep", UNIT[..., 0]),
        ((RGBA.astype(np.int16) - 128).astype(np.int8), "keep", UNIT),
        (UNIT * 9, "keep", UNIT * 9),
        (RGBA, "gray", rgb2gray(UNIT[..., :3])),
        (RGBA[..., :2], "gray", UNIT[..., 0]),
        (RGBA, "rgb", UNIT[..., :3]),
        (RGBA[..., 0], "rgb", UNIT[..., [0, 0, 0]]),
        (RGBA[..., :2], "rgba", UNIT[..., [0, 0, 0, 1]]),
        (RGBA[..., :3], "rgba", np.dstack([UNIT[..., :3], OPAQUE])),
    ],
)
@pytest.mark.parametrize("upload", [False, True])
def test_image(given, channels, expected, upload):
    picture = graph(it=node("image", channels=channels), out=output("it"))
    result = picture.run({"it": kw.upload(given) if upload else given})
    np.testing.assert_allclose(result["out"], expected, atol=2e-7)
    assert (result["out"].dtype, result.forms["out"].channels) == (np.float32, expected.ndim == 3)


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "uint32", "int64"])
def test_an_array_is_scaled_as_its_file_is(tmp_path, dtype):
    samples = (RGBA // 2).astype(dtype)
    np.save(tmp_path / "a.npy", samples)
    picture = graph(it=node("image"), out=output("it"))
    read, passed = (picture.run({"it": given})["out"] for given in (tmp_path / "a.npy", samples))
    np.testing.assert_array_equal(passed, read, strict=True)


def test_an_input_prefers_an_array_then_its_file_then_its_default(tmp_path):
    np.save(tmp_path / "x.npy", np.array([2], np.uint8))
    it = graph(
        base=node("constant", value=[1]), x=node("input", {"default": "base"}), out=output("x")
    )
    file = {"x.path": str(tmp_path / "x.npy")}
    assert [r["out"][0] for r in (it.run(), it.run(params=file), it.run({"x": [3]}, file))] == [
        1,
        2,
        3,
    ]
    assert it.run({"x": tmp_path / "x.npy"}, {"x.dtype": "float32"})["out"].dtype == np.float32
    with pytest.raises(kw.FileError, match=r"^x: .*gone\.npy"):
        it.run({"x": tmp_path / "gone.npy"})


def test_a_slider_on_a_whole_number_is_a_float():
    it = graph(x=node("input", {"default": 1}, range=[0, 2]), out=output("x"))
    assert it.run()["out"].dtype == np.float32


@pytest.mark.parametrize(
    ("x", "expected", "params", "message"),
    [
        ([1.0, "nan", "inf"], [1.000001, "nan", "inf"], {}, None),
        ([1, 2], [1.0, 2.0], {}, None),
        (100, 101, {"atol": 1}, None),
        (100_000_000, 100_000_001, {}, "the value is 100000000, not 100000001"),
        ([2**62], [2**62 + 1], {}, "1 of 1 elements differ"),
        ([1.0, 5.0, 9.0], [1.1, 5.0, 7.0], {}, r"2 of 3 .* at \[2\], is 9.0, not 7.0"),
        ([1.0], ["nan"], {}, "1.0, not nan"),
        ([1.0], 1.0, {}, "the shape is 1, not scalar"),
    ],
)
def test_expect(x, expected, params, message):
    it = graph(it=node("expect", {"x": x, "expected": expected}, **params))
    if message is None:
        assert it.run().nodes["it"].status == "ran"
    else:
        with pytest.raises(kw.ExpectationError, match=message):
            it.run()


def test_expect_from_a_file(tmp_path):
    np.save(tmp_path / "y.npy", [1, 3])
    with pytest.raises(kw.ExpectationError, match="2, not 3"):
        graph(it=node("expect", {"x": [1, 2]}, path=str(tmp_path / "y.npy"))).run()


def test_column_picks_from_a_table_that_is_passed_in():
    it = graph(x=node("input", column="b"), out=output("x"))
    frame = pd.DataFrame({"name": ["p", "q"], "a": [1, 2], "b": [0.5, 1.5]})
    for table in (frame, frame[["a", "b"]].to_records(index=False)):
        assert it.run({"x": table})["out"].tolist() == [0.5, 1.5]
    assert it.run({"x": frame}, {"x.column": ["b", "a"]})["out"].tolist() == [(0.5, 1), (1.5, 2)]
    with pytest.raises(kw.GraphError, match="x: there is no column 'c'"):
        it.run({"x": frame}, {"x.column": "c"})


def test_a_picture_of_plain_whole_numbers_is_eight_bit():
    result = graph(it=node("image"), out=output("it")).run({"it": np.array([[0, 51, 255]])})
    np.testing.assert_allclose(result["out"], [[0, 0.2, 1]])
