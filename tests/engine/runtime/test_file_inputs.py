"""The parameters of `input` and `image` that say how a file is read."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

import kernelwire as kw
from tests.building import data, formula, graph, node, output

STACK = np.random.default_rng(0).integers(0, 4096, (3, 2, 6, 7), np.uint16)


@pytest.fixture
def stack(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", STACK, imagej=True, metadata={"axes": "ZCYX"})
    return tmp_path / "a.tif"


def across(result):
    return [text for text in result.warnings if "runs across" in text]


@pytest.mark.parametrize(("kind", "white"), [("input", 1), ("image", 65535)])
def test_channels_last_moves_and_marks_the_channel_axis(stack, kind, white):
    it = graph(
        x=node(kind, channels_last=True), soft=node("gaussian", {"x": "x"}), out=output("soft")
    )
    result = it.run({"x": stack})
    expected = ndimage.gaussian_filter(np.moveaxis(STACK, 1, -1) / white, (2, 2, 2, 0))
    np.testing.assert_allclose(result["out"], expected, rtol=1e-5)
    assert result.forms["out"].channels and not result.warnings


@pytest.mark.parametrize("kind", ["input", "image"])
@pytest.mark.parametrize(
    ("last", "warns"),
    [
        (node("gaussian", {"x": "y"}), True),
        (node("gaussian", {"x": "y"}, sigma=[1, 0, 1, 1]), False),
        (node("median", {"x": "y"}, size=[1, 3, 1, 1]), True),
        (node("median", {"x": "y"}, axes=[2, 3]), False),
        (node("resize", {"x": "y"}, shape=[3, 4]), True),
        (node("morphology", {"x": "y"}), True),
        (node("sobel", {"x": "y"}, axis=1, axes=[2]), True),
        (node("convolve", {"x": "y", "weights": [[1, 2, 1]]}), True),
        (node("stencil", {"u": "y"}, expression="u[0, 1] - u[0, -1]"), True),
        (node("stencil", {"u": "y"}, expression="u[1, 0] - u"), False),
    ],
)
def test_a_filter_across_unmarked_channels_warns(stack, kind, last, warns):
    it = graph(x=node(kind, path=str(stack)), y=formula("a * 2", a="x"), f=last, out=output("f"))
    result = it.run()
    assert result["out"].shape[2:] == STACK.shape[2:]
    assert [text[:41] for text in across(result)] == [
        "f: it runs across axis 1, which holds the"
    ] * warns


@pytest.mark.parametrize(
    ("between", "warns"),
    [
        (node("slice", {"x": "x"}, index="0"), True),
        (node("slice", {"x": "x"}, index=":, 0"), False),
        (node("reduce", {"x": "x"}, op="max", axis=0), True),
        (node("reduce", {"x": "x"}, op="max", axis=1), False),
        (node("subgraph", {"a": "x"}, graph=data(a=node("input"), b=output("a"))), True),
    ],
)
def test_the_channel_axis_is_followed_through_other_nodes(stack, between, warns):
    it = graph(
        x=node("input", dtype="float32"), y=between, f=node("gaussian", {"x": "y"}), out=output("f")
    )
    assert bool(across(it.run({"x": stack}))) == warns


@pytest.mark.parametrize("cache", [False, True])
def test_the_warning_follows_the_file_and_the_settings(stack, tmp_path, cache):
    tifffile.imwrite(tmp_path / "plain.tif", STACK, photometric="minisblack")
    it = graph(x=node("input"), f=node("gaussian", {"x": "x"}), out=output("f"))
    session = kw.Session(it, cache=cache)
    assert not across(session.run({"x": tmp_path / "plain.tif"}))
    assert across(session.run({"x": stack}))
    assert not across(session.run({"x": stack}, {"f.axes": [2, 3]}))
    assert across(session.run({"x": stack}, {"f.sigma": 1}))


def test_a_tables_options_reach_its_reader(tmp_path):
    (tmp_path / "a.csv").write_text("Gain\n400 500\n1.234 2,5\n")
    session = kw.Session(graph(x=node("input", separator="space", decimal=","), out=output("x")))
    for header, expected in [(2, [(1234, 2.5)]), (False, [[400, 500], [1234, 2.5]])]:
        result = session.run({"x": tmp_path / "a.csv"}, {"x.header": header})
        assert result["out"].tolist() == expected


@pytest.mark.parametrize(
    ("params", "advice"), [({"header": 0}, "counting from 1"), ({"separator": "::"}, "one char")]
)
def test_a_wrong_option_is_a_problem_of_the_graph(params, advice):
    (problem,) = graph(x=node("input", **params)).problems()
    assert advice in str(problem)


def test_input_gives_a_palettes_indices(tmp_path):
    labels = Image.fromarray(np.uint8([[0, 2, 1]]), "P")
    labels.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
    labels.save(tmp_path / "a.png")
    it = graph(x=node("input", palette="indices"), out=output("x"))
    assert it.run({"x": tmp_path / "a.png"})["out"].tolist() == [[0, 2, 1]]


def test_a_tiff_of_widened_samples_reads_back_as_its_picture(tmp_path):
    Image.fromarray(np.full((8, 8), 200, np.uint8)).save(tmp_path / "a.png")
    it = graph(x=node("input"), m=node("median", {"x": "x"}), out=output("m"))
    it.run({"x": tmp_path / "a.png"}, outputs={"out": tmp_path / "b.tif"})
    again = graph(x=node("image"), out=output("x")).run({"x": tmp_path / "b.tif"})
    np.testing.assert_allclose(again["out"], 200 / 255, rtol=1e-6)
