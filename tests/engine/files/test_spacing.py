import numpy as np
import pytest
import tifffile
from PIL import Image

import kernelwire as kw
from kernelwire.errors import KernelwireError

STACK = np.arange(3 * 2 * 5 * 6, dtype=np.uint16).reshape(3, 2, 5, 6)
PLANE = STACK[0, 0]
OME = {"axes": "ZCYX", "PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2}


def copying(kind="input", written=None, **params):
    """A graph whose output "copy" is its input "x", with that input's spacing."""
    graph = kw.Graph()
    graph.add(kind, {}, params, id="x")
    graph.add("output", {"x": "x"}, {"spacing": {"from": "x.spacing"}} | (written or {}), id="copy")
    graph.add("output", {"x": "x.spacing"}, id="spacing")
    return graph


def spacing(value, kind="input", **params):
    return pytest.approx(copying(kind, **params).run({"x": value})["spacing"].tolist(), rel=1e-5)


@pytest.mark.parametrize("kind", ["input", "image"])
@pytest.mark.parametrize(
    ("data", "options", "steps"),
    [
        (STACK, {"ome": True, "metadata": OME}, [2, 1, 0.5, 0.25]),
        (STACK, {"ome": True, "metadata": OME | {"PhysicalSizeZUnit": "mm"}}, [2e3, 1, 0.5, 0.25]),
        (
            STACK,
            {"imagej": True, "resolution": (4, 2), "metadata": {"spacing": 3, "unit": "micron"}},
            [3, 1, 0.5, 0.25],
        ),
        (PLANE, {"resolution": (40_000, 20_000), "resolutionunit": "CENTIMETER"}, [0.5, 0.25]),
        (PLANE, {"resolution": (72, 72), "resolutionunit": "INCH"}, [1, 1]),
        (PLANE, {"resolution": (4, 2), "resolutionunit": "NONE"}, [0.5, 0.25]),
        (
            PLANE,
            {"resolution": (4, 2), "resolutionunit": "NONE", "extratags": [(274, "H", 1, 6)]},
            [0.25, 0.5],
        ),
        (STACK, {}, [1, 1, 1, 1]),
    ],
)
def test_a_tiff_gives_its_spacing(tmp_path, kind, data, options, steps):
    tifffile.imwrite(tmp_path / "a.tif", data, photometric="minisblack", **options)
    assert spacing(tmp_path / "a.tif", kind) == steps


def test_a_png_gives_its_spacing_unless_that_is_a_screens(tmp_path):
    for dpi, steps in [((25_400, 12_700), [2, 1]), ((96, 96), [1, 1])]:
        Image.new("RGB", (6, 5)).save(tmp_path / f"{dpi[0]}.png", dpi=dpi)
        assert spacing(tmp_path / f"{dpi[0]}.png", "image") == steps
    assert spacing(tmp_path / "25400.png", "image", unit="mm", channels="gray") == [2e-3, 1e-3]


def test_data_with_no_scale_gives_ones_and_says_so_if_a_unit_is_asked_for():
    result = copying(unit="mm").run({"x": PLANE})
    assert result["spacing"].tolist() == [1, 1]
    assert "in pixels, not in mm" in result.warnings[0]


@pytest.mark.parametrize("cache", [False, True])
def test_the_next_file_of_the_same_shape_gives_its_own_spacing(tmp_path, cache):
    session = kw.Session(copying().document, cache=cache)
    for step in (1, 2, 4, 8):
        path = tmp_path / f"{step}.tif"
        tifffile.imwrite(path, PLANE, imagej=True, resolution=(step, step), metadata={"unit": "mm"})
        result = session.run({"x": path}, outputs={"copy": tmp_path / "copy.tif"})
        assert result["spacing"].tolist() == [1 / step] * 2
        assert spacing(tmp_path / "copy.tif", unit="um") == [1000 / step] * 2


@pytest.mark.parametrize("name", ["copy.tif", "copy.ome.tif", "copy.nii.gz"])
@pytest.mark.parametrize("dtype", [None, "int32"])
@pytest.mark.parametrize("last", [False, True])
def test_a_copy_keeps_its_scale_its_unit_and_its_channels(tmp_path, name, dtype, last):
    units = {f"PhysicalSize{axis}Unit": "nm" for axis in "XYZ"}
    tifffile.imwrite(tmp_path / "a.ome.tif", STACK, metadata=OME | units)
    graph = copying(written={"dtype": dtype}, channels_last=last)
    graph.run({"x": tmp_path / "a.ome.tif"}, outputs={"copy": tmp_path / name})
    back = copying(channels_last=True, unit="nm").run({"x": tmp_path / name})
    np.testing.assert_array_equal(back["copy"], np.moveaxis(STACK, 1, -1))
    assert back["spacing"] == pytest.approx([2, 0.5, 0.25])


def test_imagej_finds_a_typed_spacing_and_channel_axis(tmp_path):
    graph = copying(written={"spacing": [2, 0.65, 0.5], "channel_axis": 1})
    graph.run({"x": STACK.astype(np.float32)}, outputs={"copy": tmp_path / "a.tif"})
    with tifffile.TiffFile(tmp_path / "a.tif") as file:
        said = file.imagej_metadata
        assert (said["unit"], said["spacing"], said["slices"], said["channels"]) == ("um", 2, 3, 2)
        assert file.pages[0].resolution == pytest.approx((2, 1 / 0.65))


def test_the_unit_follows_a_spacing_through_other_nodes_and_passes(tmp_path):
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, PLANE, imagej=True, resolution=(2, 2), metadata={"unit": "mm"})
    graph = copying(written={"feeds": "x"}, path=str(path))
    graph.add("math", {"a": "x.spacing", "b": 4}, {"op": "multiply"}, id="wider")
    graph.add("output", {"x": "x"}, {"spacing": {"from": "wider"}}, id="coarse")
    graph.run(steps=3, outputs={"coarse": tmp_path / "b.tif"})
    assert spacing(tmp_path / "b.tif", unit="um") == [2000, 2000]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"spacing": [1, 2, 3]}, "spacing has 3 values"),
        ({"spacing": 0}, "greater than 0"),
        ({"channel_axis": 2}, "has 2 axes"),
    ],
)
def test_a_scale_that_does_not_fit_is_refused(written, message):
    with pytest.raises(KernelwireError, match=message):
        copying(written=written).run({"x": PLANE})
