import json
import shutil
import traceback

import imagecodecs
import nibabel
import numpy as np
import pytest
from pydicom import Dataset, FileMetaDataset, encaps, uid

import kernelwire as kw
from kernelwire import files
from kernelwire.api.batch import Batch
from kernelwire.errors import FileError

PATIENT = "Quixote"
VOLUME = (np.arange(4 * 5 * 6, dtype=np.int16).reshape(4, 5, 6) - 60) * 9
SERIES = uid.generate_uid()


def dataset(**elements):
    made = Dataset()
    for name, value in elements.items():
        setattr(made, name, value)
    return made


def save(path, pixels, syntax=uid.ExplicitVRLittleEndian, **elements):
    usual = {
        **{"PatientName": PATIENT, "SeriesDescription": PATIENT, "SeriesInstanceUID": SERIES},
        **{"SOPClassUID": uid.CTImageStorage, "SOPInstanceUID": uid.generate_uid()},
        **{"Rows": pixels.shape[-2], "Columns": pixels.shape[-1], "SamplesPerPixel": 1},
        **{"BitsAllocated": 16, "BitsStored": 12, "HighBit": 11, "PixelRepresentation": 1},
        **{"PhotometricInterpretation": "MONOCHROME2", "PixelData": pixels.tobytes()},
        **{"PixelSpacing": [0.5, 0.25], "SliceThickness": 9, "SeriesNumber": 3},
    }
    data = dataset(**usual | elements)
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = syntax
    path.parent.mkdir(exist_ok=True)
    data.save_as(path, enforce_file_format=True)


def series(folder, places=(0, 2, 4, 6), **elements):
    """Coronal slices, whose names and numbers both run against their order."""
    for at, place in enumerate(places):
        where = {"ImagePositionPatient": [7, place, 1], "InstanceNumber": 20 - at}
        where["ImageOrientationPatient"] = [1, 0, 0, 0, 0, -1]
        name = f"{PATIENT}.{elements.get('SeriesNumber', 3)}.{20 - at}"
        rescale = {"RescaleSlope": at + 0.5, "RescaleIntercept": -1024}
        save(folder / name, VOLUME[at % 4], **where | rescale | elements)
    return folder


def test_a_series_is_in_slice_order_with_each_slices_rescaling(tmp_path):
    series(tmp_path)
    (tmp_path / "notes.txt").write_text("no slice")
    shutil.copy(tmp_path / f"{PATIENT}.3.19", tmp_path / "a copy")
    loaded = files.read(tmp_path)
    expected = VOLUME * (np.arange(4) + 0.5)[:, None, None] - 1024
    np.testing.assert_array_equal(loaded.array, expected.astype(np.float32), strict=True)
    assert (loaded.grid.spacing, loaded.grid.unit, loaded.warnings) == ((2, 0.5, 0.25), "mm", ())
    np.testing.assert_array_equal(files.read(tmp_path / f"{PATIENT}.3.19").array, expected[1])


def test_a_missing_slice_is_warned_of_and_repeated_places_are_volumes(tmp_path):
    loaded = files.read(series(tmp_path / "gap", (0, 2, 6)))
    assert "from 2 to 4 mm apart" in loaded.warnings[0] and loaded.grid.spacing[0] == 2
    twice = files.read(series(tmp_path / "two", (0, 2, 0, 2), RescaleSlope=1)).array
    np.testing.assert_array_equal(twice + 1024, VOLUME[[[2, 3], [0, 1]]])
    with pytest.raises(FileError, match="make no volume"):
        files.read(series(tmp_path / "odd", (0, 2, 0)))


