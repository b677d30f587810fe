"""NIfTI, HDF5 and Zarr."""

import json
import sys

import h5py
import nibabel
import numpy as np
import pytest
import zarr

import kernelwire as kw
from kernelwire import files
from kernelwire.errors import FileError

VOLUME = np.arange(3 * 5 * 6, dtype=np.int16).reshape(3, 5, 6)
AFFINE = np.array([[-0.5, 0, 0, 9], [0, 0, 2, -4], [0, 0.75, 0, 1], [0, 0, 0, 1]])


def test_a_nifti_is_rescaled_and_a_mask_of_it_lies_in_the_same_place(tmp_path):
    image = nibabel.Nifti1Image(VOLUME.T, AFFINE)
    image.header.set_slope_inter(2, -10)
    image.to_filename(tmp_path / "a.nii.gz")
    graph = kw.Graph()
    graph.add("input", id="x")
    graph.add("math", {"a": "x", "b": 50}, {"op": "greater"}, id="bright")
    graph.add("output", {"x": "bright"}, {"spacing": {"from": "x.spacing"}}, id="mask")
    graph.add("output", {"x": "x.spacing"}, id="spacing")
    result = graph.run({"x": tmp_path / "a.nii.gz"}, outputs={"mask": tmp_path / "b.nii"})
    assert result["spacing"].tolist() == [2, 0.75, 0.5] and not result.warnings
    mask = nibabel.load(tmp_path / "b.nii")
    np.testing.assert_array_equal(mask.get_fdata(), VOLUME.T * 2 - 10 > 50)
    np.testing.assert_array_equal(mask.affine, AFFINE)
    assert mask.header.get_xyzt_units()[0] == "mm"


@pytest.mark.parametrize(
    ("shape", "dtype", "channels"),
    [
        ((5, 6), "f4", False),
        ((2, 3, 5, 6), "i8", False),
        ((3, 5, 6), "c8", False),
        ((3, 5, 6, 3), "u1", True),
        ((3, 5, 6, 2), "f4", True),
    ],
)
def test_a_nifti_comes_back_as_it_was_written(tmp_path, shape, dtype, channels):
    array = np.arange(np.prod(shape)).reshape(shape).astype(dtype)
    files.write(tmp_path / "a.nii.gz", array, channels=channels, warn=pytest.fail)
    loaded = files.read(tmp_path / "a.nii.gz").with_channels_last()
    np.testing.assert_array_equal(loaded.array, array, strict=True)
    assert loaded.channels == channels


def test_a_packed_nifti_that_fails_its_checksum_is_refused(tmp_path):
    path, noise = tmp_path / "a.nii.gz", np.random.default_rng(0).integers(0, 256, (99, 99), "u1")
    files.write(path, noise, channels=False, warn=pytest.fail)
    packed = bytearray(path.read_bytes())
    packed[-8] ^= 1
    path.write_bytes(packed)
    with pytest.raises(FileError, match="damaged"):
        files.read(path)


