"""`watershed`, `fill_holes`, `peaks`, `select_regions` and the measures of regions."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import measure

import kernelwire as kw
from kernelwire.errors import NodeError
from tests.building import data, node, output
from tests.nodes.agreement import agrees, assert_same, run, twin

SHAPES = [(0, 4), (1,), (300,), (1, 9), (45, 70), (11, 14, 19)]


def rough(shape, dtype="float32"):
    """No two values are equal, so no two floods tie."""
    values = np.random.default_rng(0).permutation(np.prod(shape)).reshape(shape)
    return (values - 5 * (np.dtype(dtype).kind != "u")).astype(dtype)


def blobs(shape, count, radius):
    centres = np.ones(shape, bool)
    centres.flat[np.random.default_rng(3).integers(0, centres.size, count)] = False
    return ndimage.distance_transform_edt(centres) < radius


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_watershed_from_the_minima(shape):
    for connectivity in {1, len(shape)}:
        agrees("watershed", {"x": rough(shape)}, {"connectivity": connectivity})


@pytest.mark.parametrize("dtype", ["float32", "int32", "uint32", "float64"])
def test_watershed_from_markers_within_a_mask(dtype):
    markers = np.zeros((45, 70), "int32")
    markers.flat[::401] = [3, -2, 9, 2**30, 3, 1, 1, 8]
    agrees(
        "watershed",
        {"x": rough((45, 70), dtype), "markers": markers, "mask": blobs((45, 70), 40, 6)},
    )


@pytest.mark.parametrize(("shape", "count", "radius"), [((300, 300), 90, 14), ((48,) * 3, 40, 8)])
def test_watershed_splits_touching_blobs_as_scikit_image_does(shape, count, radius):
    mask = blobs(shape, count, radius)
    depth = ndimage.distance_transform_edt(mask).astype("float32")
    markers = measure.label(mask & (depth == ndimage.maximum_filter(depth, 7))).astype("int32")
    inputs = {"x": -depth, "markers": markers, "mask": mask}
    same = (run("watershed", inputs)["out"] == twin("watershed", inputs))[mask].mean()
    assert same >= 0.995


def test_a_flood_follows_a_long_winding_way():
    mask = np.ones((61, 60), bool)
    mask[1::4, 1:] = mask[3::4, :-1] = False
    markers = np.zeros(mask.shape, "int32")
    markers[0, -1] = 5
    agrees("watershed", {"x": np.zeros(mask.shape, "float32"), "markers": markers, "mask": mask})


def test_a_watershed_is_replayed_and_may_be_in_a_loop():
    body = data(
        x=node("input"), basins=node("watershed", {"x": "x"}), out=output("basins", feeds="x")
    )
    loop = node("repeat", {"x": "x"}, graph=body, count=2)
    session = kw.Session(kw.Graph.from_dict(data(x=node("input"), loop=loop, out=output("loop"))))
    for x in (rough((20, 30), "int32"), -rough((20, 30), "int32")):
        once = kw.run_node("watershed", {"x": x})["out"]
        assert_same(session.run({"x": x})["out"], kw.run_node("watershed", {"x": once})["out"])


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_fill_holes(shape):
    agrees("fill_holes", {"x": np.maximum(rough(shape) % 7 - 1.5, 0)})


@pytest.mark.parametrize("shape", SHAPES[1:], ids=str)
def test_peaks(shape):
    agrees("peaks", {"x": rough(shape) // 9})
    agrees("peaks", {"x": rough(shape, "int32")}, {"size": 4, "threshold": 99.5})


def regions(shape):
    return measure.label(rough(shape) % 5 < 1.5, connectivity=1).astype("int32")


@pytest.mark.parametrize("shape", SHAPES[1:], ids=str)
def test_select_regions(shape):
    agrees("select_regions", {"labels": regions(shape)}, {"min_area": 2, "clear_border": True})


@pytest.mark.parametrize("factor", [1, 3, 10**12])
def test_keep_has_a_row_for_each_label_or_for_each_that_occurs(factor):
    labels = regions((45, 70)).astype("int64")
    for rows in {labels.max(), labels.max() * min(factor, 3) if factor < 9 else labels.max()}:
        agrees("select_regions", {"labels": labels * factor, "keep": np.arange(rows) % 4 > 0})
    with pytest.raises(NodeError, match="keep has 2 rows"):
        run("select_regions", {"labels": labels * factor, "keep": np.ones(2, bool)})


@pytest.mark.parametrize("shape", [(45, 70), (21, 24, 29)], ids=str)
def test_measures_are_those_of_regionprops(shape):
    labels, spacing = measure.label(blobs(shape, 9, 4)), [2.0, 0.3, 0.5][: len(shape)]
    x = 1e4 + rough(shape) / 1000
    table = kw.run_node(
        "measure", {"labels": labels, "x": x}, {"spacing": spacing}, ports=["table"]
    )
    found = measure.regionprops(labels, x.astype(float), spacing=spacing)
    for row, region in zip(table["table"], found, strict=True):
        for name in ("label", "area", "centroid", "bbox"):
            np.testing.assert_allclose(row[name], region[name], 1e-6)
        for name in ("mean", "min", "max", "std"):
            np.testing.assert_allclose(row[name], region[f"intensity_{name}"], 1e-4)
        ends = region.axis_major_length, region.axis_minor_length
        np.testing.assert_allclose(row["axis_lengths"][[0, -1]], ends, 1e-5)


@pytest.mark.parametrize(
    "labels",
    [
        np.int32([[0, 2**31 - 1, 7], [7, -4, 10**9]]),
        np.uint64([2**63 + 1, 2**63, 2**63]),
        np.int32([0, 0]),
        np.zeros((0, 3), "int32"),
        np.array([True, False, True]),
    ],
    ids=str,
)
def test_the_table_has_a_row_for_each_label_that_occurs(labels):
    inputs = {"labels": labels, "x": rough((*labels.shape, 2))}
    uploaded = {**inputs, "labels": kw.upload(labels, labels.dtype)}
    table, expected = (
        kw.run_node("measure", uploaded, ports=["table"])["table"],
        twin("measure", inputs),
    )
    assert table.dtype == expected["table"].dtype
    for name in table.dtype.names:
        assert_same(table[name], expected["table"][name], 1e-3)


def test_run_node_gives_the_newer_measures_only_by_name():
    given = kw.run_node("measure", {"labels": np.int32([1, 2]), "x": np.float32([3, 4])})
    assert list(given) == ["area", "centroid", "mean", "bbox"]
