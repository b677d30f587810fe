import struct
import zlib

import numpy as np
import OpenImageIO as oiio
import pytest
import tifffile
from PIL import Image, ImageOps, ImageSequence

from kernelwire import files, intake
from kernelwire.errors import FileError


def noise(shape, dtype):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def write(path, array, dtype=None, channels=None):
    warnings = []
    channels = array.ndim == 3 if channels is None else channels
    files.write(path, array, channels=channels, dtype=dtype, warn=warnings.append)
    return warnings


@pytest.mark.parametrize("suffix", [".png", ".TIF"])
@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("channels", [(), (2,), (3,), (4,)])
def test_a_picture_written_back_at_its_own_depth_is_unchanged(tmp_path, suffix, dtype, channels):
    samples = noise((17, 31, *channels), dtype)
    path = tmp_path / f"picture{suffix}"
    for array in (samples.astype("f4") / np.iinfo(dtype).max, samples.astype("u4")):
        assert write(path, array, dtype) == []
        for loaded in (files.read(path), files.read_picture(path)):
            np.testing.assert_array_equal(loaded.array, samples, strict=True)
            assert loaded.channels == bool(channels)


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_another_program_sees_the_same_picture(tmp_path, mode, suffix):
    samples = noise((5, 6, len(mode)), "uint8")
    write(tmp_path / f"a{suffix}", samples, "uint8")
    with Image.open(tmp_path / f"a{suffix}") as picture:
        assert picture.mode == mode
        np.testing.assert_array_equal(np.atleast_3d(picture), samples)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_pictures_come_upright(tmp_path, orientation, suffix):
    picture = Image.fromarray(noise((2, 3), "uint8").repeat(8, 0).repeat(8, 1))
    exif = picture.getexif()
    exif[0x0112] = orientation
    picture.save(tmp_path / f"a{suffix}", exif=exif)
    found = files.read_picture(tmp_path / f"a{suffix}").array
    np.testing.assert_allclose(found, np.asarray(ImageOps.exif_transpose(picture), int), atol=2)


def test_palette_transparency_keeps_the_hidden_colour(tmp_path):
    picture = Image.fromarray(np.uint8([[0, 1]]), "P")
    picture.putpalette([255, 0, 0, 0, 0, 255])
    picture.save(tmp_path / "a.png", transparency=bytes([0, 128]))
    expected = [[[255, 0, 0, 0], [0, 0, 255, 128]]]
    assert files.read_picture(tmp_path / "a.png").array.tolist() == expected


def test_a_cmyk_jpeg_comes_as_rgb(tmp_path):
    Image.new("CMYK", (8, 8), (0, 255, 255, 0)).save(tmp_path / "a.jpg")
    np.testing.assert_allclose(files.read_picture(tmp_path / "a.jpg").array[0, 0], [255, 0, 0])


@pytest.mark.parametrize(
    ("samples", "options", "expected"),
    [
        (np.uint16([[0, 4095]]), {"bitspersample": 12}, [0, 1]),
        (np.array([[False, True]]), {"photometric": "minisblack"}, [0, 1]),
        (np.uint8([[0, 255]]), {"photometric": "miniswhite"}, [1, 0]),
        (np.int16([[-32768, 32767]]), {"compression": "zstd"}, [-32768, 32767]),
        (np.uint8([[[51, 0, 0, 102]]]), {"extrasamples": ["assocalpha"]}, [[0.5, 0, 0, 0.4]]),
        (np.uint8([[[0, 255, 255, 0]]]), {"photometric": "separated"}, [[1, 0, 0]]),
        (
            np.uint8([[2]]),
            {"colormap": np.arange(768, dtype="u2").reshape(3, 256) * 2},
            [[4, 516, 1028]],
        ),
    ],
)
def test_a_tiff_gives_stored_numbers_or_the_colours_that_they_mean(
    tmp_path, samples, options, expected
):
    tifffile.imwrite(tmp_path / "a.tif", samples, **options)
    np.testing.assert_array_equal(files.read(tmp_path / "a.tif").array, samples, strict=True)
    np.testing.assert_allclose(files.read_picture(tmp_path / "a.tif").array[0], expected, 1e-6)


def test_tiff_pages_are_a_stack_without_their_thumbnail(tmp_path):
    stack = noise((3, 5, 4), "uint16")
    with tifffile.TiffWriter(tmp_path / "a.tif") as writer:
        for page in stack:
            writer.write(page)
        writer.write(stack[0, ::2, ::2], subfiletype=1)
    write(tmp_path / "b.tif", stack, channels=False)
    for name in ("a.tif", "b.tif"):
        loaded = files.read(tmp_path / name)
        np.testing.assert_array_equal(loaded.array, stack, strict=True)
        assert not loaded.channels


def test_pages_keep_their_order_however_each_is_compressed(tmp_path):
    stack = noise((5, 6, 7), "uint8")
    with tifffile.TiffWriter(tmp_path / "a.tif") as writer:
        for number, page in enumerate(stack):
            writer.write(page, compression="zlib" if number % 2 else None, metadata=None)
    np.testing.assert_array_equal(files.read(tmp_path / "a.tif").array, stack, strict=True)