def test_the_frames_of_an_enhanced_file_are_put_in_order(tmp_path):
    frames = [
        dataset(
            PlanePositionSequence=[dataset(ImagePositionPatient=[0, 0, -3 * at])],
            PixelValueTransformationSequence=[dataset(RescaleSlope=1, RescaleIntercept=at)],
        )
        for at in range(4)
    ]
    shared = dataset(
        PlaneOrientationSequence=[dataset(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
        PixelMeasuresSequence=[dataset(PixelSpacing=[4, 5])],
    )
    save(
        tmp_path / "a.dcm",
        VOLUME,
        NumberOfFrames=4,
        PerFrameFunctionalGroupsSequence=frames,
        SharedFunctionalGroupsSequence=[shared],
    )
    loaded = files.read(tmp_path / "a.dcm")
    np.testing.assert_array_equal(loaded.array, (VOLUME + np.arange(4)[:, None, None])[::-1])
    assert loaded.grid.spacing == (3, 4, 5)


@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        (uid.JPEG2000Lossless, lambda x: imagecodecs.jpeg2k_encode(x, codecformat="j2k")),
        (uid.JPEGLosslessSV1, lambda x: imagecodecs.ljpeg_encode(x, bitspersample=12)),
    ],
)
def test_compressed_samples_keep_their_sign(tmp_path, syntax, encode):
    packed = encaps.encapsulate([bytes(encode(VOLUME[0].view(np.uint16) & 0xFFF))])
    save(tmp_path / "a.dcm", VOLUME[0], syntax, PixelData=packed)
    np.testing.assert_array_equal(files.read(tmp_path / "a.dcm").array, VOLUME[0], strict=True)


def test_a_picture_spans_the_stored_bits_and_white_may_be_zero(tmp_path):
    pixels = np.uint16([[0, 4095]])
    save(tmp_path / "a.dcm", pixels, PixelRepresentation=0, PhotometricInterpretation="MONOCHROME1")
    assert files.read_picture(tmp_path / "a.dcm").array.tolist() == [[1, 0]]
    assert files.read(tmp_path / "a.dcm").array.tolist() == [[0, 4095]]


def test_no_error_tells_of_the_patient(tmp_path, recwarn, caplog):
    def refusal(folder, **options):
        with pytest.raises(FileError) as caught:
            files.read(folder, **options)
        assert PATIENT not in "".join(traceback.format_exception(caught.value))
        return str(caught.value)

    both = series(series(tmp_path / "both"), (0, 1), SeriesNumber=12, SeriesInstanceUID="1.2")
    assert "Set the key to one of '3' (4×5×6), '12' (2×5×6)" in refusal(both)
    assert "no series '4'" in refusal(both, key="4")
    assert files.read(both, key="12").array.shape == (2, 5, 6)
    victim = series(tmp_path / "bad") / f"{PATIENT}.3.18"
    whole = victim.read_bytes()
    for damaged in whole[:-9], whole[:400], whole.replace(b"0.5\\0.25", f"{PATIENT} ".encode()):
        victim.write_bytes(damaged)
        assert "file 2 of 4" in refusal(victim.parent)
    assert not recwarn.list and PATIENT not in caplog.text


def test_a_series_that_is_too_large_is_refused_from_its_headers(tmp_path):
    with pytest.raises(FileError, match=r"4×12000×12000.*kernelwire\.dask"):
        files.read(series(tmp_path, Rows=12_000, Columns=12_000))


def test_a_batch_turns_series_into_niftis_that_lie_where_the_scans_did(tmp_path):
    graph = kw.Graph()
    graph.add("input", id="scan")
    graph.add("output", {"x": "scan"}, {"spacing": {"from": "scan.spacing"}}, id="copy")
    (tmp_path / "in").mkdir()
    first, _ = (series(tmp_path / "in" / name) for name in ("1.2.3", "1.2.4"))
    assert PATIENT not in json.dumps(graph.run({"scan": first}).to_dict())

    def skipped():
        patterns = {"scan": f"{tmp_path}/in/*"}, {"copy": f"{tmp_path}/{{stem}}.nii.gz"}
        outcomes = list(Batch(graph.document, *patterns, {}).run())
        assert [outcome.error for outcome in outcomes] == [None, None]
        return sum(outcome.skipped for outcome in outcomes)

    assert skipped() == 0
    image = nibabel.load(tmp_path / "1.2.3.nii.gz")
    assert (image.shape, image.header.get_zooms()) == ((6, 5, 4), (0.25, 0.5, 2))
    assert (image.affine @ [4, 2, 3, 1]).tolist() == [-8, -6, 0, 1]
    series(first, RescaleIntercept=0)
    assert skipped() == 1