def test_hdf5_gives_the_array_that_the_key_names(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["raw/cells"] = VOLUME
        file["raw/cells"].attrs["element_size_um"] = [2, 0.5, 0.25]
    assert files.read(path).grid.spacing == (2, 0.5, 0.25)
    with h5py.File(path, "a") as file:
        file["raw/best"], file["loop"] = h5py.SoftLink("cells"), h5py.SoftLink("/loop")
        file["title"], file["rows"] = "text", np.ones(2, [("a", "i4"), ("b", "f4")])
    np.testing.assert_array_equal(files.read(path, key="/raw/best").array, VOLUME)
    assert files.read(path, key="rows", column="b").array.tolist() == [1, 1]
    for key, message in [
        (None, "3 arrays.*raw/cells"),
        ("raw/cell", "no array.*raw/cells"),
        ("raw", "no array"),
        ("loop", "no array"),
        ("title", "holds text"),
    ]:
        with pytest.raises(FileError, match=message):
            files.read(path, key=key)


@pytest.mark.parametrize("key", ["link", "group/x", "soft", "raw", "virtual"])
def test_hdf5_leads_to_no_other_file(tmp_path, key):
    with h5py.File(other := str(tmp_path / "other.h5"), "w") as file:
        file["x"] = VOLUME
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["link"], file["group"] = h5py.ExternalLink(other, "x"), h5py.ExternalLink(other, "/")
        file["soft"] = h5py.SoftLink("/group/x")
        file.create_dataset("raw", (8,), "u1", external=[(other, 0, 8)])
        layout = h5py.VirtualLayout(VOLUME.shape, VOLUME.dtype)
        layout[:] = h5py.VirtualSource(other, "x", VOLUME.shape)
        file.create_virtual_dataset("virtual", layout)
    with pytest.raises(FileError, match="other file"):
        files.read(tmp_path / "a.h5", key=key)


@pytest.mark.parametrize("version", [2, 3])
def test_ome_zarr_gives_its_finest_level_with_its_scale_and_channels(tmp_path, version):
    axes = [{"name": "c", "type": "channel"}, *({"name": n, "unit": "nanometer"} for n in "yx")]
    levels = [
        {"path": str(at), "coordinateTransformations": [{"scale": [1, 3 << at, 2 << at]}]}
        for at in range(2)
    ]
    said = {"multiscales": [{"axes": axes, "datasets": levels}]}
    root = zarr.open_group(path := tmp_path / "a.zarr", zarr_format=version)
    root.attrs.update(said if version == 2 else {"ome": said})
    root["0"], root["1"] = VOLUME, VOLUME[:, ::2, ::2]
    loaded = files.read(path)
    np.testing.assert_array_equal(loaded.array, VOLUME)
    assert (loaded.channel_axis, loaded.grid.spacing, loaded.grid.unit) == (0, (1, 3, 2), "nm")
    assert files.read(path, key="1").grid.spacing == (1, 6, 4)
    assert files.read(path / "1").array.shape == (3, 3, 3)
    for key in ("2", "../a.zarr/0", f"file://{path}/0"):
        with pytest.raises(FileError, match="no array"):
            files.read(path, key=key)


def test_a_changed_chunk_is_read_again(tmp_path):
    stored = zarr.create_array(tmp_path / "a.zarr", data=VOLUME, chunks=(1, 5, 6))
    graph = kw.Graph()
    graph.add("output", {"x": graph.add("input", {}, {"path": f"{tmp_path}/a.zarr"})}, id="out")
    np.testing.assert_array_equal(graph.run()["out"], VOLUME)
    stored[1] = 7
    assert (graph.run()["out"][1] == 7).all()


def test_a_zarr_is_never_unpickled_nor_found_by_an_address(tmp_path):
    zarr.create_array(path := tmp_path / "a.zarr", data=VOLUME, zarr_format=2)
    graph = kw.Graph()
    # With no drive, since pathlib starts a path afresh at one.
    address = f"file://{path.as_posix().removeprefix(path.drive)}"
    graph.add("output", {"x": graph.add("input", {}, {"path": address})})
    with pytest.raises(FileError, match="cannot read"):
        graph.run()
    for codec, message in [("pickle", "pickle"), ("base64", "packed with 'base64'")]:
        header = json.loads((path / ".zarray").read_text()) | {"compressor": {"id": codec}}
        (path / ".zarray").write_text(json.dumps(header))
        with pytest.raises(FileError, match=message):
            files.read(path)


def test_what_is_too_large_is_refused_from_its_header(tmp_path):
    shape = 2000, 2000, 2000
    zarr.create_array(tmp_path / "a.zarr", shape=shape, dtype="f4")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", shape, "f4", chunks=True)
    header = nibabel.Nifti1Header()
    header.set_data_shape(shape)
    (tmp_path / "a.nii").write_bytes(header.binaryblock + bytes(4))
    for name in ("a.zarr", "a.h5", "a.nii"):
        with pytest.raises(FileError, match=r"2000×2000×2000.*kernelwire\.dask"):
            files.read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "library"),
    [("a.dcm", "pydicom"), ("a.nii", "nibabel"), ("a.h5", "h5py"), ("a.zarr", "zarr")],
)
def test_damage_and_a_missing_library_are_named(tmp_path, monkeypatch, name, library):
    (tmp_path / name).write_text("some text " * 99)
    with pytest.raises(FileError, match=rf"{name}: (it is damaged|a Zarr store is a folder)"):
        files.read(tmp_path / name)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(FileError, match=rf"needs {library}.*kernelwire\[science\]"):
        files.read(tmp_path / name)