@pytest.mark.parametrize(
    ("name", "wide"), [("a.npy", "int64"), ("a.tif", "int32"), ("a.tif", "uint32")]
)
@pytest.mark.parametrize("depth", ["uint8", "uint16"])
def test_wide_integers_count_as_the_samples_that_they_fit(tmp_path, name, wide, depth):
    samples = noise((5, 6), depth)
    write(tmp_path / name, samples.astype(wide))
    loaded = intake.receive(tmp_path / name, intake.Request(picture=True))
    np.testing.assert_array_equal(loaded.array, samples, strict=True)
    assert f"{wide} samples were scaled as {depth}" in loaded.warnings[0]


def test_a_stack_that_was_cut_short_is_warned_of(tmp_path, caplog):
    path = tmp_path / "a.tif"
    for page in noise((3, 5, 6), "uint8"):
        size = path.stat().st_size if path.exists() else 0
        tifffile.imwrite(path, page, append=True, metadata=None)
    path.write_bytes(path.read_bytes()[:size])
    loaded = files.read(path)
    assert (len(loaded.array), caplog.records) == (2, [])
    assert "may lack pages" in loaded.warnings[0]


def test_tiff_pages_of_different_sizes_are_refused(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", noise((5, 6), "uint8"))
    tifffile.imwrite(tmp_path / "a.tif", noise((7, 8), "uint8"), append=True)
    with pytest.raises(FileError, match="5×6 uint8 and another 7×8"):
        files.read(tmp_path / "a.tif")


def test_planes_of_a_tiff_become_the_last_axis(tmp_path):
    planes = noise((3, 5, 6), "uint8")
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", planarconfig="separate")
    np.testing.assert_array_equal(files.read(tmp_path / "a.tif").array, planes.transpose(1, 2, 0))


@pytest.mark.parametrize("shape", [(5, 6), (5, 6, 3)])
@pytest.mark.parametrize("suffix", [".exr", ".tif"])
def test_floats_keep_their_range(tmp_path, shape, suffix):
    light = np.random.default_rng(0).normal(0, 1e3, shape).astype("f4")
    assert write(tmp_path / f"a{suffix}", light) == []
    np.testing.assert_array_equal(files.read(tmp_path / f"a{suffix}").array, light, strict=True)


def test_exr_is_premultiplied_on_disk_and_straight_in_a_graph(tmp_path):
    straight = np.float32([[[4, 1, 0, 0.5], [1, 2, 3, 0]]])
    write(tmp_path / "a.exr", straight, "float16")
    assert oiio.ImageBuf(str(tmp_path / "a.exr")).getpixel(0, 0) == (2, 0.5, 0, 0.5)
    np.testing.assert_array_equal(files.read_picture(tmp_path / "a.exr").array, straight)


def test_clipping_is_warned_of(tmp_path):
    path = tmp_path / "a.png"
    (warning,) = write(path, np.float32([[-0.5, 0.5, 2, np.nan]]))
    assert "a.png: 3 of 4 values were clipped to 0…1; 1 of them were NaN" in warning
    assert files.read(path).array.tolist() == [[0, 128, 255, 0]]
    assert "clipped to 0…255" in write(path, np.int32([[-1, 7, 300]]))[0]
    assert files.read(path).array.tolist() == [[0, 7, 255]]
    assert write(path, np.float32([[1.0000001]])) == []
    assert write(path, np.array([[True, False]])) == []
    assert files.read(path).array.tolist() == [[255, 0]]
    assert "transparency" in write(tmp_path / "a.jpg", np.zeros((8, 8, 4), "f4"))[0]


def test_a_picture_past_the_limit_is_refused_by_its_header(tmp_path):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 8, 2, 0, 0, 0)
    parts = [header, b"IDAT" + bytes(2**22), b"IEND"]
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts)))
    tifffile.imwrite(tmp_path / "a.tif", shape=(30_000, 30_000), dtype="uint8")
    for name in ("a.png", "a.tif"):
        with pytest.raises(FileError, match=r"30000×30000.*limit"):
            files.read_picture(tmp_path / name)


def test_frames_become_a_looping_gif_when_closed(tmp_path):
    path = tmp_path / "a.gif"
    colours = np.uint8([[255, 0, 0], [0, 255, 0], [20, 40, 200]])
    gif = files.Animation(path, pytest.fail)
    for colour in colours:
        gif.add(np.tile(colour / 255, (6, 9, 1)))
    assert not path.exists()
    gif.close()
    with Image.open(path) as picture:
        assert (picture.size, picture.info["duration"], picture.info["loop"]) == ((9, 6), 40, 0)
        found = [frame.convert("RGB").getpixel((4, 3)) for frame in ImageSequence.Iterator(picture)]
    np.testing.assert_allclose(found, colours, atol=2)


def test_a_failed_animation_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.gif"
    path.write_text("old")
    with pytest.raises(FileError, match="first was 4×4"), files.Animation(path, print) as gif:
        gif.add(np.zeros((4, 4)))
        gif.add(np.zeros((5, 4)))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
